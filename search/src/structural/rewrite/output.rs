//! The new text of a file, as it is being written.

use std::ops::Range;

use super::source::EditedText;

pub(super) struct Output<'a> {
    pub source: &'a str,
    pub edited: EditedText,
    /// Comments that wait for the end of a line, each with the start of its match.
    pub waiting: Vec<(usize, Range<usize>)>,
    /// The start of the match of each comment that was moved, and where the comment starts now.
    pub moved: Vec<(usize, usize)>,
}

impl<'a> Output<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, edited: EditedText::default(), waiting: Vec::new(), moved: Vec::new() }
    }

    /// Copies source text, and writes any waiting comments at its first line end.
    pub fn pass(&mut self, range: Range<usize>) {
        let line_end = self.source[range.clone()].find('\n').map(|it| range.start + it);
        self.copy(range.start..line_end.unwrap_or(range.end));
        if let Some(line_end) = line_end {
            self.end_line();
            self.copy(line_end..range.end);
        }
    }

    pub fn end_line(&mut self) {
        for (owner, comment) in std::mem::take(&mut self.waiting) {
            self.space();
            self.moved.push((owner, self.len()));
            self.copy(comment);
        }
    }

    pub fn copy(&mut self, range: Range<usize>) {
        self.edited.copy(self.source, range);
    }

    pub fn write(&mut self, text: &str) {
        self.edited.text += text;
    }

    pub fn space(&mut self) {
        if self.edited.text.ends_with(|it: char| !it.is_whitespace()) {
            self.write(" ");
        }
    }

    pub fn len(&self) -> usize {
        self.edited.text.len()
    }
}
