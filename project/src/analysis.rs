//! A tree's facts and syntax edges, in memory, for the higher rungs to work on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kg_ingest::{Text, check_real_path, read_text};
use kg_model::occurrence::TextFile;
use kg_model::{FileIx, Layout, Links, RepoPath, Role, SourceFile};
use kg_resolvers::ladder::Ladder;
use tempfile::TempDir;

use crate::extraction::Extracted;

#[derive(Debug)]
pub struct Analysis {
    pub files: Vec<SourceFile>,
    pub texts: Vec<TextFile>,
    pub layout: Arc<Layout>,
    pub syntax: Links,
    root: PathBuf,
    /// Keeps the temporary folder alive, when the files are those of another commit.
    _export: Option<TempDir>,
}

impl Analysis {
    pub(crate) fn of(
        extracted: Extracted,
        syntax: Links,
        root: &Path,
        export: Option<TempDir>,
    ) -> Self {
        let Extracted { files, texts, layout, .. } = extracted;
        Self { files, texts, layout, syntax, root: root.to_owned(), _export: export }
    }

    pub fn ladder(&self) -> Ladder<'_> {
        Ladder::new(&self.files, &self.syntax)
    }

    /// `file` is an index into the source files followed by the text files.
    pub fn path_and_role(&self, file: FileIx) -> (&RepoPath, Role) {
        let source = self.files.get(file.index()).map(|it| (&it.path, it.role));
        source.unwrap_or_else(|| {
            let text = &self.texts[file.index() - self.files.len()];
            (&text.path, text.role)
        })
    }

    /// The text of any file of the tree, with secrets masked.
    pub fn shown_text(&self, path: &RepoPath) -> Option<String> {
        check_real_path(&self.root, path).and_then(|()| read_text(&self.root, path)).ok()
    }

    /// The text that the file's facts were extracted from, or `None` if the file has changed since.
    pub fn text(&self, file: FileIx) -> Option<String> {
        let SourceFile { path, facts, .. } = &self.files[file.index()];
        check_real_path(&self.root, path).ok()?;
        let text = Text::read_source(&self.root, path, facts.language).ok()?;
        let is_same = text.line_hashes().eq(facts.line_hashes.iter().copied());
        is_same.then(|| text.into())
    }
}
