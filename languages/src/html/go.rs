//! The actions of Go's templates. The dot and `$` are variables like any other.

use std::ops::Range;

use kg_model::facts::template::{Include, Term, TermIx};

use super::tokens::{Kind, Token};
use super::walk::Walk;

const MAX_DEPTH: u32 = 40;
/// Every block is closed by `{{ end }}`.
const BLOCK: &str = "end";
/// The part of a `range` or a `with` before its `else`, in which the dot has moved.
const BRANCH: &str = "else";

impl Walk<'_> {
    pub fn go(&mut self, tags: &[Range<usize>]) {
        self.enter_definition("");
        for tag in tags {
            self.start(tag.start + 2..tag.end - 2);
            self.eat("-");
            if !self.peek().is("/") {
                self.action();
            }
        }
    }

    fn action(&mut self) {
        if self.eat("end") {
            return self.close(BLOCK);
        }
        let is_continued = self.eat("else");
        if is_continued {
            self.close(BRANCH);
            self.open(BRANCH);
        }
        let keywords = ["if", "range", "with", "define", "block", "template"];
        let keyword = keywords.into_iter().find(|it| self.eat(it)).unwrap_or_default();
        let name = matches!(keyword, "define" | "block" | "template").then(|| self.take());
        let variable = self.declared_variables();
        let mut value = self.pipeline();
        if let Some(name) = name.filter(|_| keyword != "define") {
            let (file, fragment) = (self.placed("", name.at), name.text.into());
            let (arguments, variables) = (vec![value], Vec::new());
            let include = Include { file, fragment, arguments, variables, shares_context: false };
            self.add(Term::Include(include.into()));
        }
        if !is_continued && !matches!(keyword, "" | "template") {
            self.open(BLOCK);
            self.open(BRANCH);
        }
        if keyword == "range" {
            value = self.add(Term::Element(value));
        }
        if let [keys @ .., last] = &variable[..] {
            keys.iter().for_each(|key| self.bind(key, TermIx::UNKNOWN));
            self.bind(last, value);
        }
        match (keyword, name) {
            ("range" | "with", _) => self.bind(".", value),
            ("define" | "block", Some(name)) => {
                self.add(Term::Define(name.text.into()));
                self.enter_definition(name.text);
            }
            _ => {}
        }
    }

    fn enter_definition(&mut self, name: &str) {
        let data = self.add(Term::Parameter { fragment: name.into(), place: 0 });
        self.bind(".", data);
        self.bind("$", data);
    }

    /// The names in `$index, $item :=`.
    fn declared_variables(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        while self.peek().text.starts_with('$')
            && [",", ":=", "="].iter().any(|it| self.ahead(1).is(it))
        {
            names.push((self.take(), self.take()).0.text.to_owned());
        }
        names
    }

    fn pipeline(&mut self) -> TermIx {
        let mut value = None;
        self.depth += 1;
        while self.depth < MAX_DEPTH && !self.is_at_end() && !self.eat(")") {
            if self.eat("|") {
                value = None;
            } else if !self.eat("-") {
                // A command has the value of its first word, and the others are its arguments.
                let operand = self.go_operand();
                value = value.or(Some(operand));
            }
        }
        self.depth -= 1;
        value.unwrap_or(TermIx::UNKNOWN)
    }

    fn go_operand(&mut self) -> TermIx {
        let first = self.take();
        let mut value = match first.kind {
            Kind::Mark if first.is("(") => self.pipeline(),
            Kind::Mark if first.is(".") => {
                let dot = self.variable(".").unwrap_or(TermIx::UNKNOWN);
                let name = self.peek();
                if name.kind != Kind::Word || name.at != first.end() {
                    return dot;
                }
                self.take();
                self.member(dot, name)
            }
            Kind::Word if first.text.starts_with('$') => {
                self.variable(first.text).unwrap_or(TermIx::UNKNOWN)
            }
            Kind::Word => {
                let name = self.placed(first.text, first.at);
                self.add(Term::Tag(name))
            }
            _ => return TermIx::UNKNOWN,
        };
        // `.A.B` is a chain, while `.A .B` is a call with an argument.
        while self.peek().is(".") && self.is_attached(self.peek()) {
            let name = (self.take(), self.take()).1;
            value = self.member(value, name);
        }
        value
    }

    fn is_attached(&self, token: Token<'_>) -> bool {
        !self.source[..token.at].ends_with(char::is_whitespace)
    }
}
