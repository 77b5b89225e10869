//! The search index of a checkout's symbols.

pub(crate) mod entry;
mod prior;
mod stored;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use kg_model::{RepoPath, Role, SymbolKind};
use rayon::prelude::*;

pub use self::entry::{Entry, reexporting, summary};
use self::prior::Traits;
pub(crate) use self::prior::role_prior;
use self::stored::{CONTENTS, Run, TableOfContents};
pub use self::stored::{IndexedFile, Sources, Store, TextHash, build, hash_text};
use crate::ranked::{Corpus, Error, Groups, Scores, Segment};
use crate::task::Task;
use crate::words;

/// A name on its own mostly means the type, and not its constructor or a method like it.
const TYPE_FOR_NAME: f32 = 1.25;

/// Symbols are known by their positions: file by file, each file's module first.
pub struct SymbolIndex {
    corpus: Corpus,
    /// The encoded entries of each segment. A search shows few symbols, so most are never decoded.
    entries: Vec<(Vec<u8>, OnceLock<Vec<Entry>>)>,
    files: Vec<IndexedFile>,
    traits: Vec<Traits>,
    by_file: OnceLock<Groups>,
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
        Ok(Self {
            corpus: Corpus::of_segments(segments),
            entries,
            files,
            traits,
            by_file: OnceLock::new(),
        })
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
        &self.files[self.file_number(at)]
    }

    /// Sorted by path.
    pub fn files(&self) -> &[IndexedFile] {
        &self.files
    }

    /// The position in [`Self::files`] of the symbol's file.
    pub fn file_number(&self, at: usize) -> usize {
        self.files.partition_point(|file| file.first <= at) - 1
    }

    pub fn number_of(&self, path: &RepoPath) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.cmp(path)).ok()
    }

    pub(crate) fn symbols_of(&self, file: usize) -> Range<usize> {
        self.files[file].first
            ..self.files.get(file + 1).map_or(self.traits.len(), |next| next.first)
    }

    /// The innermost function around a line, or else the innermost symbol of any kind.
    pub(crate) fn around(&self, file: usize, line: u32) -> usize {
        let holds =
            |&at: &usize| (self.entry(at).start_line..=self.entry(at).end_line).contains(&line);
        let order = |&at: &usize| (self.kind(at).is_function(), self.entry(at).start_line);
        self.symbols_of(file).filter(holds).max_by_key(order).unwrap_or(self.files[file].first)
    }

    /// The symbols of a file. With `text`, only if the index is of that very text.
    pub fn within(&self, path: &RepoPath, text: Option<&str>) -> Option<Range<usize>> {
        let at = self.number_of(path)?;
        let is_current = text.is_none_or(|text| hash_text(text) == self.files[at].hash);
        is_current.then(|| self.symbols_of(at))
    }

    pub fn find(&self, file: &RepoPath, id: &str) -> Option<usize> {
        self.within(file, None)?.find(|&at| self.entry(at).id == id)
    }

    /// The symbols with this name or qualified name, case and separators aside.
    pub fn named(&self, name: &str) -> Result<Vec<usize>, Error> {
        self.corpus.named(&words::folded(name))
    }

    /// The modules that offer a name of this spelling without declaring it.
    pub(crate) fn reexporting(&self, name: &str) -> Result<Vec<usize>, Error> {
        self.corpus.reexporting(name)
    }

    /// The scores by words alone, times the priors.
    pub fn score(&self, query: &str) -> Result<Scores, Error> {
        Ok(self.with_priors(self.corpus.score(query)?))
    }

    /// The same, with the score of each file too.
    pub fn score_task(&self, task: &Task) -> Result<Scores, Error> {
        let files = (0..self.files.len()).map(|file| self.symbols_of(file));
        let by_file = self.by_file.get_or_init(|| Groups::of(&self.corpus, files));
        // A report is full of other people's words, which are no typos.
        let scores = self.corpus.score_parts(&task.weighted(), Some(by_file), !task.is_report)?;
        let mut scores = self.with_priors(scores);
        if task.is_one_name() {
            let all = scores.by_document.iter_mut().enumerate().filter(|it| *it.1 > 0.0);
            all.filter(|it| self.kind(it.0).is_type()).for_each(|it| *it.1 *= TYPE_FOR_NAME);
        }
        Ok(scores)
    }

    /// Like [`Self::score`], but it takes no word for a typo.
    pub fn score_exactly(&self, text: &str) -> Result<Scores, Error> {
        Ok(self.with_priors(self.corpus.score_parts(&[(text, 1.0)], None, false)?))
    }

    fn with_priors(&self, mut scores: Scores) -> Scores {
        let matched = scores.by_document.iter_mut().enumerate().filter(|(_, score)| **score > 0.0);
        matched.for_each(|(at, score)| *score *= self.prior(at));
        scores.exact.retain(|&at| self.kind(at) != SymbolKind::Module);
        scores
    }
}

impl std::fmt::Debug for SymbolIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "SymbolIndex({} symbols)", self.traits.len())
    }
}
