//! Splits SQL of any dialect into tokens, and those into statements.

use std::ops::Range;

/// Stands in the text for each byte of a Jinja `{{ … }}`.
pub(super) const HOLE: u8 = 1;
const MAX_TAG_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    /// A word that a template computes, wholly or in part.
    Hole,
    String,
    Sign,
    /// The `$$` at either end of a body, whose inside is read as code.
    Dollars,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub start: usize,
}

impl<'s> Token<'s> {
    pub fn is(&self, word: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Sign) && self.text.eq_ignore_ascii_case(word)
    }

    /// `words` are separated by spaces.
    pub fn is_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.is(word))
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn name(&self) -> Option<&'s str> {
        match self.kind {
            Kind::Word if !self.text.starts_with(|it: char| it.is_ascii_digit()) => Some(self.text),
            Kind::Quoted => Some(self.inner()).filter(|it| !it.trim().is_empty()),
            _ => None,
        }
    }

    /// Without its quotes.
    pub fn inner(&self) -> &'s str {
        self.text.get(1..self.text.len().saturating_sub(1)).unwrap_or_default()
    }
}

/// The tokens and the comments of `masked`, which is `source` with its Jinja blanked out.
pub(super) fn split<'s>(source: &'s str, masked: &[u8]) -> (Vec<Token<'s>>, Vec<Range<usize>>) {
    let (mut tokens, mut comments) = (Vec::<Token<'s>>::new(), Vec::new());
    let is_word = |it: &u8| it.is_ascii_alphanumeric() || matches!(*it, b'_' | b'@' | HOLE | 128..);
    // Standard SQL has no escapes in strings. MySQL has, and shows itself by its backticks.
    let has_escapes = masked.windows(2).any(|it| it == b" `") && !source.contains("$$");
    let (mut at, mut closer) = (0, None::<Range<usize>>);
    while at < masked.len() {
        let limit = closer.as_ref().map_or(masked.len(), |it| it.start);
        let rest = masked.get(at..limit).unwrap_or_default();
        let through =
            |skip: usize, end: &[u8]| find(rest, skip, end).map_or(rest.len(), |it| it + end.len());
        let word = |skip: usize| skip + rest.iter().skip(skip).take_while(|it| is_word(it)).count();
        let (kind, length) = match rest {
            [] => (Some(Kind::Dollars), closer.take().map_or(1, |it| it.len())),
            [first, ..] if first.is_ascii_whitespace() => {
                at += 1;
                continue;
            }
            [b'-', b'-', ..] | [b'#', b' ', ..] => {
                (None, find(rest, 0, b"\n").unwrap_or(rest.len()))
            }
            [b'/', b'*', ..] => (None, through(2, b"*/")),
            [b'\'', ..] => {
                let is_prefixed = tokens.last().is_some_and(|it| it.is("e") && it.end() == at);
                (Some(Kind::String), string_length(rest, has_escapes || is_prefixed))
            }
            [quote @ (b'"' | b'`'), ..] => (Some(Kind::Quoted), through(1, &[*quote])),
            [b'[', first, ..]
                if first.is_ascii_alphabetic() && rest.get(word(1)) == Some(&b']') =>
            {
                (Some(Kind::Quoted), word(1) + 1)
            }
            [b'$', ..] if word(1) < MAX_TAG_BYTES && rest.get(word(1)) == Some(&b'$') => {
                let tag = &rest[..=word(1)];
                let opens_body = tokens.last().is_some_and(|it| it.is_any("as do"));
                let is_delimiter = tokens.last().is_some_and(|it| it.is_any("delimiter end ;"));
                if is_delimiter {
                    (Some(Kind::Sign), tag.len())
                } else if closer.is_none() && opens_body {
                    let end = through(tag.len(), tag);
                    closer = Some(at + end.saturating_sub(tag.len()).max(tag.len())..at + end);
                    (Some(Kind::Dollars), tag.len())
                } else {
                    (Some(Kind::String), through(tag.len(), tag))
                }
            }
            [first, ..] if is_word(first) => {
                let is_computed = rest[..word(0)].contains(&HOLE);
                (Some(if is_computed { Kind::Hole } else { Kind::Word }), word(0))
            }
            _ => (Some(Kind::Sign), 1),
        };
        let span = at..at + length.max(1);
        at = span.end;
        match (kind, source.get(span.clone())) {
            (Some(kind), Some(text)) => tokens.push(Token { kind, text, start: span.start }),
            (None, Some(_)) => comments.push(span),
            _ => {}
        }
    }
    (tokens, comments)
}

/// Each statement, without its `;`. A routine's body belongs to it.
pub(super) fn statements<'t, 's>(tokens: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
    let mut all = Vec::new();
    let (mut start, mut blocks, mut in_body, mut is_routine) = (0, 0_usize, false, false);
    for (at, token) in tokens.iter().enumerate() {
        let next_is = |words| tokens.get(at + 1).is_some_and(|it| it.is_any(words));
        let follows_end = at > 0 && tokens[at - 1].is("end");
        if token.kind == Kind::Dollars {
            in_body = !in_body;
        } else if in_body {
        } else if token.is_any("function procedure proc trigger") {
            is_routine |= tokens[start].is("create");
        } else if is_routine && token.is_any("begin case") && !follows_end {
            blocks += usize::from(!next_is("tran transaction ;"));
        } else if token.is("end") && !next_is("if loop while repeat") {
            blocks = blocks.saturating_sub(1);
        } else if blocks == 0 && token.is_any("; create")
            || token.is("go") && next_is("create alter")
        {
            all.push(&tokens[start..at]);
            (start, blocks, is_routine) = (at + usize::from(!token.is("create")), 0, false);
        }
    }
    all.push(&tokens[start..]);
    all.retain(|statement| !statement.is_empty());
    all
}

/// Those of `tokens` that no parentheses of their own hold, up to a `)` that closes an outer one.
pub(super) fn outermost<'t, 's>(
    tokens: &'t [Token<'s>],
) -> impl Iterator<Item = (usize, &'t Token<'s>)> {
    let depths = tokens.iter().enumerate().scan(0_i64, |depth, (at, token)| {
        let before = *depth;
        *depth += i64::from(token.is("(")) - i64::from(token.is(")"));
        (before >= 0).then_some((before == 0).then_some((at, token)))
    });
    depths.flatten()
}

