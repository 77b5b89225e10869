//! Tests that a file's own text shows, whatever the file is called.

use kg_model::facts::{Expr, ExprIx, Literal, Usage};
use kg_model::{FileFacts, SymbolIx, SymbolKind};

use super::closure::is_closure;

/// What opens a test or a group of tests in JavaScript, and in PHP's Pest.
const OPENERS: &[&str] = &["describe", "suite", "it", "test"];

/// Marks the module and the closures of a file whose top-level code opens a test, as `it("adds", () => {})` does.
/// A file that imports one of `runners` may give the opener any name.
pub(crate) fn mark_suite(facts: &mut FileFacts, runners: &[&str]) {
    let mut calls =
        facts.references.iter().filter(|it| it.usage == Usage::Call && it.from == SymbolIx::MODULE);
    let is_runner = |it: &Expr| matches!(it, Expr::Module(name) if runners.contains(&&**name));
    let has_runner = facts.exprs.iter().any(is_runner);
    if calls.any(|call| opens_test(facts, call.expr, has_runner)) {
        facts[SymbolIx::MODULE].is_test = true;
        facts.symbols.iter_mut().for_each(|symbol| symbol.is_test |= is_closure(symbol));
    }
}

/// Marks the `test…` methods of the classes that extend a `TestCase`.
pub(crate) fn mark_test_methods(facts: &mut FileFacts) {
    for at in (1..facts.symbols.len()).map(SymbolIx::new) {
        facts[at].is_test |= is_test_method(facts, at);
    }
}

fn opens_test(facts: &FileFacts, call: ExprIx, has_runner: bool) -> bool {
    let Expr::Call { callee, arguments, .. } = &facts[call] else { return false };
    let ([title, body] | [title, _, body]) = arguments[..] else { return false };
    matches!(facts[*callee], Expr::Name { .. })
        && (has_runner || facts.spelled_name(*callee).is_some_and(|name| OPENERS.contains(&name)))
        && facts[title].literal() == Some(Literal::String)
        && matches!(facts[body], Expr::Function(_))
}

fn is_test_method(facts: &FileFacts, at: SymbolIx) -> bool {
    let symbol = &facts[at];
    let mut bases = symbol.parent.into_iter().flat_map(|class| &facts[class].bases);
    symbol.kind == SymbolKind::Method
        && symbol.name.starts_with("test")
        && bases.any(|base| facts.last_name(base.ty).is_some_and(|name| name.ends_with("TestCase")))
}
