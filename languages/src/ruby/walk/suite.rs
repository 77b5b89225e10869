//! Ruby: tests and groups that are blocks. Each gets a symbol, such as `<describe Cart>.<it adds>`.
//! `before` and `let` get none, so their code belongs to the group.

use crate::conventions::lists;
use crate::extract::closure::TestClosure;
use crate::extract::tree::Node;

const CASES: &str = "it specify example scenario test fit xit";
const GROUPS: &str = "describe context feature fdescribe xdescribe fcontext xcontext \
    shared_examples shared_examples_for shared_context";

/// `call` takes `block`.
pub(super) fn test_closure<'t>(call: Node<'t>, block: Node<'t>) -> Option<TestClosure<'t>> {
    let opener = call.field_text("method");
    let title = call.items("arguments").next();
    let is_case = lists(CASES, opener);
    let is_opener = match call.field("receiver") {
        Some(receiver) => {
            receiver.text().trim_start_matches("::") == "RSpec" && lists(GROUPS, opener)
        }
        // `it { is_expected.to be_empty }` has no title.
        None if is_case => title.map_or(lists("it specify", opener), |it| it.is("string")),
        None => lists(GROUPS, opener) && title.is_some(),
    };
    is_opener.then_some(TestClosure { opener, title, call, keyword: block, is_case })
}