/// The items of a list with commas, which ends at its `)` or at one of the `enders`.
pub(super) fn list<'t, 's>(tokens: &'t [Token<'s>], enders: &str) -> Vec<&'t [Token<'s>]> {
    let (mut items, mut start, mut end) = (Vec::new(), 0, tokens.len());
    for (at, token) in outermost(tokens) {
        if token.is(")") || token.is_any(enders) {
            end = at;
            break;
        } else if token.is(",") {
            items.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    items.push(&tokens[start..end]);
    items
}

/// The names of the dotted path at the start, and what follows it.
pub(super) fn path<'t, 's>(tokens: &'t [Token<'s>]) -> Option<(Vec<&'s str>, &'t [Token<'s>])> {
    const MAX_NAMES: usize = 4;
    let (mut names, mut rest) = (Vec::new(), tokens);
    while names.len() < MAX_NAMES {
        match rest {
            [first, dot, more @ ..] if dot.is(".") => {
                // A schema that a template or an installer fills in says nothing.
                names.extend(first.name().filter(|name| !name.starts_with('@')));
                rest = more;
            }
            _ => {
                names.extend(rest.first()?.name()?.split('.'));
                return Some((names, &rest[1..]));
            }
        }
    }
    None
}

pub(super) fn skipping<'t, 's>(tokens: &'t [Token<'s>], words: &str) -> &'t [Token<'s>] {
    &tokens[tokens.iter().take_while(|it| it.is_any(words)).count()..]
}

pub(super) fn find(bytes: &[u8], from: usize, wanted: &[u8]) -> Option<usize> {
    Some(from + bytes.get(from..)?.windows(wanted.len()).position(|it| it == wanted)?)
}

fn string_length(text: &[u8], has_escapes: bool) -> usize {
    let mut at = 1;
    loop {
        match text.get(at..) {
            Some([b'\'', b'\'', ..]) => at += 2,
            Some([b'\\', _, ..]) if has_escapes => at += 2,
            Some([b'\'', ..]) => return at + 1,
            Some([_, ..]) => at += 1,
            _ => return text.len(),
        }
    }
}
