//! Finds the code in a template, and says how PHP would spell it.
//!
//! A directive becomes a call of its own name, as in `@include('nav')`. So does a component's tag:
//! `<x-avatar :user="$author">` becomes `x-avatar(user: $author)`.

use std::ops::Range;

use crate::conventions::lists;

/// A bracket or an echo that stays open for longer is taken for a stray mark.
const MAX_PIECE_BYTES: usize = 8_000;
const CONDITIONS: &str = "if elseif unless while switch case";

/// One statement.
pub(super) struct Piece {
    pub parts: Vec<Part>,
    pub trust: Trust,
}

pub(super) enum Part {
    /// What the template does not spell.
    Syntax(&'static str),
    Code(Range<usize>),
    /// Text that is read as one name, whatever its characters are.
    Name(Range<usize>),
    /// The start of a loop's body.
    Open,
    Close,
}

/// What it means if a piece does not parse by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    /// The template is broken.
    Code,
    /// It is no PHP, as `@media (min-width: 40em)` is not.
    Guess,
    /// Nothing, since another piece may complete it, as for `<?php if ($a): ?>`.
    Fragment,
}

pub(super) fn of(source: &str) -> Vec<Piece> {
    let (mut scanner, mut at) = (Scanner { source, pieces: Vec::new(), missing: Vec::new() }, 0);
    while let Some(offset) = source[at..].find(['{', '@', '<']) {
        at += offset;
        at = scanner.piece(at).unwrap_or(at + 1);
    }
    scanner.pieces
}

struct Scanner<'s> {
    source: &'s str,
    pieces: Vec<Piece>,
    /// The closing marks that the rest of the template lacks.
    missing: Vec<&'static str>,
}

