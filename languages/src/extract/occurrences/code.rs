//! Code and configuration without a grammar: all that is known is how comments and strings look.

use std::ops::Range;

use kg_model::occurrence::{Setting, is_in_word};

use super::Words;
use super::strings::Content;
use super::syntax::Comments;

impl Words<'_> {
    pub(super) fn code(&mut self, range: Range<usize>, comments: &Comments, setting: Setting) {
        let bytes = self.text.as_bytes().get(..range.end).unwrap_or_default();
        let (mut start, mut at) = (range.start, range.start);
        while at < bytes.len() {
            let stands_apart = at == range.start || bytes[at - 1].is_ascii_whitespace();
            let opens = |mark: &str| stands_apart && bytes[at..].starts_with(mark.as_bytes());
            let end_of = |mark: &str| {
                self.find(mark, at + 1, range.end).map_or(range.end, |found| found + mark.len())
            };
            let (end, string) =
                if let Some((_, close)) = comments.block.iter().find(|it| opens(it.0)) {
                    (end_of(close), None)
                } else if comments.line.iter().any(|mark| opens(mark)) && !opens("#{") {
                    (end_of("\n"), None)
                } else if let Some(inside) = quoted(bytes, at, b"\"") {
                    (inside.end + 1, Some(inside))
                } else {
                    at += 1;
                    continue;
                };
            self.plain_code(start..at, setting);
            string.into_iter().for_each(|inside| self.string_with_holes(inside, setting));
            (start, at) = (end, end);
        }
        self.plain_code(start..range.end, setting);
    }

    /// JSON, YAML, TOML and INI.
    pub(super) fn data(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for line in self.text[range].split_inclusive('\n') {
            if !["#", "//", ";"].iter().any(|mark| line.trim_start().starts_with(mark)) {
                self.data_line(start..start + line.len());
            }
            start += line.len();
        }
    }

    fn data_line(&mut self, line: Range<usize>) {
        let bytes = &self.text.as_bytes()[..line.end];
        let (mut start, mut at) = (line.start, line.start);
        while at < line.end && !bytes[at..].starts_with(b" # ") {
            let follows_word = at > line.start && bytes[at - 1].is_ascii_alphanumeric();
            let Some(inside) = quoted(bytes, at, b"\"'").filter(|_| !follows_word) else {
                at += 1;
                continue;
            };
            self.unquoted_data(start..at);
            at = inside.end + 1;
            start = at;
            match self.text[at..line.end].trim_start().starts_with([':', '=']) {
                true => self.key(inside),
                false => self.string(inside),
            }
        }
        self.unquoted_data(start..at);
    }

    fn unquoted_data(&mut self, range: Range<usize>) {
        let text = &self.text[range.clone()];
        let start = range.end - text.trim_start_matches([' ', '\t', '-', '{', '[', ',']).len();
        let rest = &self.text[start..range.end];
        let key =
            rest.find(|it: char| !is_in_word(it) && !"-.\\".contains(it)).unwrap_or(rest.len());
        let after = rest[key..].trim_start_matches(' ');
        let value = after.strip_prefix('=').or_else(|| {
            after.strip_prefix(':').filter(|it| it.chars().next().is_none_or(char::is_whitespace))
        });
        match value {
            Some(value) => {
                self.key(start..start + key);
                self.string(range.end - value.len()..range.end);
            }
            None => {
                self.string(range.end - text.trim_start_matches([' ', '\t', '-']).len()..range.end)
            }
        }
    }

    /// A key with dots or backslashes may be the whole name of a class.
    fn key(&mut self, range: Range<usize>) {
        let key = &self.text[range.clone()];
        match Content::of(key) {
            Content::Words(Setting::Name) if !key.contains(['.', '\\']) => {
                self.add_all(range, Setting::Key);
            }
            content => self.part_of_string(range, content),
        }
    }

    fn plain_code(&mut self, range: Range<usize>, setting: Setting) {
        match setting {
            Setting::Text => self.text_words(range),
            _ => self.add_all(range, setting),
        }
    }

    /// A sentence may have code in it: `"Hello, #{name}"`.
    fn string_with_holes(&mut self, range: Range<usize>, setting: Setting) {
        match ["#{", "${", "$("].iter().any(|hole| self.text[range.clone()].contains(hole)) {
            true => self.plain_code(range, setting),
            false => self.string(range),
        }
    }
}

/// The inside of the string that opens at `at`, if it closes on the same line.
fn quoted(bytes: &[u8], at: usize, quotes: &[u8]) -> Option<Range<usize>> {
    let quote = *bytes.get(at).filter(|it| quotes.contains(it))?;
    // An escaped quote opens nothing, so a line of them is not searched again for each.
    if at > 0 && bytes[at - 1] == b'\\' {
        return None;
    }
    let mut end = at + 1;
    loop {
        match *bytes.get(end)? {
            b'\n' => return None,
            b'\\' => end += 2,
            byte if byte == quote => return Some(at + 1..end),
            _ => end += 1,
        }
    }
}
