//! Takes the C# out of Razor's markup, in one pass.
//!
//! The markup becomes the body of a method, in which each expression is a statement:
//! `@if (a) { <p>@b</p> }` gives `if (a) { lock(b); }`. `lock` takes any expression and adds no branch.

use std::ops::Range;

/// What lies deeper in code and elements is read as plain text.
pub(super) const MAX_NESTING: usize = 100;

const LINE_DIRECTIVES: &str = "page model inject inherits implements layout namespace using \
    attribute typeparam rendermode preservewhitespace addTagHelper removeTagHelper tagHelperPrefix";
const STATEMENTS: &str = "if for foreach while do switch try lock using";

/// A part of the translation.
pub(in crate::csharp) enum Piece {
    Source(Range<usize>),
    Added(&'static str),
}

/// `@inject Cart Cart`, without the `@`.
pub(in crate::csharp) struct Directive<'s> {
    pub name: &'s str,
    pub start: usize,
    pub rest: Range<usize>,
}

pub(in crate::csharp) struct Element {
    pub name: Range<usize>,
    pub is_component: bool,
    /// The name of the component directly around it.
    pub parent: Option<Range<usize>>,
    pub attributes: Vec<Attribute>,
}

pub(in crate::csharp) struct Attribute {
    pub name: Range<usize>,
    /// The text around the code in its value. Code stands between each two of them.
    pub texts: Vec<Range<usize>>,
}

#[derive(Default)]
pub(in crate::csharp) struct Scanner<'s> {
    pub(super) source: &'s str,
    pub(super) at: usize,
    pub(super) nesting: usize,
    pub(super) unclosed_brackets: usize,
    /// The components whose end tag has not come yet.
    pub(super) open: Vec<Range<usize>>,
    /// The statements, or within `@code` the members.
    pub pieces: Vec<Piece>,
    pub members: Vec<Piece>,
    pub directives: Vec<Directive<'s>>,
    pub elements: Vec<Element>,
    /// Where the first block or bracket starts that never ends.
    pub first_unclosed: Option<usize>,
}

impl<'s> Scanner<'s> {
    pub fn scan(source: &'s str) -> Self {
        let mut scanner = Self { source, ..Self::default() };
        while scanner.peek().is_some() {
            scanner.markup_item();
        }
        scanner
    }

    /// Reads what follows an `@` in markup.
    pub(super) fn transition(&mut self, is_in_tag: bool) {
        let follows_word =
            self.at > 0 && self.source.as_bytes()[self.at - 1].is_ascii_alphanumeric();
        self.at += 1;
        match self.peek() {
            Some(b'@') => self.at += 1,
            Some(b'*') => {
                self.at += 1;
                self.skip_past("*@");
            }
            Some(b'(') => {
                let start = self.at;
                if self.brackets() {
                    self.expression(start + 1..self.at - 1);
                }
            }
            // An address, such as `shop@example.com`.
            _ if follows_word => {}
            Some(b'{') if !is_in_tag => self.block(false),
            _ if is_in_tag => self.implicit_expression(),
            _ => self.keyword_or_expression(),
        }
    }

    fn keyword_or_expression(&mut self) {
        let (start, word) = (self.at, self.word());
        let is_in = |list: &str| list.split_ascii_whitespace().any(|it| it == word);
        let after = self.rest().trim_start();
        let ends_word = self.peek().is_none_or(|it| it.is_ascii_whitespace() || it == b'"');
        let before = self.source.get(..start - 1).unwrap_or_default().trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        // Within a block, `@page` is likelier a variable, but `@model Cart` is still a directive.
        let names_type = self.rest().trim_start_matches(' ').starts_with(char::is_uppercase);
        let may_be_directive = self.nesting == 0 || is_in("model inject using") && names_type;
        if is_in(STATEMENTS) && after.starts_with(['(', '{']) {
            self.at = start;
            self.statement();
        } else if is_in("code functions") && after.starts_with('{') && self.nesting == 0 {
            self.skip_past("{");
            std::mem::swap(&mut self.pieces, &mut self.members);
            self.code();
            std::mem::swap(&mut self.pieces, &mut self.members);
        } else if word == "section" && ends_word {
            // Its content is markup, in which the braces do no harm.
        } else if is_in(LINE_DIRECTIVES) && ends_word && starts_line && may_be_directive {
            let line = self.rest().split('\n').next().unwrap_or_default();
            let line = line.split("@*").next().unwrap_or(line);
            let from = self.at + line.len() - line.trim_start().len();
            let rest = from..from + line.trim().trim_end_matches(';').len();
            self.at += line.len();
            self.directives.push(Directive { name: word, start, rest });
        } else {
            self.at = start;
            self.implicit_expression();
        }
    }

    /// `@cart.Items[0]?.Total()`, or the same after `await`.
    pub(super) fn implicit_expression(&mut self) {
        let start = self.at;
        match self.word() {
            "" => return,
            "await" if self.peek() == Some(b' ') => {
                self.at += 1;
                self.word();
            }
            _ => {}
        }
        loop {
            let end = self.at;
            _ = self.take("?") || self.take("!");
            let goes_on = match self.peek() {
                Some(b'(' | b'[') => self.brackets(),
                Some(b'.') => self.take(".") && !self.word().is_empty(),
                _ => false,
            };
            if !goes_on {
                self.at = end;
                return self.expression(start..end);
            }
        }
    }

    pub(super) fn expression(&mut self, range: Range<usize>) {
        if self.source.get(range.clone()).is_some_and(|it| !it.trim().is_empty()) {
            self.pieces.extend([Piece::Added("lock("), Piece::Source(range), Piece::Added(");")]);
        }
    }

    pub(super) fn word(&mut self) -> &'s str {
        let rest = self.rest();
        let length = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let word = if rest.starts_with(char::is_numeric) { "" } else { &rest[..length] };
        self.at += word.len();
        word
    }

    /// Empty in the middle of a character.
    pub(super) fn rest(&self) -> &'s str {
        self.source.get(self.at..).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    pub(super) fn take(&mut self, text: &str) -> bool {
        let is_here = self.rest().starts_with(text);
        self.at += if is_here { text.len() } else { 0 };
        is_here
    }

    pub(super) fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.source.len(), |at| self.at + at + end.len());
    }

    pub(super) fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) -> Range<usize> {
        let start = self.at;
        while self.peek().is_some_and(&is_skipped) {
            self.at += 1;
        }
        start..self.at
    }
}
