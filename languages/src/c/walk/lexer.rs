//! C's tokens, for the work that has to be done before the grammar sees a file.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// A number, a string or a character.
    Literal,
    Mark,
    /// A whole line that starts with `#`, with those that continue it.
    Directive,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub text: &'s str,
    pub start: u32,
    pub kind: Kind,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(&self) -> u32 {
        self.start + self.text.len() as u32
    }

    /// A word that the program chose.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !is_keyword(self.text)
    }
}

/// The tokens of `range`, without comments.
pub(super) fn tokens(source: &str, range: Range<u32>) -> impl Iterator<Item = Token<'_>> {
    let bytes = source.as_bytes().get(..range.end as usize).unwrap_or_default();
    let (mut at, mut starts_line) = (range.start as usize, range.start == 0);
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let (end, kind) = match bytes.get(at..)? {
                [] => return None,
                [b'\\', b'\n', ..] => (at + 2, None),
                [byte, ..] if byte.is_ascii_whitespace() => {
                    starts_line |= *byte == b'\n';
                    (at + 1, None)
                }
                [b'/', b'/' | b'*', ..] => (comment_end(bytes, at), None),
                [b'#', ..] if starts_line => (directive_end(bytes, at), Some(Kind::Directive)),
                [b'"' | b'\'', ..] => (quoted_end(bytes, at), Some(Kind::Literal)),
                [b'0'..=b'9', ..] => {
                    let is_part = |byte: u8| is_word_part(byte) || matches!(byte, b'.' | b'\'');
                    (run_end(bytes, at, is_part), Some(Kind::Literal))
                }
                [byte, ..] if is_word_part(*byte) => word(bytes, at),
                [b':', b':', ..] | [b'-', b'>', ..] | [b'#', b'#', ..] => {
                    (at + 2, Some(Kind::Mark))
                }
                _ => (at + 1, Some(Kind::Mark)),
            };
            at = end.min(bytes.len());
            if let Some(kind) = kind {
                let (text, starts_line) =
                    (source.get(start..at)?, std::mem::take(&mut starts_line));
                return Some(Token { text, start: start as u32, kind, starts_line });
            }
        }
    })
}

pub(super) fn is_builtin_type(word: &str) -> bool {
    matches!(
        word,
        "void"
            | "char"
            | "short"
            | "int"
            | "long"
            | "float"
            | "double"
            | "signed"
            | "unsigned"
            | "bool"
            | "_Bool"
            | "auto"
    )
}

pub(super) fn is_tag(word: &str) -> bool {
    matches!(word, "struct" | "union" | "enum" | "class")
}

pub(super) fn is_specifier(word: &str) -> bool {
    matches!(
        word,
        "static"
            | "extern"
            | "inline"
            | "const"
            | "volatile"
            | "register"
            | "typedef"
            | "restrict"
            | "virtual"
            | "explicit"
            | "constexpr"
            | "consteval"
            | "constinit"
            | "mutable"
            | "friend"
            | "thread_local"
            | "typename"
            | "_Atomic"
            | "_Noreturn"
            | "__inline"
            | "__inline__"
            | "__restrict"
            | "__restrict__"
            | "__extension__"
            | "__thread"
            | "__volatile__"
    )
}

/// What only C++ reserves is an ordinary name in C, but one that these heuristics can leave alone.
pub(super) fn is_keyword(word: &str) -> bool {
    is_builtin_type(word)
        || is_tag(word)
        || is_specifier(word)
        || matches!(
            word,
            "if" | "else"
                | "for"
                | "while"
                | "do"
                | "switch"
                | "case"
                | "default"
                | "return"
                | "goto"
                | "break"
                | "continue"
                | "sizeof"
                | "alignof"
                | "_Alignof"
                | "__alignof__"
                | "typeof"
                | "__typeof__"
                | "__typeof"
                | "decltype"
                | "asm"
                | "__asm"
                | "__asm__"
                | "_Generic"
                | "static_assert"
                | "_Static_assert"
                | "offsetof"
                | "new"
                | "delete"
                | "throw"
                | "try"
                | "catch"
                | "this"
                | "true"
                | "false"
                | "nullptr"
                | "NULL"
                | "namespace"
                | "using"
                | "template"
                | "operator"
                | "public"
                | "protected"
                | "private"
                | "noexcept"
                | "override"
                | "final"
                | "requires"
                | "concept"
                | "co_await"
                | "co_return"
                | "co_yield"
                | "typeid"
                | "and"
                | "or"
                | "not"
                | "defined"
                | "__VA_ARGS__"
                | "__attribute__"
        )
}

/// By the conventions of capitals and of two leading underscores.
pub(super) fn looks_like_macro(word: &str) -> bool {
    let last_part = word.split_once('_').map_or(word, |(_, rest)| rest);
    let is_capitals = |text: &str| {
        text.len() > 1
            && text.bytes().any(|it| it.is_ascii_uppercase())
            && !text.bytes().any(|it| it.is_ascii_lowercase())
    };
    word.starts_with("__") || is_capitals(word) || last_part.len() > 3 && is_capitals(last_part)
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn word(bytes: &[u8], at: usize) -> (usize, Option<Kind>) {
    /// The standard's bound on a raw string's delimiter.
    const MAX_DELIMITER: usize = 16;
    let end = run_end(bytes, at, is_word_part);
    let is_raw = matches!(&bytes[at..end], b"R" | b"LR" | b"uR" | b"UR" | b"u8R");
    let delimiter = bytes[end..].strip_prefix(b"\"").filter(|_| is_raw).and_then(|rest| {
        rest.iter().take(MAX_DELIMITER + 1).position(|&byte| byte == b'(').map(|open| &rest[..open])
    });
    match delimiter {
        Some(delimiter) => {
            (past(bytes, end, &[b")", delimiter, b"\""].concat()), Some(Kind::Literal))
        }
        None => (end, Some(Kind::Word)),
    }
}

fn run_end(bytes: &[u8], at: usize, is_part: impl Fn(u8) -> bool) -> usize {
    bytes[at..].iter().position(|&byte| !is_part(byte)).map_or(bytes.len(), |length| at + length)
}

fn past(bytes: &[u8], at: usize, closer: &[u8]) -> usize {
    let found = bytes[at..].windows(closer.len()).position(|window| window == closer);
    found.map_or(bytes.len(), |offset| at + offset + closer.len())
}

fn comment_end(bytes: &[u8], at: usize) -> usize {
    match bytes[at + 1] {
        b'*' => past(bytes, at + 2, b"*/"),
        _ => run_end(bytes, at, |byte| byte != b'\n'),
    }
}

/// A quote that nothing closes, as in the prose below `#if 0`, ends with its line.
fn quoted_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
        if byte == bytes[start] {
            return at + 1;
        }
        at += 1 + usize::from(byte == b'\\' && bytes.get(at + 1).is_some_and(u8::is_ascii));
    }
    at
}

fn directive_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = match &bytes[at..] {
            [] | [b'\n', ..] => return at,
            [b'\\', b'\n', ..] => at + 2,
            [b'/', b'*' | b'/', ..] => comment_end(bytes, at),
            [b'"' | b'\'', ..] => quoted_end(bytes, at),
            _ => at + 1,
        };
    }
}
