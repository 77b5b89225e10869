//! Which of the files that were not valid text could have changed an answer.

use std::collections::{BTreeSet, HashSet};
use std::sync::{MutexGuard, PoisonError};

use kg_model::RepoPath;
use kg_reply::listing::{counted, some_of};

use super::Context;

const MAX_PATHS_NAMED: usize = 10;

impl Context {
    /// Has the next reply name `file`, in which invalid bytes were replaced.
    pub fn note_invalid(&self, file: impl ToString) {
        self.noted_invalid().insert(file.to_string());
    }

    /// Like [`Context::note_invalid`], for those of the indexed files that `matter`.
    pub(crate) fn note_invalid_where(&self, matters: impl Fn(&RepoPath) -> bool) {
        let files = self.summary().invalid_text.iter().filter(|file| matters(file));
        files.for_each(|file| self.note_invalid(file));
    }

    pub(crate) fn note_if_invalid(&self, file: &RepoPath) {
        if self.summary().invalid_text.binary_search(file).is_ok() {
            self.note_invalid(file);
        }
    }

    /// Notes the files that could use one of the names that `names_for` gives for them.
    pub(crate) fn note_invalid_for_names<'a, Names: Iterator<Item = &'a str>>(
        &self,
        names_for: impl Fn(&RepoPath) -> Names,
    ) {
        self.note_invalid_where(|file| {
            names_for(file).next().is_some()
                && self.project.read_listed(file).is_ok_and(|text| {
                    let present: HashSet<_> = words(&text).collect();
                    names_for(file).any(|name| {
                        words(name).all(|word| present.contains(word)) || may_have_lost(&text, name)
                    })
                })
        });
    }

    /// Notes the files that could have had a word of `query` where their invalid bytes are.
    pub(crate) fn note_invalid_for_query(&self, query: &str) {
        self.note_invalid_where(|file| {
            !query.is_ascii()
                && self.project.read_listed(file).is_ok_and(|text| may_have_lost(&text, query))
        });
    }

    /// The warning about what was noted since the last call.
    pub(crate) fn invalid_text_warning(&self) -> Option<String> {
        let files = Vec::from_iter(std::mem::take(&mut *self.noted_invalid()));
        (!files.is_empty()).then(|| {
            let (count, names) = (counted(files.len(), "file"), some_of(&files, MAX_PATHS_NAMED));
            format!("{count} not valid UTF-8, and read with the invalid bytes replaced: {names}")
        })
    }

    fn noted_invalid(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.invalid_text.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether replacing invalid bytes could have removed a word of `wanted` from `text`.
///
/// Only a character beyond ASCII can have been replaced, and the letters before it are still there.
pub(crate) fn may_have_lost(text: &str, wanted: &str) -> bool {
    let mut words = wanted.split(|it: char| it.is_ascii() && !it.is_ascii_alphabetic());
    let text = std::cell::LazyCell::new(|| text.to_ascii_lowercase());
    words.any(|word| {
        let parts = word.split_inclusive(|it: char| !it.is_ascii()).filter(|it| !it.is_ascii());
        let starts = parts.map(|part| part.trim_end_matches(|it: char| !it.is_ascii()));
        starts
            .enumerate()
            .filter(|(at, start)| *at == 0 || !start.is_empty())
            .any(|(_, start)| text.contains(&format!("{}\u{fffd}", start.to_ascii_lowercase())))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_word_that_fits_around_the_replaced_bytes_may_be_lost() {
        let text = "def Gr\u{fffd}\u{fffd}e(): pass";
        for wanted in ["größe", "size größe", "é"] {
            assert!(may_have_lost(text, wanted), "{wanted}");
        }
        for wanted in ["size", "café", "maße"] {
            assert!(!may_have_lost(text, wanted), "{wanted}");
        }
    }
}