impl Scanner<'_> {
    /// Reads what starts at `at`, and gives its end. So do the other methods.
    fn piece(&mut self, at: usize) -> Option<usize> {
        let starts = |mark: &str| self.source[at..].starts_with(mark);
        match () {
            () if starts("{{--") => Some(self.until(at, "--}}")?.end),
            () if starts("@@") || starts("@{") => Some(at + 2),
            () if starts("{") => {
                let (code, end) = self.echo(at)?;
                self.add(
                    Trust::Code,
                    [Part::Syntax("echo "), Part::Code(code), Part::Syntax("\n;")],
                );
                Some(end)
            }
            () if starts("<?php") || starts("<?=") => {
                let start = at + if starts("<?=") { "<?=".len() } else { "<?php".len() };
                let mut end = self.until(start, "?>");
                // The first `?>` of `<?= '<?xml version="1.0"?>' ?>` is within the string.
                if let Some(first) =
                    end.clone().filter(|it| self.source[start..it.start].contains("<?"))
                {
                    end = self.until(first.end, "?>");
                }
                let end = end.map_or(self.source.len(), |it| it.start);
                self.add(Trust::Fragment, [Part::Code(start..end), Part::Syntax("\n;")]);
                Some(end)
            }
            () if starts("<x-") || starts("<livewire:") => Some(self.component(at + 1)),
            () if starts("@") && !self.source[..at].ends_with(is_in_name) => self.directive(at),
            () => None,
        }
    }

    fn echo(&mut self, at: usize) -> Option<(Range<usize>, usize)> {
        let marks = [("{{{", "}}}"), ("{{", "}}"), ("{!!", "!!}")];
        let (open, close) = marks.into_iter().find(|it| self.source[at..].starts_with(it.0))?;
        let start = at + open.len();
        let end = self.until(start, close)?;
        Some((start..end.start, end.end))
    }

    fn directive(&mut self, at: usize) -> Option<usize> {
        use Part::{Close, Code, Name, Open, Syntax};
        let name_end = self.skip(at + 1, is_in_name);
        let name = &self.source[at + 1..name_end];
        let bracket = self.skip(name_end, |it| it == ' ' || it == '\t');
        let arguments = self.closing_bracket(bracket).map(|end| bracket..end);
        let end = arguments.as_ref().map_or(name_end, |it| it.end);
        match (name, arguments) {
            ("", _) => return None,
            ("verbatim", _) => return Some(self.until(name_end, "@endverbatim")?.end),
            ("endforeach" | "endforelse", _) => self.add(Trust::Code, [Close]),
            ("php", None) => {
                let close = self.until(name_end, "@endphp")?;
                self.add(Trust::Fragment, [Code(name_end..close.start), Syntax("\n;")]);
                return Some(close.end);
            }
            (_, None) => {}
            ("php", Some(code)) => {
                self.add(Trust::Code, [Code(code.start + 1..end - 1), Syntax(";")])
            }
            ("foreach" | "forelse", Some(code)) => {
                self.add(Trust::Code, [Syntax("foreach"), Code(code), Open]);
            }
            ("for", Some(code)) => self.add(Trust::Code, [Syntax("for"), Code(code), Syntax("{}")]),
            ("use", Some(code)) => self.import(code.start + 1..end - 1),
            (_, Some(code)) if lists(CONDITIONS, name) => {
                self.add(Trust::Code, [Syntax("if"), Code(code), Syntax("{}")]);
            }
            (_, Some(code)) => {
                self.add(Trust::Guess, [Name(at..name_end), Syntax(" "), Code(code), Syntax(";")]);
            }
        }
        Some(end)
    }

    /// `@use('App\Models\Post', 'Entry')`, with or without the quotes.
    fn import(&mut self, inside: Range<usize>) {
        let is_in_path = |it: char| is_in_name(it) || it == '\\';
        let word = |from: usize| {
            let start = self.skip(from, |it| " ,'\"".contains(it));
            start..self.skip(start, is_in_path)
        };
        let path = word(inside.start);
        let alias = word(path.end);
        let mut parts = vec![Part::Syntax("use "), Part::Code(path)];
        if !alias.is_empty() {
            parts.extend([Part::Syntax(" as "), Part::Code(alias)]);
        }
        parts.push(Part::Syntax(";"));
        self.add(Trust::Guess, parts);
    }

    /// Reads the attributes up to the end of the tag, or up to a directive among them.
    fn component(&mut self, start: usize) -> usize {
        let is_in_tag = |it: char| is_in_name(it) || "-.:".contains(it);
        let mut at = self.skip(start, is_in_tag);
        let mut parts = vec![Part::Name(start..at), Part::Syntax("(")];
        let (mut quote, limit) = (None, at + MAX_PIECE_BYTES);
        while let Some(next) = self.source[at..].chars().next().filter(|_| at < limit) {
            let is_bound = next == ':' && self.source[..at].ends_with(char::is_whitespace);
            if self.source[at..].starts_with("{{--") {
                at = self.until(at, "--}}").map_or(at + 1, |it| it.end);
            } else if let Some((code, end)) = self.echo(at) {
                parts.extend([Part::Code(code), Part::Syntax("\n,")]);
                at = end;
            } else if let Some(end) = (is_bound && quote.is_none())
                .then(|| self.bound_attribute(at + 1, &mut parts))
                .flatten()
            {
                at = end;
            } else if quote.is_none() && matches!(next, '>' | '(' | '<') {
                // The name of a directive is read again, with its brackets.
                let name = self.source[..at].trim_end().trim_end_matches(is_in_name);
                at = if next == '(' && name.ends_with('@') { name.len() - 1 } else { at };
                break;
            } else {
                if matches!(next, '"' | '\'') && quote.is_none_or(|it| it == next) {
                    quote = quote.xor(Some(next));
                }
                at += next.len_utf8();
            }
        }
        parts.push(Part::Syntax(");"));
        self.add(Trust::Code, parts);
        at
    }

    /// `:user="$author"`, or `:$user`.
    fn bound_attribute(&mut self, start: usize, parts: &mut Vec<Part>) -> Option<usize> {
        if self.source[start..].starts_with('$') {
            let end = self.skip(start + 1, is_in_name);
            parts.extend([Part::Code(start..end), Part::Syntax(",")]);
            return Some(end);
        }
        let name_end = self.skip(start, |it| is_in_name(it) || "-.:".contains(it));
        let rest = self.source[name_end..].strip_prefix('=')?;
        let quote = ["\"", "'"].into_iter().find(|it| rest.starts_with(it))?;
        let close = self.until(name_end + 2, quote)?;
        // `::class` is left for the browser.
        if name_end > start && !self.source[start..].starts_with(':') {
            let value = Part::Code(name_end + 2..close.start);
            parts.extend([
                Part::Name(start..name_end),
                Part::Syntax(": "),
                value,
                Part::Syntax("\n,"),
            ]);
        }
        Some(close.end)
    }

    fn add(&mut self, trust: Trust, parts: impl Into<Vec<Part>>) {
        self.pieces.push(Piece { parts: parts.into(), trust });
    }

    fn skip(&self, from: usize, is_skipped: impl Fn(char) -> bool) -> usize {
        self.source.len() - self.source[from..].trim_start_matches(is_skipped).len()
    }

    /// Where `mark` next stands.
    fn until(&mut self, from: usize, mark: &'static str) -> Option<Range<usize>> {
        if self.missing.contains(&mark) {
            return None;
        }
        let found = self.source[from..].find(mark).map(|it| from + it..from + it + mark.len());
        self.missing.extend(found.is_none().then_some(mark));
        found
    }

    /// The offset after the bracket that closes the one at `open`.
    fn closing_bracket(&self, open: usize) -> Option<usize> {
        let bytes = self.source[open..].strip_prefix('(')?.bytes().take(MAX_PIECE_BYTES);
        let (mut depth, mut quote, mut is_escaped) = (1, None, false);
        for (offset, byte) in bytes.enumerate() {
            match (quote, byte) {
                _ if is_escaped => is_escaped = false,
                (Some(_), b'\\') => is_escaped = true,
                (Some(open), _) if open == byte => quote = None,
                (None, b'"' | b'\'') => quote = Some(byte),
                (None, b'(') => depth += 1,
                (None, b')') if depth == 1 => return Some(open + offset + 2),
                (None, b')') => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
