//! Code that the grammars accept in a place where a compiler refuses it, or reads it another way.

use kg_languages::HasSpec;
use kg_model::Language;
use tree_sitter::Node;

use super::syntax;

/// Nodes such as `*args` and `key=value` are valid only directly inside one of `LISTS`.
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
            && language.spec().rewriting.statement_lookalikes.contains(&old.kind())
            && (new.kind() == "statement_block" || new.kind().ends_with("declaration"));
        let joins_chain = !is_exact && new.kind() == "comparison_operator";
        changes_kind || joins_chain || is_exact && clashes(language, new) && !clashes(language, old)
    }

    /// Whether it is an argument such as `*args` that now stands outside any list. Parentheses
    /// cannot fix that.
    pub fn is_stranded(&self) -> bool {
        let is_listed = self.new.parent().is_some_and(|it| LISTS.contains(&it.kind()));
        let is_parameter = self.new.parent().is_some_and(|it| it.kind().ends_with("parameters"));
        self.is_captured && ITEMS.contains(&self.old.kind()) && !is_listed && !is_parameter
    }
}

/// Whether a statement starts at `at`. A `(` or `[` continues the previous line unless a `;`
/// precedes it.
pub(super) fn starts_statement(root: Node, at: usize) -> bool {
    let ends = ["statement", "declaration", "statement_block", "comment"];
    syntax::starting_at(root, at).any(|it| ends.iter().any(|end| it.kind().ends_with(end)))
}

fn clashes(language: Language, node: Node) -> bool {
    node.parent().is_some_and(|parent| (language.spec().rewriting.clashes)(node, parent))
}
