//! The newest commits by their messages, and what one of them edited. Only that one is compared.

use git2::Oid;
use kg_model::RepoPath;
use rayon::prelude::*;

use super::messages::split_message;
use super::record::Extent;
use super::{NoHistory, Repository, lines, root_tree, trees};
use crate::source::text_of;

/// A commit with one parent.
#[derive(Clone, Debug)]
pub struct Summary {
    pub subject: String,
    pub body: String,
    id: Oid,
    parent: Oid,
}

/// A source file that a commit changed, and did not make or remove.
#[derive(Clone, Debug)]
pub struct EditedFile {
    pub path: RepoPath,
    blobs: [Oid; 2],
}

impl Summary {
    /// The sha of its parent.
    pub fn parent(&self) -> String {
        self.parent.to_string()
    }
}

impl Repository {
    /// Of the `most` newest commits, those with one parent, newest first.
    pub fn summaries(&self, most: usize) -> Result<Vec<Summary>, NoHistory> {
        let mut commits = Vec::new();
        for id in self.walk(i64::MIN, most)?.0 {
            let commit = self.git.find_commit(id)?;
            if commit.parent_count() == 1 && !self.state.boundary.contains(&id.into()) {
                commits.push((id, commit.parent_id(0)?, commit.message_bytes().to_vec()));
            }
        }
        let summaries = commits.into_par_iter().map(|(id, parent, message)| {
            let (subject, body) = split_message(&message);
            Summary { subject, body, id, parent }
        });
        Ok(summaries.collect())
    }

    pub fn edited_files(&self, commit: &Summary) -> Result<Vec<EditedFile>, NoHistory> {
        let [old, new] =
            [commit.parent, commit.id].map(|id| root_tree(&self.git, id, &self.folder));
        let found =
            trees::differences(&self.git, old?.as_ref(), new?.as_ref(), &mut Extent::Whole)?;
        let edited = found.into_iter().filter_map(|it| {
            Some(EditedFile { blobs: [it.old?.blob, it.new.blob], path: it.new.path })
        });
        Ok(edited.collect())
    }

    /// None if either side cannot be read.
    pub fn added_lines(&self, file: &EditedFile) -> Vec<String> {
        let [old, new] = file.blobs.map(|id| text_of(self.git.find_blob(id).ok()?.content()));
        let Some((old, new)) = old.zip(new) else { return Vec::new() };
        let (hunks, all) =
            (lines::hunks(&old, &new).unwrap_or_default(), Vec::from_iter(new.lines()));
        let added = hunks.into_iter().flat_map(|it| it.new).filter_map(|at| all.get(at as usize));
        added.map(|&line| line.to_owned()).collect()
    }
}
