//! Links a tree as it would be after some edits, without making them.

use std::sync::Arc;

use kg_ingest::{ReadError, facts_of};
use kg_model::{FileIx, Links, RepoPath, SourceFile};
use kg_search::symbols::hash_text;
use rayon::prelude::*;

use crate::cache::CachedLinker;
use crate::{Analysis, Project};

pub struct EditedFile<'a> {
    pub file: FileIx,
    /// Its path afterwards.
    pub path: RepoPath,
    pub text: &'a str,
}

impl Project {
    /// Gives the files, sorted by their new paths, and their syntax edges.
    pub fn link_edited(
        &self,
        analysis: &Analysis,
        edits: &[EditedFile],
    ) -> Result<(Vec<SourceFile>, Links), (RepoPath, ReadError)> {
        let mut files =
            Vec::from_iter(analysis.files.iter().cloned().zip(analysis.contents.clone()));
        let facts = edits
            .par_iter()
            .map(|it| facts_of(&it.path, it.text).map_err(|cause| (it.path.clone(), cause)));
        for (edit, facts) in edits.iter().zip(facts.collect::<Result<Vec<_>, _>>()?) {
            let (file, content) = &mut files[edit.file.index()];
            (file.path, file.facts, *content) =
                (edit.path.clone(), Arc::new(facts), hash_text(edit.text));
        }
        files.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        let (files, contents): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let mut linker = CachedLinker::load(&self.folders.store()).linker;
        let relinked = linker.link(&files, &analysis.layout, kg_frameworks::ALL, &contents);
        Ok((files, relinked.links.into_links()))
    }
}
