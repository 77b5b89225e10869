//! What the readers of all template languages share: terms, variables, and a cursor over tokens.

use std::ops::Range;

use kg_model::Name;
use kg_model::facts::template::{Include, Placed, Term, TermIx};

use super::tokens::{self, Kind, Token};
use crate::extract::text::Lines;

/// A page that says more was written by a program, and the rest of it is left out.
const MAX_TERMS: usize = 20_000;
/// How many of the innermost variables, and of the innermost open blocks, are searched.
const MAX_SEARCHED: usize = 200;

pub(super) struct Walk<'s> {
    pub source: &'s str,
    lines: &'s Lines<'s>,
    terms: Vec<Term>,
    variables: Vec<(Name, TermIx)>,
    /// Each open block, with the number of variables that were bound before it.
    blocks: Vec<(&'s str, usize)>,
    tokens: Vec<Token<'s>>,
    next: usize,
    /// How many brackets are open around the cursor.
    pub depth: u32,
    /// The object whose members all bare names are, within Thymeleaf's `*{…}`.
    pub selected: Option<TermIx>,
}

impl<'s> Walk<'s> {
    pub fn new(source: &'s str, lines: &'s Lines<'s>) -> Self {
        let (variables, blocks, tokens) = Default::default();
        let terms = vec![Term::Unknown];
        Self { source, lines, terms, variables, blocks, tokens, next: 0, depth: 0, selected: None }
    }

    pub fn finish(mut self) -> Vec<Term> {
        self.terms.shrink_to_fit();
        self.terms
    }

    pub fn add(&mut self, term: Term) -> TermIx {
        if self.terms.len() >= MAX_TERMS {
            return TermIx::UNKNOWN;
        }
        self.terms.push(term);
        TermIx::new(self.terms.len() - 1)
    }

    pub fn term(&self, at: TermIx) -> &Term {
        &self.terms[at.index()]
    }

    /// Where the names of routes stand, in order.
    pub fn route_positions(&self) -> Vec<kg_model::Position> {
        let names = self.terms.iter().filter_map(|term| match term {
            Term::Route(name) => Some(name.position),
            _ => None,
        });
        let mut positions = Vec::from_iter(names);
        positions.sort_unstable();
        positions
    }

    pub fn placed(&self, text: &str, at: usize) -> Placed {
        Placed { text: text.into(), position: self.lines.position(at as u32) }
    }

    /// The value of a variable, or else a name that the template is given.
    pub fn name(&mut self, name: &str, at: usize) -> TermIx {
        if let Some(object) = self.selected {
            return self.add(Term::Member(object, self.placed(name, at)));
        }
        self.variable(name).unwrap_or_else(|| self.add(Term::Name(self.placed(name, at))))
    }

    pub fn member(&mut self, object: TermIx, name: Token<'_>) -> TermIx {
        self.add(Term::Member(object, self.placed(name.text, name.at)))
    }

    /// An include that hands on the variables and the context.
    pub fn include(&self, file: Placed, fragment: &str) -> Include {
        let variables = self.variables[self.variables.len().saturating_sub(MAX_SEARCHED)..].into();
        let (fragment, arguments) = (fragment.into(), Vec::new());
        Include { file, fragment, arguments, variables, shares_context: true }
    }

    pub fn variable(&self, name: &str) -> Option<TermIx> {
        self.variables.iter().rev().take(MAX_SEARCHED).find(|it| it.0 == name).map(|it| it.1)
    }

    pub fn bind(&mut self, name: &str, value: TermIx) {
        self.variables.push((name.into(), value));
    }

    /// Binds the names in the brackets at the cursor, as in `{% macro row(item, wide=false) %}`.
    pub fn bind_parameters(&mut self, fragment: &str) {
        let mut place = 0;
        while (self.eat("(") || self.eat(",")) && self.peek().kind == Kind::Word {
            let name = self.take();
            if self.eat("=") {
                self.expression();
            }
            let value = self.add(Term::Parameter { fragment: fragment.into(), place });
            self.bind(name.text, value);
            place += 1;
        }
    }

    pub fn open(&mut self, block: &'s str) {
        self.blocks.push((block, self.variables.len()));
    }

    /// Ends the innermost block of this name with all that is still open in it, if there is one.
    pub fn close(&mut self, block: &str) {
        let mut innermost = self.blocks.iter().enumerate().rev().take(MAX_SEARCHED);
        if let Some((at, &(_, bound))) = innermost.find(|it| it.1.0 == block) {
            self.blocks.truncate(at);
            self.variables.truncate(bound);
        }
    }

    /// Puts the cursor at the start of this code.
    pub fn start(&mut self, code: Range<usize>) {
        (self.tokens, self.next) = (tokens::of(self.source, code), 0);
    }

    pub fn ahead(&self, count: usize) -> Token<'s> {
        self.tokens.get(self.next + count).copied().unwrap_or(Token::END)
    }

    pub fn peek(&self) -> Token<'s> {
        self.ahead(0)
    }

    pub fn is_at_end(&self) -> bool {
        self.next >= self.tokens.len()
    }

    pub fn take(&mut self) -> Token<'s> {
        let token = self.peek();
        self.next += 1;
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek().is(text);
        self.next += usize::from(is_there);
        is_there
    }
}
