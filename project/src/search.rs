//! What a checkout offers to be searched: the index of its symbols, its texts and its commits.

use std::path::Path;
use std::sync::Arc;

use kg_graph::{SearchWriter, Snapshot};
use kg_ingest::history::{Gaps, Message, NoHistory, Repository};
use kg_ingest::{ReadError, Text, check_real_path, read_text};
use kg_model::{RepoPath, SourceFile};
use kg_resolvers::unexplained::Unexplained;
use kg_search::symbols::{self, Sources, Store, SymbolIndex, TextHash};

use crate::{Error, Project};

/// The name of the file of unexplained places, which is published beside the symbol index.
const UNEXPLAINED: &str = "unexplained";

impl Project {
    /// Opened once for each snapshot.
    pub fn symbol_index(&self, snapshot: &Snapshot) -> Result<Arc<SymbolIndex>, Error> {
        snapshot.derived(|| {
            let pieces = snapshot.read_search(|name| name != UNEXPLAINED)?;
            Ok(SymbolIndex::open(pieces).map_err(unusable)?)
        })
    }

    /// Read once for each snapshot.
    pub fn unexplained(&self, snapshot: &Snapshot) -> Result<Arc<Unexplained>, Error> {
        snapshot.derived(|| {
            let bytes = snapshot.read_search(|name| name == UNEXPLAINED)?.remove(UNEXPLAINED);
            Ok(postcard::from_bytes(&bytes.unwrap_or_default()).map_err(unusable)?)
        })
    }

    /// Every file that is neither ignored nor named as a secret, source or not, sorted.
    pub fn list_files(&self) -> Result<Vec<RepoPath>, Error> {
        kg_ingest::list_files(self.root()).map_err(Error::root(self.root()))
    }

    /// Whether [`Project::list_files`] has `path`.
    pub fn is_listed(&self, path: &RepoPath) -> bool {
        kg_ingest::is_listed(self.root(), path)
    }

    /// The text of a listed file. Refuses a path through a symlink.
    pub fn read_listed(&self, path: &RepoPath) -> Result<Text, ReadError> {
        check_real_path(self.root(), path)?;
        Text::read(self.root(), path)
    }

    pub fn commit_messages(&self) -> Result<(Vec<Message>, Gaps), NoHistory> {
        Repository::open(self.root())?.messages()
    }
}

/// Builds the search index of `files`, and reuses the unchanged pieces of the index in `last`.
pub(crate) fn build(
    root: &Path,
    files: &[SourceFile],
    hashes: &[TextHash],
    importance: &[f64],
    last: Option<&Snapshot>,
    writer: &SearchWriter,
) -> Result<(), kg_graph::Error> {
    let read = &|file: &SourceFile| read_text(root, &file.path).ok();
    let store = Store {
        keep: &|name| last.is_some_and(|last| writer.keep(name, last)),
        write: &|name, bytes| writer.write(name, bytes),
    };
    symbols::build(&Sources { files, hashes, importance, read }, &store).map_err(unusable)
}

pub(crate) fn store(
    unexplained: Unexplained,
    writer: &SearchWriter,
) -> Result<(), kg_graph::Error> {
    let bytes = postcard::to_stdvec(&unexplained).map_err(unusable)?;
    writer.write(UNEXPLAINED, &bytes).map_err(unusable)
}

pub(crate) fn unusable(error: impl ToString) -> kg_graph::Error {
    kg_graph::Error::Load(error.to_string())
}
