//! Code that the grammars accept in a place where a compiler refuses it, or reads it another way.

use kg_model::{Family, Language};
use tree_sitter::Node;

use super::syntax;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
/// These mean something only as an item of one of `LISTS`.
const ITEMS: [&str; 4] = ["keyword_argument", "list_splat", "dictionary_splat", "spread_element"];
const LISTS: [&str; 9] = [
    "argument_list",
    "arguments",
    "array",
    "dictionary",
    "expression_list",
    "list",
    "object",
    "set",
    "tuple",
];
/// Where Python's `:=` needs no parentheses.
const NAMING_PLACES: [&str; 9] = [
    "argument_list",
    "elif_clause",
    "if_statement",
    "list",
    "parenthesized_expression",
    "set",
    "subscript",
    "tuple",
    "while_statement",
];
/// At the start of a statement, JavaScript takes these for a block or a declaration.
const LIKE_STATEMENTS: [&str; 4] = ["object", "function_expression", "generator_function", "class"];

/// A piece of code before and after a rewrite.
pub(super) struct Moved<'t> {
    pub language: Language,
    pub old: Node<'t>,
    /// The smallest node around its new text.
    pub new: Node<'t>,
    /// Whether `new` is just that text.
    pub is_exact: bool,
    /// Whether its text was copied, and so must still be the same kind of code.
    pub is_captured: bool,
}

impl Moved<'_> {
    /// Whether it needs parentheses that it did not need before.
    pub fn clashes(&self) -> bool {
        let Self { language, old, new, is_exact, is_captured } = *self;
        let changes_kind = is_captured
            && language.family() == Family::Script
            && LIKE_STATEMENTS.contains(&old.kind())
            && (new.kind() == "statement_block" || new.kind().ends_with("declaration"));
        let joins_chain = !is_exact && new.kind() == "comparison_operator";
        changes_kind || joins_chain || is_exact && clashes(language, new) && !clashes(language, old)
    }

    /// Whether it is an argument that now stands outside any list. Parentheses do not mend that.
    pub fn is_stranded(&self) -> bool {
        let is_listed = self.new.parent().is_some_and(|it| LISTS.contains(&it.kind()));
        let is_parameter = self.new.parent().is_some_and(|it| it.kind().ends_with("parameters"));
        self.is_captured && ITEMS.contains(&self.old.kind()) && !is_listed && !is_parameter
    }
}

/// Whether a statement of JavaScript starts at `at`. Without a `;` before it, `(` or `[` starts none.
pub(super) fn starts_statement(root: Node, at: usize) -> bool {
    let ends = ["statement", "declaration", "statement_block", "comment"];
    syntax::starting_at(root, at).any(|it| ends.iter().any(|end| it.kind().ends_with(end)))
}

fn clashes(language: Language, node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    let is_first = parent.start_byte() == node.start_byte();
    let (own, outer) = (operator(node), operator(parent));
    match language.family() {
        Family::Script => {
            let is_logic = |it| matches!(it, "||" | "&&");
            let mut around = std::iter::successors(Some(parent), Node::parent);
            let is_leading = around.find(|it| {
                it.start_byte() < node.start_byte() || it.kind() == "expression_statement"
            });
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
        Family::Rust => {
            COMPARISONS.contains(&own) && COMPARISONS.contains(&outer)
                || is_first && node.kind() == "type_cast_expression" && matches!(outer, "<" | "<<")
        }
        Family::Python => match node.kind() {
            "named_expression" => !NAMING_PLACES.contains(&parent.kind()),
            "lambda" => parent.kind() == "interpolation",
            _ => false,
        },
        _ => false,
    }
}

/// Empty for anything but a binary operation.
fn operator<'t>(node: Node<'t>) -> &'t str {
    let operator = node.child_by_field_name("operator");
    operator.filter(|_| node.kind() == "binary_expression").map_or("", |it| it.kind())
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
