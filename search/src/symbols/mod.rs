//! The search index of a checkout's symbols.

pub(crate) mod entry;
mod prior;
mod stored;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use kg_model::{RepoPath, Role, SymbolKind};
use rayon::prelude::*;

pub use self::entry::{Entry, summary};
use self::prior::Traits;
use self::stored::{CONTENTS, Run, TableOfContents};
pub use self::stored::{IndexedFile, Sources, Store, TextHash, build, hash_text};
use crate::ranked::{Corpus, Error, Scores, Segment};
use crate::words;

/// Symbols are known by their positions: file by file, each file's module first.
pub struct SymbolIndex {
    corpus: Corpus,
    /// The encoded entries of each segment. A search shows few symbols, so most are never decoded.
    entries: Vec<(Vec<u8>, OnceLock<Vec<Entry>>)>,
    files: Vec<IndexedFile>,
    traits: Vec<Traits>,
}

impl SymbolIndex {
    /// `pieces` are what [`build`] stored, by name.
    pub fn open(mut pieces: BTreeMap<String, Vec<u8>>) -> Result<Self, Error> {
        // A missing piece fails to decode.
        let mut take = |name: &str| pieces.remove(name).unwrap_or_default();
        let TableOfContents { runs, files, traits } = postcard::from_bytes(&take(CONTENTS))?;
        let runs =
            Vec::from_iter(runs.iter().map(|name| take(name))).into_par_iter().map(|bytes| {
                let Run { segment, entries } = postcard::from_bytes(&bytes)?;
                Ok((Segment::open(&segment)?, (entries.to_vec(), OnceLock::new())))
            });
        let (segments, entries) = runs.collect::<Result<_, Error>>()?;
        Ok(Self { corpus: Corpus::of_segments(segments), entries, files, traits })
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.traits.len()
    }

    pub fn entry(&self, at: usize) -> &Entry {
        let (segment, within) = self.corpus.locate(at);
        let (bytes, entries) = &self.entries[segment];
        let decode = || postcard::from_bytes(bytes).expect("a snapshot's files have checksums");
        &entries.get_or_init(decode)[within]
    }

    pub fn kind(&self, at: usize) -> SymbolKind {
        self.traits[at].kind
    }

    /// The role of the symbol's file, or `Test` if the symbol itself is a test.
    pub fn role(&self, at: usize) -> Role {
        self.traits[at].role
    }

    /// Its PageRank, with a mean of 1.
    pub fn importance(&self, at: usize) -> f32 {
        self.traits[at].importance
    }

    /// How likely it is to be wanted whatever the query, at about 1 for a function of the source.
    pub fn prior(&self, at: usize) -> f32 {
        self.traits[at].prior()
    }

    pub fn file_of(&self, at: usize) -> &IndexedFile {
        &self.files[self.files.partition_point(|file| file.first <= at) - 1]
    }

    /// The symbols of a file. With `text`, only if the index is of that very text.
    pub fn within(&self, path: &RepoPath, text: Option<&str>) -> Option<Range<usize>> {
        let at = self.files.binary_search_by(|file| file.path.cmp(path)).ok()?;
        let end = self.files.get(at + 1).map_or(self.traits.len(), |next| next.first);
        let is_current = text.is_none_or(|text| hash_text(text) == self.files[at].hash);
        is_current.then(|| self.files[at].first..end)
    }

    pub fn find(&self, file: &RepoPath, id: &str) -> Option<usize> {
        self.within(file, None)?.find(|&at| self.entry(at).id == id)
    }

    /// The symbols with this name or qualified name, case and separators aside.
    pub fn named(&self, name: &str) -> Result<Vec<usize>, Error> {
        self.corpus.named(&words::folded(name))
    }

    /// The scores by words alone, times the priors.
    pub fn score(&self, query: &str) -> Result<Scores, Error> {
        let mut scores = self.corpus.score(query)?;
        let matched = scores.by_document.iter_mut().enumerate().filter(|(_, score)| **score > 0.0);
        matched.for_each(|(at, score)| *score *= self.prior(at));
        scores.exact.retain(|&at| self.kind(at) != SymbolKind::Module);
        Ok(scores)
    }
}

impl std::fmt::Debug for SymbolIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "SymbolIndex({} symbols)", self.traits.len())
    }
}
