//! A file's text as patterns see it, and the way back to the text as it was saved.

use std::ops::Range;

const BOM: &str = "\u{feff}";

pub(in crate::structural) struct Source<'a> {
    /// With `\n` line ends and no byte order mark.
    pub text: String,
    mark: &'a str,
    saved: &'a str,
    /// The offset in `text` of each `\n` that was saved as `\r\n`.
    shortened: Vec<usize>,
}

/// A new text, which remembers the parts that it copied from the source.
#[derive(Default)]
pub(super) struct EditedText {
    pub text: String,
    /// Where each copy starts in `text`, and what it is a copy of.
    copies: Vec<(usize, Range<usize>)>,
}

impl<'a> Source<'a> {
    pub fn new(saved: &'a str) -> Self {
        let (mark, saved) = saved.split_at(saved.len() - saved.trim_start_matches(BOM).len());
        let shortened =
            saved.match_indices("\r\n").enumerate().map(|(n, (at, _))| at - n).collect();
        Self { text: saved.replace("\r\n", "\n").replace('\r', "\n"), mark, saved, shortened }
    }

    /// Converts edited text back to the file's own format. Copied parts get their original bytes,
    /// and new lines get the line end of the line where they were inserted.
    pub(super) fn save(&self, edited: &EditedText) -> String {
        let (mut saved, mut done, mut near) = (self.mark.to_owned(), 0, 0);
        for (at, copied) in edited.copies.iter().chain([&(edited.text.len(), 0..0)]) {
            saved += &match &edited.text[done..*at] {
                new if new.contains('\n') => new.replace('\n', self.line_end_near(near)),
                new => new.to_owned(),
            };
            saved += self.as_saved(copied.clone());
            (done, near) = (at + copied.len(), copied.end);
        }
        saved
    }

    fn as_saved(&self, range: Range<usize>) -> &str {
        let offset = |at| at + self.shortened.partition_point(|&it| it < at);
        &self.saved[offset(range.start)..offset(range.end)]
    }

    fn line_end_near(&self, at: usize) -> &str {
        let end = self.text[at..].find('\n').map(|it| at + it).or_else(|| self.text.rfind('\n'));
        end.map_or("\n", |end| self.as_saved(end..end + 1))
    }
}

impl EditedText {
    pub fn copy(&mut self, source: &str, range: Range<usize>) {
        if !range.is_empty() {
            self.copies.push((self.text.len(), range.clone()));
            self.text += &source[range];
        }
    }

    /// The offset in the source that `at` comes from. New text comes from where it was put.
    pub fn origin(&self, at: usize) -> usize {
        let before = self.copies.partition_point(|(start, _)| *start <= at);
        self.copies[..before].last().map_or(0, |(start, it)| (it.start + at - start).min(it.end))
    }
}
