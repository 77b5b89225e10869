//! The expressions of Django, Jinja, Angular and Spring, which differ little in how they use names.
//!
//! Operators have no precedence here, since only the types of chains such as `cart.items[0].price`
//! matter. Whatever is not understood is skipped.

use std::ops::Range;

use kg_model::facts::template::{Term, TermIx};

use super::tokens::Kind;
use super::walk::Walk;
use crate::conventions::lists;

const MAX_DEPTH: u32 = 40;
/// A longer string is no name of a template or a route.
const MAX_TEXT_BYTES: usize = 200;
const CONSTANTS: &str = "true false null undefined none True False None";
const PREFIXES: &str = "! - + * not typeof";
/// The result is one of the operands.
const CHOICES: &str = "or || ?? ?: else";
const OPERATORS: &str = "+ - / // % ~ < > <= >= == != === !== && = and in not instanceof";

/// An argument, with its keyword or else an empty one.
pub(super) type Argument<'s> = (&'s str, TermIx);

impl<'s> Walk<'s> {
    /// Reads all of this code, and gives the value of its first expression.
    pub fn code(&mut self, code: Range<usize>) -> TermIx {
        self.start(code);
        let first = self.expression();
        while !self.is_at_end() {
            self.expression_or_skip();
        }
        first
    }

    /// Always moves the cursor.
    pub fn expression_or_skip(&mut self) -> TermIx {
        let before = self.peek().at;
        let value = self.expression();
        if self.peek().at == before {
            self.take();
        }
        value
    }

    /// `name=value`, or a value. It always moves the cursor.
    pub fn argument(&mut self) -> Argument<'s> {
        let has_keyword = self.peek().kind == Kind::Word && self.ahead(1).is("=");
        let keyword = if has_keyword { (self.take().text, self.take()).0 } else { "" };
        (keyword, self.expression_or_skip())
    }

    /// The arguments after an opening bracket, up to and with `close`.
    pub fn arguments(&mut self, close: &str) -> Vec<Argument<'s>> {
        let mut arguments = Vec::new();
        self.depth += 1;
        while self.depth < MAX_DEPTH && !self.is_at_end() && !self.eat(close) {
            // The `wide` of `{ wide: isWide }` is a key.
            if close == "}" && self.ahead(1).is(":") {
                self.take();
                self.take();
            }
            arguments.push(self.argument());
            self.eat(",");
        }
        self.depth -= 1;
        arguments
    }

    pub fn expression(&mut self) -> TermIx {
        let (mut value, mut conditions) = (self.operand(), 0);
        loop {
            let token = self.peek();
            let is_among = |list: &str| list.split(' ').any(|it| token.is(it));
            if self.eat("is") {
                // What follows in `x is not defined` is a test, and no variable.
                self.eat("not");
                self.take();
                value = TermIx::UNKNOWN;
            } else if self.eat("if") {
                self.operand();
            } else if self.eat("?") {
                (value, conditions) = (self.operand(), conditions + 1);
            } else if is_among(CHOICES) || token.is(":") && conditions > 0 {
                conditions -= usize::from(self.take().is(":"));
                let other = self.operand();
                value = self.add(Term::Either(value, other));
            } else if is_among(OPERATORS) || token.is("*") {
                if self.take().is("not") {
                    self.eat("in");
                }
                self.operand();
                value = TermIx::UNKNOWN;
            } else {
                return value;
            }
        }
    }

    pub fn operand(&mut self) -> TermIx {
        let mut has_prefix = false;
        while PREFIXES.split(' ').any(|it| self.peek().is(it)) {
            self.take();
            has_prefix = true;
        }
        let mut value = self.chain();
        while self.peek().is("|") && self.ahead(1).kind == Kind::Word {
            let name = (self.take(), self.take()).1;
            value = self.add(Term::Filter(value, self.placed(name.text, name.at)));
            if self.eat("(") {
                self.arguments(")");
            }
            while self.eat(":") {
                self.chain();
            }
            value = self.postfixes(value);
        }
        if has_prefix { TermIx::UNKNOWN } else { value }
    }

    fn chain(&mut self) -> TermIx {
        let token = self.peek();
        let is_start = matches!(token.kind, Kind::Word | Kind::Number | Kind::String)
            || ["(", "[", "{", "#", "@"].iter().any(|it| token.is(it));
        if !is_start {
            return TermIx::UNKNOWN;
        }
        self.take();
        let start = match (token.kind, token.text) {
            (Kind::String, text) if text.len() <= MAX_TEXT_BYTES => {
                self.add(Term::Text(self.placed(text, token.at)))
            }
            (Kind::Word, "this") if self.eat(".") => {
                let name = self.take();
                self.add(Term::Name(self.placed(name.text, name.at)))
            }
            (Kind::Word, name) if !lists(CONSTANTS, name) => self.name(name, token.at),
            (Kind::Mark, "(") => self.arguments(")").first().map_or(TermIx::UNKNOWN, |it| it.1),
            (Kind::Mark, open @ ("[" | "{")) => {
                self.arguments(if open == "[" { "]" } else { "}" });
                TermIx::UNKNOWN
            }
            // Spring's `#dates` and `@prices` are not in the context.
            (Kind::Mark, _) => (self.take(), TermIx::UNKNOWN).1,
            _ => TermIx::UNKNOWN,
        };
        self.postfixes(start)
    }

    fn postfixes(&mut self, mut value: TermIx) -> TermIx {
        loop {
            if self.eat(".") || self.eat("?.") || self.eat("!.") {
                value = match self.peek().kind {
                    Kind::Word => {
                        let name = self.take();
                        self.member(value, name)
                    }
                    // Django writes an index as `items.0`.
                    Kind::Number => (self.take(), self.add(Term::Element(value))).1,
                    _ => value,
                };
            } else if self.eat("[") {
                if self.peek().kind == Kind::String && self.ahead(1).is("]") {
                    let name = (self.take(), self.take()).0;
                    value = self.member(value, name);
                } else if self.arguments("]").len() == 1 {
                    value = self.add(Term::Element(value));
                }
            } else if self.eat("(") {
                let arguments = self.arguments(")");
                if let Term::Name(name) | Term::Member(_, name) = self.term(value)
                    && let ("url_for", Some(&(_, route))) = (name.text.as_str(), arguments.first())
                {
                    self.route(route);
                }
                let called = self.macro_call(value, &arguments);
                value = called.unwrap_or_else(|| self.add(Term::Call(value)));
            } else if !self.eat("!") {
                return value;
            }
        }
    }
}
