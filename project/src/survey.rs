//! A tree's facts and syntax edges, in memory, for the higher rungs to work on.

use std::path::{Path, PathBuf};

use kg_ingest::{check_real_path, read_source};
use kg_model::{Checkout, FileFacts, FileIx, Layout, Links, SourceFile};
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
        let text = read_source(&self.root, path, facts.language).ok()?;
        text.lines().map(FileFacts::hash_line).eq(facts.line_hashes.iter().copied()).then_some(text)
    }
}
