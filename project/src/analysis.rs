//! A tree's facts and syntax edges, in memory, for the higher rungs to work on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kg_ingest::{Text, check_real_path, read_text};
use kg_model::occurrence::TextFile;
use kg_model::{FileIx, Layout, Links, RepoPath, Role, Skipped, SourceFile};
use kg_resolvers::ContentHash;
use kg_resolvers::boundary::Surface;
use kg_resolvers::ladder::Ladder;
use kg_resolvers::survey::{Survey, survey};
use kg_search::symbols::{self, Sources, Store, SymbolIndex, TextHash};
use tempfile::TempDir;

use crate::Error;
use crate::config::Config;
use crate::extraction::Extracted;
use crate::inputs::Inputs;

#[derive(Debug)]
pub struct Analysis {
    pub files: Vec<SourceFile>,
    pub texts: Vec<TextFile>,
    pub layout: Arc<Layout>,
    pub syntax: Links,
    pub skipped: Vec<Skipped>,
    pub config: Arc<Config>,
    pub(crate) contents: Vec<ContentHash>,
    pub(crate) inputs: Inputs,
    text_hashes: Vec<TextHash>,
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
        let Extracted {
            files, texts, layout, skipped, config, contents, inputs, text_hashes, ..
        } = extracted;
        let (root, _export) = (root.to_owned(), export);
        Self {
            files,
            texts,
            layout,
            syntax,
            skipped,
            config,
            contents,
            inputs,
            text_hashes,
            root,
            _export,
        }
    }

    pub fn survey<T>(&self, work: impl FnOnce(&Survey) -> T) -> T {
        survey(&self.files, &self.layout, kg_frameworks::ALL, work)
    }

    /// `links` may hold the edges of any rung. `config` says whether it is a library.
    pub fn surface(&self, links: &Links, config: &Config) -> Surface {
        let library = config.dead_code.library;
        self.survey(|it| Surface::of(it, (&self.files, &self.layout, links), library))
    }

    pub fn ladder(&self) -> Ladder<'_> {
        Ladder::new(&self.files, &self.syntax)
    }

    /// A search index of the tree, in memory.
    pub fn symbol_index(&self) -> Result<SymbolIndex, Error> {
        let (pieces, ranks) =
            (Mutex::new(BTreeMap::new()), kg_graph::ranks(&self.files, &self.syntax));
        let write = |name: &str, bytes: &[u8]| {
            pieces.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into(), bytes.into());
            Ok(())
        };
        let read = &|file: &SourceFile| self.shown_text(&file.path);
        let sources =
            Sources { files: &self.files, hashes: &self.text_hashes, importance: &ranks, read };
        let built = symbols::build(&sources, &Store { keep: &|_| false, write: &write });
        let pieces = pieces.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(built.and_then(|()| SymbolIndex::open(pieces)).map_err(crate::search::unusable)?)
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
