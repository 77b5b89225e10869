//! A tree's facts and syntax edges, in memory, for the higher rungs to work on.

use std::path::{Path, PathBuf};

use kg_ingest::{Text, check_real_path};
use kg_model::{Checkout, FileIx, Layout, Links, SourceFile};
use kg_resolvers::ladder::Ladder;
use tempfile::TempDir;

#[derive(Debug)]
pub struct Survey {
    pub files: Vec<SourceFile>,
    pub layout: Layout,
    pub syntax: Links,
    root: PathBuf,
    /// Holds the files of another commit.
    _export: Option<TempDir>,
}

impl Survey {
    pub(crate) fn of(
        checkout: Checkout,
        syntax: Links,
        root: &Path,
        export: Option<TempDir>,
    ) -> Self {
        let Checkout { files, layout, .. } = checkout;
        Self { files, layout, syntax, root: root.to_owned(), _export: export }
    }

    pub fn ladder(&self) -> Ladder<'_> {
        Ladder::new(&self.files, &self.syntax)
    }

    /// The text that the file's facts are of. `None` once the file has changed.
    pub fn text(&self, file: FileIx) -> Option<String> {
        let SourceFile { path, facts, .. } = &self.files[file.index()];
        check_real_path(&self.root, path).ok()?;
        let text = Text::read_source(&self.root, path, facts.language).ok()?;
        let is_same = text.line_hashes().eq(facts.line_hashes.iter().copied());
        is_same.then(|| text.into())
    }
}
