//! Code that the grammar accepts in a place where a compiler refuses it, or reads it another way.

use tree_sitter::Node;

use crate::rewriting::operator;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

pub(super) fn clashes(node: Node, parent: Node) -> bool {
    let is_first = parent.start_byte() == node.start_byte();
    let (own, outer) = (operator(node), operator(parent));
    COMPARISONS.contains(&own) && COMPARISONS.contains(&outer)
        || is_first && node.kind() == "type_cast_expression" && matches!(outer, "<" | "<<")
}
