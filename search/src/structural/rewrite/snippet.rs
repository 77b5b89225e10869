//! Splits a pattern or a rewrite into tokens, in the same way for every language.

use std::ops::Range;

use kg_model::Language;

use super::syntax;
use crate::structural::pattern::with_holes;

pub(super) struct Snippet {
    text: String,
    pub tokens: Vec<Token>,
}

pub(super) struct Token {
    range: Range<usize>,
    /// Where it starts in the text that is parsed, in which a hole is longer.
    pub parsed_at: usize,
    pub is_hole: bool,
    /// Whether it lies in one string or comment with the token before it.
    pub continues_literal: bool,
}

impl Snippet {
    /// A token is a word, a word after dollar signs, or any other single character.
    pub fn new(text: &str, language: Language) -> Self {
        let text = text.trim().replace("\r\n", "\n");
        let literals = syntax::literals_of_snippet(&with_holes(&text), language);
        let (mut tokens, mut at, mut parsed_at) = (Vec::<Token>::new(), 0, 0);
        while let Some(first) = text[at..].chars().next() {
            let after = text[at..].trim_start_matches('$').trim_start_matches(is_word);
            let end = (text.len() - after.len()).max(at + first.len_utf8());
            let parsed = with_holes(&text[at..end]);
            if !first.is_whitespace() && !text[at..].starts_with("\\\n") {
                let continues_literal = tokens.last().is_some_and(|last| {
                    literals.iter().any(|it| it.start <= last.parsed_at && parsed_at < it.end)
                });
                let is_hole = parsed != text[at..end];
                tokens.push(Token { range: at..end, parsed_at, is_hole, continues_literal });
            }
            (at, parsed_at) = (end, parsed_at + parsed.len());
        }
        Self { text, tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// The text of a token, which is empty past the last one.
    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.text[token.range.clone()])
    }

    pub fn is_hole(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_hole)
    }

    pub fn holes(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&at| self.is_hole(at))
    }

    /// The white space before a token, with any backslash that continues a line.
    pub fn gap(&self, at: usize) -> &str {
        match (at.checked_sub(1), self.tokens.get(at)) {
            (Some(before), Some(token)) => {
                &self.text[self.tokens[before].range.end..token.range.start]
            }
            _ => "",
        }
    }

    pub fn gap_is_literal(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.continues_literal)
    }

    /// Whether a token is part of a string or comment, and not the quote that ends a string.
    pub fn is_literal(&self, at: usize) -> bool {
        self.gap_is_literal(at)
            && (self.gap_is_literal(at + 1) || !matches!(self.word(at), "\"" | "'" | "`"))
    }

    pub fn opens(&self, at: usize) -> bool {
        matches!(self.word(at), "(" | "[" | "{") && !self.is_literal(at)
    }

    pub fn closes(&self, at: usize) -> bool {
        matches!(self.word(at), ")" | "]" | "}") && !self.is_literal(at)
    }

    /// For each opening bracket, the one that closes it.
    pub fn closers(&self) -> Vec<Option<usize>> {
        let (mut closers, mut open) = (vec![None; self.len()], Vec::new());
        for at in 0..self.len() {
            if self.opens(at) {
                open.push(at);
            } else if self.closes(at)
                && let Some(opener) = open.pop()
            {
                closers[opener] = Some(at);
            }
        }
        closers
    }
}

pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
