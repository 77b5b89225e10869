//! JavaScript and TypeScript: tests and suites that are closures. Each gets a symbol, such as
//! `<describe Cart>.<it adds>`. Hooks get none, so their code belongs to the suite.

use kg_model::facts::ExprIx;

use super::Script;
use super::function::{is_function, parameter_name};
use crate::conventions::lists;
use crate::extract::closure::TestClosure;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

const CASES: &str = "it test specify fit xit xtest";
const SUITES: &str = "describe context suite fdescribe xdescribe";
/// What may follow one of those, as in `it.only.each(rows)`. A hook or `test.step` is not among them.
const MODIFIERS: &str = "only skip todo each for concurrent sequential failing fails fail fixme \
    skipIf runIf serial parallel shuffle";
const MAX_MODIFIERS: usize = 6;

impl Extractor<'_, Script> {
    /// Declares `closure` if it is the body of a test or a suite.
    pub(super) fn test_body(&mut self, closure: Node<'_>, expected: ExprIx) -> Option<ExprIx> {
        let call = closure.parent().filter(|it| it.is("arguments"))?.parent()?;
        let opener = opener(call.field("function")?, call)?;
        let title = call.items("arguments").next().filter(|&it| !is_function(it))?;
        // `describe(Cart.name, …)` is common. Another call without a string is more likely no test.
        if !matches!(title.kind(), "string" | "template_string") && opener != "describe" {
            return None;
        }
        let keyword = closure.all_children().find(|it| matches!(it.text(), "=>" | "function"))?;
        let is_case = lists(CASES, opener);
        let test = TestClosure { opener, title: Some(title), call, keyword, is_case };
        Some(self.test_closure(test, closure.field("body"), |this| {
            this.anonymous_function(closure, expected)
        }))
    }
}

/// The word that says what `call` declares: `it` for `it.only`, and `describe` for `test.describe.serial`.
fn opener<'t>(mut callee: Node<'t>, call: Node<'t>) -> Option<&'t str> {
    for _ in 0..MAX_MODIFIERS {
        let (object, property) = (callee.field("object"), callee.field_text("property"));
        callee = match callee.kind() {
            "identifier" => {
                return Some(callee.text()).filter(|it| lists(CASES, it) || lists(SUITES, it));
            }
            "call_expression" => {
                callee.field("function").filter(|it| it.is("member_expression"))?
            }
            "member_expression" if lists(MODIFIERS, property) => object?,
            "member_expression" => {
                let object = object?.text();
                let is_opener = match property {
                    "describe" | "suite" | "it" => object == "test",
                    "test" => is_context_of_test(object, call),
                    _ => false,
                };
                return is_opener.then_some(property);
            }
            _ => return None,
        };
    }
    None
}

/// Whether `name` is the `t` of `test("a", (t) => { t.test(…) })`. In `schema.test("even", …)` it is not.
fn is_context_of_test(name: &str, call: Node<'_>) -> bool {
    const MAX_LEVELS: usize = 24;
    let around = std::iter::successors(call.parent(), |it| it.parent()).take(MAX_LEVELS);
    around.filter(|&it| is_function(it)).any(|closure| {
        let first = closure.field("parameter").or(closure.items("parameters").next());
        let callee = closure.parent().and_then(Node::parent).and_then(|it| it.field("function"));
        first.is_some_and(|it| parameter_name(it.field("pattern").unwrap_or(it)) == name)
            && callee.is_some_and(|it| it.text().split('.').take(2).any(|word| lists(CASES, word)))
    })
}
