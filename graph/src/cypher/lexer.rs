//! Splits Cypher where the engine's lexer does, which the guard depends on.

use super::words::RESERVED;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A bare word that is reserved, or that stands where no name can.
    Keyword,
    /// A variable, label, property or function, bare or in backticks.
    Name,
    Parameter,
    Number,
    Text,
    Comment,
    /// One character of punctuation, or `..`.
    Symbol,
    /// A string, quoted name or comment that runs to the end of the input.
    Unclosed,
}

/// Every token of `text`, whatever it holds. Whitespace is left out.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut rest, mut place) = (text, Place::AfterValue);
    std::iter::from_fn(move || {
        rest = Some(rest.trim_start_matches(is_space)).filter(|rest| !rest.is_empty())?;
        let (kind, length) = scan(rest);
        let mut token = Token { kind, text: &rest[..length], start: text.len() - rest.len() };
        place = place.pass(&mut token);
        rest = &rest[length..];
        Some(token)
    })
}

impl<'a> Token<'a> {
    /// Whether this is that bare word, in any letter case, or that symbol.
    pub fn is(&self, spelling: &str) -> bool {
        self.text.eq_ignore_ascii_case(spelling)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn is_any(&self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.is(spelling))
    }

    pub(super) fn is_keyword(&self, spellings: &[&str]) -> bool {
        self.kind == TokenKind::Keyword && self.is_any(spellings)
    }

    pub(super) fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Keyword | TokenKind::Name)
    }

    pub(super) fn unquoted(&self) -> &'a str {
        self.text.trim_matches('`')
    }
}

/// Most keywords are also valid names, and only the place of a word tells which it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    BeforeValue,
    AfterValue,
}

impl Place {
    fn pass(self, token: &mut Token) -> Self {
        /// After these keywords comes an operator or another keyword, and not a value.
        #[rustfmt::skip]
        const CLOSING: &[&str] = &[
            "ALL", "ASC", "ASCENDING", "DESC", "DESCENDING", "DETACH", "END", "ENDS", "EXPLAIN",
            "FALSE", "LOGICAL", "NULL", "ON", "OPTIONAL", "ORDER", "PROFILE", "STARTS", "TRUE", "UNION",
        ];
        let is_bare = token.kind == TokenKind::Name && !token.text.starts_with('`');
        if is_bare && (self == Self::AfterValue || token.is_any(RESERVED)) {
            token.kind = TokenKind::Keyword;
        }
        match token.kind {
            TokenKind::Comment => self,
            TokenKind::Keyword if !token.is_any(CLOSING) => Self::BeforeValue,
            // In `RETURN *` the star is the value.
            TokenKind::Symbol if token.is("*") && self == Self::BeforeValue => Self::AfterValue,
            TokenKind::Symbol if !token.is_any(&[")", "]", "}", "!", ";"]) => Self::BeforeValue,
            _ => Self::AfterValue,
        }
    }
}

/// The kind and length of the token at the start of `rest`.
fn scan(rest: &str) -> (TokenKind, usize) {
    let closed =
        |kind, end: Option<usize>| end.map_or((TokenKind::Unclosed, rest.len()), |e| (kind, e));
    match rest.as_bytes() {
        [b'/', b'/', ..] => (TokenKind::Comment, rest.find(['\n', '\r']).unwrap_or(rest.len())),
        [b'/', b'*', ..] => closed(TokenKind::Comment, rest[2..].find("*/").map(|at| at + 4)),
        [b'\'' | b'"', ..] => closed(TokenKind::Text, string_length(rest.as_bytes())),
        [b'`', ..] => closed(TokenKind::Name, quoted_name_length(rest)),
        [b'.', b'.', ..] => (TokenKind::Symbol, 2),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
        [b'$', b'0'..=b'9', ..] => (TokenKind::Parameter, 1 + digits(&rest[1..])),
        [b'$', ..] if rest[1..].starts_with(starts_word) => {
            (TokenKind::Parameter, 1 + word_length(&rest[1..]))
        }
        _ if rest.starts_with(starts_word) => (TokenKind::Name, word_length(rest)),
        _ => (TokenKind::Symbol, 1),
    }
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// A doubled backtick does not end the name.
fn quoted_name_length(rest: &str) -> Option<usize> {
    let mut length = 0;
    while rest[length..].starts_with('`') {
        length += rest[length + 1..].find('`')? + 2;
    }
    Some(length)
}

/// A word may follow a number with no space between, as in `LIMIT 1RETURN`.
fn number_length(rest: &str) -> usize {
    let mut length = digits(rest);
    for lead in [".", "e-", "E-", "e", "E"] {
        if let Some(tail) = rest[length..].strip_prefix(lead).filter(|tail| digits(tail) > 0) {
            length += lead.len() + digits(tail);
            if lead != "." {
                break;
            }
        }
    }
    length
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn word_length(rest: &str) -> usize {
    rest.find(|c: char| !(starts_word(c) || c.is_ascii_digit() || c == '$')).unwrap_or(rest.len())
}

/// This accepts more characters than the engine does. That is safe, because there the extra ones
/// are syntax errors or parts of an arrow.
fn starts_word(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_' || !(c.is_ascii() || is_space(c))
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{1c}'..='\u{1f}' | '\u{180e}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_kind(kind: TokenKind, text: &str) -> Vec<&str> {
        tokens(text).filter(|token| token.kind == kind).map(|token| token.text).collect()
    }

    #[test]
    fn a_word_is_a_keyword_only_where_no_name_can_stand() {
        let text =
            "MATCH (set)-[:CONTAINS]->(match) WITH * SET set.delete = limit * return LIMIT 1";
        assert_eq!(of_kind(TokenKind::Keyword, text), ["MATCH", "WITH", "SET", "LIMIT"]);
    }

    #[test]
    fn a_number_ends_where_the_engine_ends_it() {
        let text = "1LOAD 1.5e-3CALL 2e3e4 1..3 .5 1else $1x";
        assert_eq!(of_kind(TokenKind::Number, text), ["1", "1.5e-3", "2e3", "1", "3", ".5", "1"]);
        assert_eq!(of_kind(TokenKind::Parameter, text), ["$1"]);
    }

    #[test]
    fn every_prefix_of_a_statement_has_tokens() {
        let text = "RETURN 'é\\é', `ü``x`, $é, \"\\\"\" /* ß */ // €";
        for (end, _) in text.char_indices().skip(1) {
            let last = tokens(&text[..end]).last().unwrap();
            assert!(text[last.end()..end].trim().is_empty(), "{last:?}");
        }
    }
}
