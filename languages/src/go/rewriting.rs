//! Code that the grammar accepts in a place where a compiler refuses it, or reads it another way.

use tree_sitter::Node;

use crate::rewriting::{Flaw, visit};

/// The grammar accepts `f(list..., item)`.
pub(super) fn flaws(root: Node, _text: &str) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    visit(root, |node| {
        let later = || std::iter::successors(node.next_named_sibling(), Node::next_named_sibling);
        if node.kind() == "variadic_argument" && later().any(|it| !it.is_extra()) {
            flaws.push(Flaw { kind: "argument after a variadic one", range: node.byte_range() });
        }
        true
    });
    flaws
}
