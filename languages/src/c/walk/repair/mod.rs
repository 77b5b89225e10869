//! Macros stand where the grammar expects none. This repairs them, at the same length, by their
//! shape alone: a file is read without the headers that define them.

mod code;
mod head;
mod units;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::preprocess::Preprocessed;

/// The name that stands for a type or a declarator which a macro hides.
pub(super) const HIDDEN: &str = "_";

#[derive(Default)]
pub(super) struct Repaired {
    pub text: String,
    /// Macros that were used as declarations, with their arguments.
    pub invocations: Vec<Range<u32>>,
    /// Other text that was taken out, and may name something.
    pub removed: Vec<Range<u32>>,
    /// The end of each macro that makes a function or a variable, by its start.
    pub generated: FxHashMap<u32, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure<'s> {
    Namespace,
    /// `export { … }`.
    Exports,
    /// With the type's name.
    Record(&'s str),
    Enumerators,
    Statements,
    Initialisers,
}

struct Repairer<'a, 's> {
    tokens: &'a [Token<'s>],
    /// For each opening bracket, where it closes.
    closers: Vec<u32>,
    text: Vec<u8>,
    is_cpp: bool,
    contexts: Vec<Enclosure<'s>>,
    /// Where the last record's body ended. What follows there already has a type.
    after_record: usize,
    found: Repaired,
}

pub(super) fn repair(source: &str, code: &Preprocessed<'_>, is_cpp: bool) -> Repaired {
    let mut text = source.as_bytes().to_vec();
    let directives = code.directives.iter().map(|it| it.start..it.end());
    for range in directives.chain(code.unparsed.iter().chain(&code.discarded).cloned()) {
        text[range.start as usize..range.end as usize].fill(b' ');
    }
    let mut repairer = Repairer {
        tokens: &code.tokens,
        closers: closers(&code.tokens),
        text,
        is_cpp,
        contexts: Vec::new(),
        after_record: usize::MAX,
        found: Repaired::default(),
    };
    let mut at = 0;
    while at < code.tokens.len() {
        at = match repairer.context() {
            Enclosure::Namespace | Enclosure::Exports | Enclosure::Record(_) => repairer.head(at),
            _ => repairer.code(at),
        };
    }
    let text = String::from_utf8(repairer.text).unwrap_or_else(|_| source.to_owned());
    Repaired { text, ..repairer.found }
}

/// A bracket that nothing closes counts as closing itself.
fn closers(tokens: &[Token<'_>]) -> Vec<u32> {
    let (mut closers, mut open) = (Vec::from_iter(0..tokens.len() as u32), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" => open.push(at),
            ")" | "]" => open.pop().into_iter().for_each(|opener| closers[opener] = at as u32),
            _ => {}
        }
    }
    closers
}

impl<'s> Repairer<'_, 's> {
    fn context(&self) -> Enclosure<'s> {
        self.contexts.last().copied().unwrap_or(Enclosure::Namespace)
    }

    /// Empty beyond either end.
    fn text(&self, at: usize) -> &'s str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn is_name(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(Token::is_name)
    }

    fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == Kind::Word)
    }

    fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|token| token.starts_line)
    }

    /// The token after this one, or after the brackets that it opens.
    fn after(&self, at: usize) -> usize {
        self.closers.get(at).map_or(at, |&closer| closer as usize) + 1
    }

    /// The token after this word and its arguments, if it has any.
    fn after_call(&self, at: usize) -> usize {
        if self.text(at + 1) == "(" { self.after(at + 1) } else { at + 1 }
    }

    /// The items of the list that opens at `open`.
    fn items(&self, open: usize) -> Vec<Range<usize>> {
        let (mut items, mut start, mut at) = (Vec::new(), open + 1, open + 1);
        let (close, mut braces) = (self.after(open) - 1, 0);
        while at < close {
            braces += i32::from(self.text(at) == "{") - i32::from(self.text(at) == "}");
            if self.text(at) == "," && braces == 0 {
                items.push(std::mem::replace(&mut start, at + 1)..at);
            }
            at = self.after(at);
        }
        items.extend((start < close).then_some(start..close));
        items
    }

    fn span(&self, tokens: Range<usize>) -> Range<u32> {
        match self.tokens.get(tokens) {
            Some(tokens @ [first, ..]) => first.start..tokens[tokens.len() - 1].end(),
            _ => 0..0,
        }
    }

    /// Puts `text` where the tokens were, if it fits.
    fn replace(&mut self, tokens: Range<usize>, text: &str) -> Range<u32> {
        let span = self.span(tokens);
        let bytes = &mut self.text[span.start as usize..span.end as usize];
        if text.len() <= bytes.len() {
            bytes.fill(b' ');
            bytes[..text.len()].copy_from_slice(text.as_bytes());
        }
        span
    }

    fn remove(&mut self, tokens: Range<usize>) {
        let span = self.replace(tokens, "");
        self.found.removed.push(span);
    }

    fn is_removed(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| self.text[token.start as usize] == b' ')
    }

    fn close_brace(&mut self, at: usize) -> usize {
        match self.contexts.pop() {
            Some(Enclosure::Record(_) | Enclosure::Enumerators) => self.after_record = at + 1,
            Some(Enclosure::Exports) => _ = self.replace(at..at + 1, ""),
            _ => {}
        }
        at + 1
    }
}
