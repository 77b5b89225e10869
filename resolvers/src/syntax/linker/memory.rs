//! What one run of the linker leaves for the next.

use std::collections::BTreeSet;
use std::sync::Arc;

use kg_languages::modules::reads::{Reads, Table};
use kg_model::facts::body_reads::BodyId;
use kg_model::{Edge, FileIds, LinkPart, RepoPath, Role, SourceFile};
use serde::{Deserialize, Serialize};

use super::{ContentHash, SharedReads};
use crate::syntax::arguments::Visit;
use crate::syntax::edges::FileLinks;
use crate::syntax::extensions::Targets;
use crate::syntax::framework::provided::Provisions;

#[derive(Default)]
pub(super) struct Memory {
    pub globals: Globals,
    /// Sorted by path.
    pub files: Vec<FileMemory>,
    /// The ids by which the positions in `files` and in their results are known.
    pub ids: FileIds,
    /// The ids of the files that have gone since the memory was last saved.
    pub removed: Vec<u32>,
}

/// What is known of the checkout as a whole.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Globals {
    /// How many files have been given an id. None is given twice.
    pub ids_given: u32,
    pub layout: u64,
    /// Of all that a look-up can learn without noting a read.
    pub fingerprint: u64,
    /// What the languages learnt from the list of files.
    pub modules: Table,
    pub extensions: Table,
    pub provided: Table,
    /// For each round of following arguments, the parameters that held more than in the one before.
    pub passed: Vec<Table>,
    pub shared: BTreeSet<SharedReads>,
}

pub(super) struct FileMemory {
    pub state: FileState,
    pub results: Results,
    /// The results as they were stored, until the positions of the files are known.
    pub encoded: Option<Vec<u8>>,
    pub is_saved: bool,
}

/// What the results of a file, and of its readers, were worked out from.
#[derive(Serialize, Deserialize)]
pub(super) struct FileState {
    pub id: u32,
    pub path: RepoPath,
    pub role: Role,
    pub content: ContentHash,
    pub interface: u64,
    pub body: BodyId,
    /// A hash of what a look-up learns about any file without noting it, such as its package.
    pub traits: u64,
    pub placement: u64,
    pub surroundings: u64,
    /// An encoded [`Table`] of what it declares, by name.
    #[serde(with = "serde_bytes")]
    pub declared: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Results {
    pub extended: Option<Recorded<Targets>>,
    pub provided: Option<Recorded<Provisions>>,
    pub linked: Option<Recorded<FileLinks>>,
    /// By round.
    pub revisited: Vec<Option<Recorded<Visit>>>,
    /// The edges from the rounds, and the file's links with those added.
    #[serde(skip)]
    pub with_arguments: Option<(Vec<Edge>, Arc<LinkPart>)>,
}

/// A result, with what was read for it.
#[derive(Serialize, Deserialize)]
pub(super) struct Recorded<T> {
    pub reads: Arc<Reads>,
    pub value: Arc<T>,
}

impl Memory {
    /// Whether only bodies can have changed since the last run.
    pub fn has_interfaces_of(&self, files: &[SourceFile], layout: u64) -> bool {
        let is_same = |(last, file): (&FileMemory, &SourceFile)| {
            let FileState { path, role, interface, .. } = &last.state;
            (path, role, interface) == (&file.path, &file.role, &file.facts.interface_hash)
        };
        self.globals.layout == layout
            && self.files.len() == files.len()
            && self.files.iter().zip(files).all(is_same)
    }
}

impl FileMemory {
    /// A result that cannot be encoded leaves no bytes, and so is worked out again.
    pub fn encode_results(&self, ids: &FileIds) -> Vec<u8> {
        let encode = || ids.apply(|| postcard::to_stdvec(&self.results).unwrap_or_default());
        self.encoded.clone().unwrap_or_else(encode)
    }

    /// Gives the results the positions of `now`. They are dropped if they name a file that is gone.
    pub fn renumber(&mut self, before: &FileIds, now: &FileIds) {
        let bytes = self.encoded.take().unwrap_or_else(|| self.encode_results(before));
        self.results = now.apply(|| postcard::from_bytes(&bytes).unwrap_or_default());
    }
}

impl<T> Clone for Recorded<T> {
    fn clone(&self) -> Self {
        Self { reads: Arc::clone(&self.reads), value: Arc::clone(&self.value) }
    }
}
