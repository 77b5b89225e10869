//! The snapshot's files, and their text as it is now.

use std::collections::HashMap;
use std::sync::PoisonError;

use kg_model::{FileFacts, Language, RepoPath, Role, symbol_ids};
use kg_project::ReadError;
use kg_reply::{Error, ErrorKind};
use serde::Deserialize;

use super::{Context, Source};
use crate::{overlay, shipped};

/// It sorts by its path.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct IndexedFile {
    pub path: RepoPath,
    pub language: Language,
    pub role: Role,
    pub lines: u64,
    /// Whether a runner would find tests in it.
    pub holds_tests: bool,
}

impl Context {
    /// Sorted by path.
    pub fn files(&self) -> Result<&[IndexedFile], Error> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = match &self.source {
            Source::Graph(_) => self.cached_tuples(shipped::FILES)?,
            Source::Overlay(linked, _) => overlay::files(&linked.overlay).into(),
        };
        Ok(self.files.get_or_init(|| files))
    }

    pub(crate) fn file(&self, path: &RepoPath) -> Result<Option<&IndexedFile>, Error> {
        let files = self.files()?;
        Ok(files.binary_search_by(|file| file.path.cmp(path)).ok().map(|at| &files[at]))
    }

    /// The paths that have changed since the snapshot, sorted. Only a server ever has any.
    pub fn changed(&self) -> &[String] {
        match &self.source {
            Source::Graph(index) => &index.changed,
            Source::Overlay(..) => &[],
        }
    }

    pub(crate) fn has_changed(&self, file: &RepoPath) -> bool {
        self.changed().binary_search_by(|path| path.as_str().cmp(file.as_str())).is_ok()
    }

    /// Whether `file` is neither ignored nor named as a secret.
    pub(crate) fn admits(&self, file: &RepoPath) -> bool {
        self.gate.lock().unwrap_or_else(PoisonError::into_inner).admits(file)
    }

    /// Whether the snapshot has a file that has been ignored since.
    pub fn holds_ignored_file(&self) -> Result<bool, Error> {
        for path in self.changed().iter().filter_map(|path| RepoPath::new(path)) {
            let is_read =
                self.file(&path)?.is_some() || self.summary().unparsed.binary_search(&path).is_ok();
            if is_read && !self.admits(&path) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The text of a file that a walk listed.
    pub(crate) fn read_listed(&self, file: &RepoPath) -> Result<String, ReadError> {
        let text = self.project.read_listed(file)?;
        if !text.is_valid() {
            self.note_invalid(file);
        }
        Ok(text.into())
    }

    /// The text of any file. One that is ignored or named as a secret counts as missing.
    pub(crate) fn read_admitted(&self, file: &RepoPath) -> Result<String, ReadError> {
        self.project.real_path(file)?;
        if self.admits(file) { self.read_listed(file) } else { Err(ReadError::Missing) }
    }

    /// The text of an indexed file as it is now.
    pub fn source(&self, file: &RepoPath) -> Result<String, Error> {
        self.note_if_invalid(file);
        self.project.read(file).map_err(|cause| unreadable(file, &cause))
    }

    pub fn source_and_facts(&self, file: &RepoPath) -> Result<(String, FileFacts), Error> {
        self.note_if_invalid(file);
        self.project.extract(file).map_err(|cause| unreadable(file, &cause))
    }

    pub(crate) fn facts(&self, file: &RepoPath) -> Result<FileFacts, Error> {
        self.source_and_facts(file).map(|(_, facts)| facts)
    }

    /// The line of each symbol by id, if `file` has changed since the snapshot.
    pub fn lines_now(&self, file: &RepoPath) -> Option<HashMap<String, u32>> {
        self.has_changed(file).then_some(())?;
        let lines = self.facts(file).map(|facts| {
            let lines = facts.symbols.iter().map(|symbol| symbol.position.line);
            symbol_ids(file, &facts).into_iter().zip(lines).collect()
        });
        Some(lines.unwrap_or_default())
    }
}

fn unreadable(file: &RepoPath, cause: &ReadError) -> Error {
    Error::new(ErrorKind::Failed, format!("cannot read {file}: {cause}"))
        .with_advice("it has changed since it was indexed; ask again")
}
