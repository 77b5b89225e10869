//! The statements of Django's and Jinja's templates.

use std::ops::Range;

use kg_model::facts::template::{Include, Placed, Term, TermIx};

use super::expression::Argument;
use super::tokens::{Kind, Token};
use super::walk::Walk;

impl<'s> Walk<'s> {
    pub fn jinja(&mut self, tags: &[Range<usize>]) {
        // The tag that ends a part in which nothing runs.
        let mut awaited = None;
        for tag in tags {
            let inside = tag.start + 2..tag.end - 2;
            match &self.source[tag.start..inside.start] {
                "{{" if awaited.is_none() => _ = self.code(inside),
                "{%" => {
                    self.start(inside);
                    _ = self.eat("-") || self.eat("+");
                    let name = self.take();
                    match (awaited, name.text) {
                        (None, "comment" | "verbatim" | "raw") => awaited = Some(name.text),
                        (None, _) => self.statement(name),
                        _ if name.text.strip_prefix("end") == awaited => awaited = None,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }

    /// The call of a macro is an include of it. `callee` is `row` or `forms.row`.
    pub fn macro_call(&mut self, callee: TermIx, arguments: &[Argument<'_>]) -> Option<TermIx> {
        let (import, fragment) = match self.term(callee) {
            Term::Member(object, name) => (self.term(*object), Some(&name.text)),
            term => (term, None),
        };
        let Term::Include(import) = import else { return None };
        let mut call = import.clone();
        call.fragment = fragment.cloned().unwrap_or(call.fragment);
        call.arguments = arguments.iter().filter(|it| it.0.is_empty()).map(|it| it.1).collect();
        self.add(Term::Include(call));
        Some(TermIx::UNKNOWN)
    }

    /// Records a link to the route that this string names.
    pub fn route(&mut self, name: TermIx) {
        if let Term::Text(name) = self.term(name) {
            self.add(Term::Route(name.clone()));
        }
    }

    fn statement(&mut self, name: Token<'s>) {
        match name.text {
            "for" => self.for_loop(),
            "with" | "blocktrans" | "blocktranslate" => {
                self.open(name.text);
                self.rest().into_iter().for_each(|(name, value)| self.bind(name, value));
            }
            "set" => {
                let (names, is_given) = (self.targets(), self.eat("="));
                let value = self.expression();
                self.bind_targets(&names, if is_given { value } else { TermIx::UNKNOWN });
                self.rest();
            }
            "extends" | "include" => self.jinja_include(),
            "import" | "from" => self.import(),
            "macro" => {
                let name = self.take();
                let own = self.imported(self.placed("", name.at), name.text);
                self.bind(name.text, own);
                self.open("macro");
                self.bind_parameters(name.text);
            }
            "if" | "elif" | "do" | "call" => _ = self.rest(),
            "load" => {
                while !self.is_at_end() {
                    let library = self.take();
                    self.add(Term::Load(library.text.into()));
                }
            }
            "block" | "else" | "empty" => {}
            _ if let Some(block) = name.text.strip_prefix("end") => self.close(block),
            _ => {
                let first_argument = if self.peek().is("as") || self.ahead(1).is("=") {
                    TermIx::UNKNOWN
                } else {
                    self.expression()
                };
                if name.is("url") {
                    self.route(first_argument);
                }
                let name = self.placed(name.text, name.at);
                let mut value = self.add(Term::Tag(name));
                while !self.is_at_end() {
                    if self.eat("as") {
                        let name = self.take();
                        self.bind(name.text, std::mem::replace(&mut value, TermIx::UNKNOWN));
                    } else {
                        self.argument();
                    }
                }
            }
        }
    }

    fn for_loop(&mut self) {
        let names = self.targets();
        self.eat("in");
        let list = self.operand();
        let item = self.add(Term::Element(list));
        self.open("for");
        self.bind_targets(&names, item);
        // The condition in `for book in books if book.is_new` sees the variable.
        _ = self.eat("if") || self.eat("or") || self.eat("reversed");
        self.rest();
    }

    /// The names in `key, value` or `(key, value)`.
    fn targets(&mut self) -> Vec<&'s str> {
        let mut names = Vec::new();
        loop {
            self.eat("(");
            names.push(self.take().text);
            self.eat(")");
            if !self.eat(",") {
                return names;
            }
        }
    }

    fn bind_targets(&mut self, names: &[&str], value: TermIx) {
        let value = if names.len() == 1 { value } else { TermIx::UNKNOWN };
        names.iter().for_each(|name| self.bind(name, value));
    }

    /// Reads the rest of a tag, and gives the names that it sets by `a=b` or by `b as a`.
    fn rest(&mut self) -> Vec<Argument<'s>> {
        let mut named = Vec::new();
        while !self.is_at_end() {
            if self.eat("with") || self.eat("and") || self.eat(",") {
                continue;
            }
            if self.eat("only") {
                named.push(("only", TermIx::UNKNOWN));
                continue;
            }
            let (keyword, value) = self.argument();
            let name = if self.eat("as") { self.take().text } else { keyword };
            named.extend((!name.is_empty()).then_some((name, value)));
        }
        named
    }

    fn jinja_include(&mut self) {
        let file = self.expression();
        let named = self.rest();
        let Term::Text(file) = self.term(file) else { return };
        let mut include = self.include(file.clone(), "");
        if named.iter().any(|it| it.0 == "only") {
            (include.variables, include.shares_context) = (Vec::new(), false);
        }
        include.variables.extend(named.into_iter().map(|(name, value)| (name.into(), value)));
        self.add(Term::Include(include.into()));
    }

    /// `import "forms.html" as forms`, or `from "forms.html" import row as line, cell`.
    fn import(&mut self) {
        let file = self.take();
        if file.kind != Kind::String {
            return;
        }
        let file = self.placed(file.text, file.at);
        if self.eat("as") {
            let (name, all) = (self.take(), self.imported(file, ""));
            return self.bind(name.text, all);
        }
        while self.eat("import") || self.eat(",") {
            let fragment = self.take();
            let name = if self.eat("as") { self.take() } else { fragment };
            let one = self.imported(file.clone(), fragment.text);
            self.bind(name.text, one);
        }
    }

    fn imported(&mut self, file: Placed, fragment: &str) -> TermIx {
        let (fragment, arguments, variables) = (fragment.into(), Vec::new(), Vec::new());
        let import = Include { file, fragment, arguments, variables, shares_context: false };
        self.add(Term::Include(import.into()))
    }
}
