//! Code that the grammar accepts in a place where a compiler refuses it, or reads it another way.

use tree_sitter::Node;

use crate::rewriting::operator;

/// At the start of a statement, JavaScript takes these for a block or a declaration.
pub(super) const LIKE_STATEMENTS: [&str; 4] =
    ["object", "function_expression", "generator_function", "class"];

pub(super) fn clashes(node: Node, parent: Node) -> bool {
    let is_first = parent.start_byte() == node.start_byte();
    let (own, outer) = (operator(node), operator(parent));
    let is_logic = |it| matches!(it, "||" | "&&");
    let mut around = std::iter::successors(Some(parent), Node::parent);
    let is_leading = around
        .find(|it| it.start_byte() < node.start_byte() || it.kind() == "expression_statement");
    let is_leading = is_leading.is_some_and(|it| {
        let body = it.child_by_field_name("body").filter(|_| it.kind() == "arrow_function");
        it.kind() == "expression_statement" && it.start_byte() == node.start_byte()
            || node.kind() == "object"
                && body.is_some_and(|it| it.start_byte() == node.start_byte())
    });
    (own == "??" && is_logic(outer) || outer == "??" && is_logic(own))
        || is_first
            && outer == "**"
            && matches!(node.kind(), "unary_expression" | "await_expression")
        || is_first && is_link(parent) && is_optional_chain(node)
        || is_leading && LIKE_STATEMENTS.contains(&node.kind())
}

fn is_link(node: Node) -> bool {
    matches!(node.kind(), "member_expression" | "subscript_expression" | "call_expression")
}

/// `?.` skips the whole rest of its chain.
fn is_optional_chain(node: Node) -> bool {
    let mut links =
        std::iter::successors(Some(node), |it| it.child(0)).take_while(|it| is_link(*it));
    links.any(|link| link.child(1).is_some_and(|it| matches!(it.kind(), "optional_chain" | "?.")))
}
