//! Repairs valid code that a grammar rejects, by patterns and at the same length.
//!
//! This is tried only on a file with a syntax error, and kept only if the error then goes or comes
//! later. Nodes take their text from the source, so a match in a string or a comment does no harm.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

/// A regular expression whose first group marks a stretch of text.
pub(crate) struct Pattern {
    written: &'static str,
    compiled: OnceLock<Regex>,
}

#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    /// Padded with spaces.
    Text(&'static str),
    /// The same mark throughout.
    Filled(u8),
    /// Only the first mark gives way, to the second.
    Swapped(u8, u8),
}

pub(crate) const BLANK: Spelling = Spelling::Text("");

pub(crate) struct Rewriter<'s> {
    source: &'s str,
    text: Vec<u8>,
}

impl Pattern {
    pub const fn new(written: &'static str) -> Self {
        Self { written, compiled: OnceLock::new() }
    }

    pub fn ranges(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let regex = self.compiled.get_or_init(|| Regex::new(self.written).expect("it is valid"));
        regex.captures_iter(text).filter_map(|groups| Some(groups.get(1)?.range()))
    }
}

impl<'s> Rewriter<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, text: source.as_bytes().to_vec() }
    }

    pub fn apply(mut self, rules: &[(Pattern, Spelling)]) -> Self {
        for (pattern, spelling) in rules {
            pattern.ranges(self.source).for_each(|range| self.write(range, *spelling));
        }
        self
    }

    pub fn write(&mut self, range: Range<usize>, spelling: Spelling) {
        for (at, byte) in self.text.get_mut(range).into_iter().flatten().enumerate() {
            *byte = match spelling {
                Spelling::Text(text) => text.as_bytes().get(at).copied().unwrap_or(b' '),
                Spelling::Filled(mark) => mark,
                Spelling::Swapped(old, new) if *byte == old => new,
                Spelling::Swapped(..) => *byte,
            };
        }
    }

    /// `None` when nothing was repaired.
    pub fn finish(self) -> Option<String> {
        String::from_utf8(self.text).ok().filter(|text| text != self.source)
    }
}

/// What stands between the bracket at `open` and its partner, outside quotes and inner brackets:
/// each byte's offset, and last that of the partner. It ends early if that is far away.
pub(crate) fn inside_brackets(source: &str, open: usize) -> impl Iterator<Item = usize> {
    const MAX_BYTES: usize = 2000;
    let (mut depth, mut quote, mut is_escaped) = (1, None, false);
    let bytes = source.bytes().enumerate().skip(open + 1).take(MAX_BYTES);
    let steps = bytes.map_while(move |(at, byte)| {
        if depth == 0 {
            return None;
        }
        let is_outermost = depth == 1 && quote.is_none();
        match (quote, byte) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(b'"' | b'\''), b'\\') => is_escaped = true,
            (Some(end), _) if end == byte => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth -= 1,
            (None, _) => {}
        }
        Some(is_outermost.then_some(at))
    });
    steps.flatten()
}

/// The stretch between the bracket at `open` and its partner, if that is near.
pub(crate) fn bracketed(source: &str, open: usize) -> Option<Range<usize>> {
    let close = inside_brackets(source, open).last()?;
    matches!(source.as_bytes()[close], b')' | b']' | b'}').then_some(open + 1..close)
}
