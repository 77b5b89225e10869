//! The words, strings and marks of the code in a template.

use std::ops::Range;

/// The longer come first.
const LONG_MARKS: &[&str] =
    &["===", "!==", "?.", "!.", "||", "&&", "??", "==", "!=", "<=", ">=", ":=", "?:", "::", "//"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    String,
    Mark,
    End,
}

/// The text of a string is without its quotes.
#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub at: usize,
}

impl Token<'_> {
    pub const END: Self = Self { kind: Kind::End, text: "", at: 0 };

    pub fn is(self, text: &str) -> bool {
        self.kind != Kind::String && self.text == text
    }

    pub fn end(self) -> usize {
        self.at + self.text.len()
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub(super) fn of(source: &str, range: Range<usize>) -> Vec<Token<'_>> {
    let (mut rest, mut tokens) = (source.get(range.clone()).unwrap_or_default(), Vec::new());
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else { return tokens };
        let at = range.end - rest.len();
        if matches!(first, '"' | '\'' | '`') {
            let (inside, mut is_escaped) = (&rest[1..], false);
            let length = inside.find(|it| {
                let is_end = it == first && !is_escaped;
                is_escaped = it == '\\' && !is_escaped;
                is_end
            });
            let text = &inside[..length.unwrap_or(inside.len())];
            tokens.push(Token { kind: Kind::String, text, at: at + 1 });
            rest = inside.get(text.len() + 1..).unwrap_or_default();
            continue;
        }
        let (kind, length) = if is_in_word(first) {
            let kind = if first.is_ascii_digit() { Kind::Number } else { Kind::Word };
            (kind, rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()))
        } else {
            let long = LONG_MARKS.iter().find(|it| rest.starts_with(**it));
            (Kind::Mark, long.map_or(first.len_utf8(), |it| it.len()))
        };
        tokens.push(Token { kind, text: &rest[..length], at });
        rest = &rest[length..];
    }
}

/// Where `mark` first stands outside brackets and strings, or else the end of `range`.
pub(super) fn closing(source: &str, range: Range<usize>, mark: char) -> usize {
    let (mut depth, mut quote) = (0u32, None);
    for (at, character) in source[range.clone()].char_indices() {
        match character {
            _ if quote.is_some() => quote = quote.filter(|&it| it != character),
            _ if character == mark && depth == 0 => return range.start + at,
            '\'' | '"' => quote = Some(character),
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    range.end
}
