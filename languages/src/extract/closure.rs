//! Closures that get a symbol of their own. Its name is in angle brackets, so no code can spell it.

use kg_model::facts::{Expr, ExprIx};
use kg_model::{Flag, ReferenceKind, Symbol, SymbolIx, SymbolKind};

use super::declaration::Declaration;
use super::extractor::{Extractor, Walk};
use super::tree::Node;

const MAX_NAME_CHARACTERS: usize = 80;
/// Each test repeats the names of its suites, so suites that nest deeper than this get no symbol.
const MAX_QUALIFIER_BYTES: usize = 1024;

/// The body of a test or of a suite, as in `it("adds", () => {})`.
#[derive(Clone, Copy)]
pub(crate) struct TestClosure<'t> {
    pub opener: &'t str,
    pub title: Option<Node<'t>>,
    pub call: Node<'t>,
    /// A token of the closure at which no compiler declares anything. The symbol stands there.
    pub keyword: Node<'t>,
    /// One test, and not a suite.
    pub is_case: bool,
}

/// Ruby's `<=>` is no closure.
pub(super) fn is_closure(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Function
        && symbol.name.strip_prefix('<').is_some_and(|it| it.starts_with(char::is_alphabetic))
}

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// Runs `walk`, which gives the closure, inside a function called `<name>`. The code around it
    /// refers to that function.
    pub fn named_closure(
        &mut self,
        name: &str,
        node: Node<'_>,
        walk: impl FnOnce(&mut Self) -> ExprIx,
    ) -> ExprIx {
        let Some(declaration) = Declaration::named(node, node) else { return walk(self) };
        let symbol = self.declare_closure(name, declaration);
        let itself = self.add(Expr::Symbol(symbol));
        self.refer(itself, ReferenceKind::Value, node);
        self.closure_body(symbol, walk)
    }

    /// Runs `walk`, which gives the closure, inside a function such as `<it adds>`. Nothing refers to
    /// that function, since a suite does not depend on its tests.
    pub fn test_closure(
        &mut self,
        test: TestClosure<'_>,
        body: Option<Node<'_>>,
        walk: impl FnOnce(&mut Self) -> ExprIx,
    ) -> ExprIx {
        let declaration = Declaration::named(test.keyword, test.call)
            .filter(|_| self.here.qualifier.len() <= MAX_QUALIFIER_BYTES);
        let Some(declaration) = declaration else { return walk(self) };
        // A test without a title is named by its code, which keeps its id apart from its neighbours'.
        let title = test.title.or(body).map_or("", Node::text);
        // In a target, these characters would end a part of the name.
        let words = title.split(|it: char| it.is_whitespace() || ".:()<>~".contains(it));
        let words = words.map(|it| it.trim_matches(['\'', '"', '`'])).filter(|it| !it.is_empty());
        let words =
            Vec::from_iter([test.opener].into_iter().chain(words).take(MAX_NAME_CHARACTERS));
        let symbol = self.declare_closure(&words.join(" "), declaration.up_to(body));
        self.facts[symbol].flags.add_if(Flag::TestCase, test.is_case);
        self.facts[symbol].flags.add_if(Flag::TestSuite, !test.is_case);
        self.closure_body(symbol, walk)
    }

    fn declare_closure(&mut self, name: &str, declaration: Declaration<'_>) -> SymbolIx {
        let plain = name.chars().filter(|it| !it.is_control() && !"\"`#".contains(*it));
        let name = format!("<{}>", String::from_iter(plain.take(MAX_NAME_CHARACTERS)).trim());
        self.declare_unbound(SymbolKind::Function, Declaration { name: &name, ..declaration })
    }

    fn closure_body(&mut self, symbol: SymbolIx, walk: impl FnOnce(&mut Self) -> ExprIx) -> ExprIx {
        let closure = self.inside(symbol, walk);
        if let Expr::Function(callable) = self.facts[closure] {
            self.facts[symbol].callables.push(callable);
        }
        closure
    }
}
