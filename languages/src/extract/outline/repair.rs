//! Rewrites valid code that a grammar rejects into code that it accepts. Nothing moves, so names and
//! signatures still come from the source.

use std::ops::Range;

use kg_model::{FileFacts, Language};
use regex::Regex;

use crate::extract::tree::ParseFailure;

pub(crate) struct Repair<'s> {
    source: &'s str,
    text: Vec<u8>,
}

impl<'s> Repair<'s> {
    pub fn of(source: &'s str) -> Self {
        Self { source, text: source.into() }
    }

    /// `source` with spaces in the place of each match, which is usually a comment or a string.
    pub fn without(pattern: &Regex, source: &'s str) -> String {
        let mut repair = Self::of(source);
        pattern.find_iter(source).for_each(|found| repair.blank(found.range()));
        repair.text()
    }

    /// Keeps line breaks.
    pub fn blank(&mut self, range: Range<usize>) {
        self.text[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    pub fn write(&mut self, at: usize, text: &str) {
        if let Some(place) = self.text.get_mut(at..at + text.len()) {
            place.copy_from_slice(text.as_bytes());
        }
    }

    pub fn outline(self, language: Language) -> Result<FileFacts, ParseFailure> {
        super::parse(language, self.source, &self.text()).map(|(facts, _)| facts)
    }

    /// A repair that has cut a character in two is dropped.
    fn text(self) -> String {
        String::from_utf8(self.text).unwrap_or_else(|_| self.source.to_owned())
    }
}

/// For a pattern that is written in kg's own source.
pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
