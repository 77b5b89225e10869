//! The commits whose messages are like a task. What they changed is likely to change again.

use std::sync::{Arc, Mutex, PoisonError};

use kg_ingest::history::{EditedFile, NoHistory, Repository, State, Summary};
use kg_model::FileFacts;
use rustc_hash::FxHashMap;

use super::texts::MIN_TELLING_CHARS;
use crate::ranked::{Corpus, Document, Error, best};
use crate::symbols::SymbolIndex;
use crate::task::Task;

/// Only the newest are searched, since a command reads them each time.
const MAX_COMMITS: usize = 3000;
/// The likest so many count for files, and the first few of those for symbols too.
const FOR_FILES: usize = 20;
const FOR_SYMBOLS: usize = 4;
/// A commit that changes more is about no one of them.
const MAX_FILES: usize = 20;
const MAX_BODY_CHARS: usize = 1000;
/// Where even the likest commit scores less, all count for less.
const FULL_LIKENESS: f32 = 0.3;

/// For the commits that have been looked at.
type FilesByCommit = FxHashMap<usize, Arc<[EditedFile]>>;

/// The recent commits of a checkout, searchable by their messages.
pub struct Precedents {
    /// Newest first, without merges.
    commits: Vec<Summary>,
    corpus: Corpus,
    state: State,
    git: Mutex<(Repository, FilesByCommit)>,
}

/// One file that one like commit changed.
pub(super) struct Precedent {
    pub file: usize,
    /// At most 1.
    pub likeness: f32,
    /// How many files the commit changed.
    pub among: usize,
    /// The hash of each line that it wrote there, if it is among the likest.
    pub lines: Vec<u32>,
}

impl Precedents {
    pub fn of(repository: Repository) -> Result<Result<Self, Error>, NoHistory> {
        let commits = repository.summaries(MAX_COMMITS)?;
        let documents = commits.iter().map(|it| Document {
            summary: &it.subject,
            body: vec![&it.body[..it.body.floor_char_boundary(MAX_BODY_CHARS)]],
            ..Document::default()
        });
        let (corpus, state) = (Corpus::of(&Vec::from_iter(documents)), repository.state().clone());
        let git = Mutex::new((repository, FxHashMap::default()));
        Ok(corpus.map(|corpus| Self { commits, corpus, state, git }))
    }

    pub fn is_of(&self, repository: &Repository) -> bool {
        self.state == *repository.state()
    }

    pub fn commits(&self) -> &[Summary] {
        &self.commits
    }

    /// The source files that a commit changed. One that cannot be read has none.
    pub fn files(&self, commit: usize) -> Arc<[EditedFile]> {
        let (git, known) = &mut *self.git.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || git.edited_files(&self.commits[commit]).unwrap_or_default().into();
        Arc::clone(known.entry(commit).or_insert_with(read))
    }

    /// The likest first. It leaves out the `skipped` newest commits.
    pub(super) fn like(
        &self,
        index: &SymbolIndex,
        task: &Task,
        skipped: usize,
    ) -> Result<Vec<Precedent>, Error> {
        let scores = self.corpus.score_parts(&task.weighted(), None, false)?.by_document;
        let likest = best(&scores, FOR_FILES, |at| at >= skipped);
        let full = if task.is_report { 0.0 } else { FULL_LIKENESS };
        let highest = likest.first().map_or(1.0, |&at| scores[at].max(full));
        let mut found = Vec::new();
        for (rank, &commit) in likest.iter().enumerate() {
            let files = self.files(commit);
            for edited in files.iter().filter(|_| files.len() <= MAX_FILES) {
                let Some(file) = index.number_of(&edited.path) else { continue };
                let lines = if rank < FOR_SYMBOLS { self.lines(edited) } else { Vec::new() };
                let likeness = scores[commit] / highest;
                found.push(Precedent { file, likeness, among: files.len(), lines });
            }
        }
        Ok(found)
    }

    fn lines(&self, edited: &EditedFile) -> Vec<u32> {
        let lines = self.git.lock().unwrap_or_else(PoisonError::into_inner).0.added_lines(edited);
        let telling = lines.iter().map(|it| it.trim()).filter(|it| it.len() >= MIN_TELLING_CHARS);
        telling.map(FileFacts::hash_line).collect()
    }
}

impl std::fmt::Debug for Precedents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Precedents({} commits)", self.commits.len())
    }
}
