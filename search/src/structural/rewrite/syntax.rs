//! What a rewrite needs to know of a syntax tree.

use std::ops::Range;

use kg_languages::HasSpec;
use kg_languages::rewriting::{Flaw, visit};
use kg_model::Language;
use tree_sitter::Node;

use super::site::trimmed;
use crate::structural::pattern::{Grammar, Tree};

/// Every grammar has one of these words in the names of its strings and comments.
const LITERAL_KINDS: [&str; 6] = ["string", "comment", "heredoc", "nowdoc", "regex", "sigil"];

/// These extend to the end of an expression. The grammars accept `a || () => b`, but compilers need
/// parentheses.
const LOOSE_KINDS: [&str; 3] = ["arrow_function", "lambda", "yield_expression"];
const OPERATOR_KINDS: [&str; 9] = [
    "binary_expression",
    "unary_expression",
    "binary_operator",
    "boolean_operator",
    "comparison_operator",
    "not_operator",
    "await_expression",
    "call_expression",
    "member_expression",
];

pub(super) fn flaws(language: Language, root: Node, text: &str) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    visit(root, |node| {
        let is_innermost = || node.children(&mut node.walk()).all(|it| !it.has_error());
        if node.is_error() || node.has_error() && is_innermost() {
            let kind = if node.is_error() { "unexpected" } else { "missing" };
            flaws.push(Flaw { kind, range: node.byte_range() });
        }
        node.has_error()
    });
    flaws.extend((language.spec().rewriting.flaws)(root, text));
    flaws
}

/// Whether `new` parses in the first context in which `old` does, such as inside a function.
/// Returns `None` if `old` parses in none.
pub(super) fn parses_like(language: Language, old: &str, new: &str) -> Option<bool> {
    let parses = |code: &str, (before, after): &(&str, &str)| {
        let tree = Tree::try_new(&[before, code, after].concat(), Grammar(language));
        tree.is_ok_and(|tree| !tree.root().get_inner_node().has_error())
    };
    let place = kg_languages::places_for_code(language).iter().find(|place| parses(old, place))?;
    Some(new.is_empty() || parses(new, place))
}

/// Whether a node lies partly inside `range`, as `b * 2` does with `a + b` in `a + b * 2`.
pub(super) fn is_split(root: Node, text: &str, range: Range<usize>, checks_end: bool) -> bool {
    let range = trimmed(text, range);
    let around = root.descendant_for_byte_range(range.start, range.end);
    let Some(around) = around.filter(|_| !range.is_empty()) else { return false };
    let is_operand = || around.parent().is_some_and(|it| OPERATOR_KINDS.contains(&it.kind()));
    if around.byte_range() == range && LOOSE_KINDS.contains(&around.kind()) && is_operand() {
        return true;
    }
    let child_at = |at: usize| {
        let leaf = around.descendant_for_byte_range(at, at + 1).filter(|it| *it != around)?;
        Some(trimmed(text, around.child_with_descendant(leaf)?.byte_range()))
    };
    let runs_on = |child: Range<usize>| {
        let excess = trimmed(text, range.end..child.end.max(range.end));
        let next = around.descendant_for_byte_range(excess.start, excess.start + 1);
        !matches!(&text[excess], "" | ";")
            && !next.is_some_and(|it| is_comment(it) && it.start_byte() >= range.end)
    };
    child_at(range.start).is_some_and(|child| child.start < range.start)
        || checks_end && child_at(range.end - 1).is_some_and(runs_on)
}

/// The nodes that start at `at`, innermost first.
pub(super) fn starting_at<'t>(root: Node<'t>, at: usize) -> impl Iterator<Item = Node<'t>> {
    let innermost = root.descendant_for_byte_range(at, at + 1);
    std::iter::successors(innermost, Node::parent).take_while(move |it| it.start_byte() == at)
}

/// Whether a block follows this call as its last argument, as in Ruby, Kotlin and Swift.
pub(super) fn has_trailing_block(node: Node, tail: &[Node], text: &str) -> bool {
    let is_block = |it: Node| {
        it.parent().is_some_and(|parent| parent.kind().starts_with("call"))
            && (it.kind() == "do_block" || text[it.byte_range()].starts_with('{'))
    };
    tail.first().copied().or_else(|| node.next_sibling()).is_some_and(is_block)
}

/// Whether `node` is the whole body of a branch or a loop, as in `if (a) f();`. Deleting it would
/// make the next statement the body.
pub(super) fn is_sole_body(node: Node) -> bool {
    node.parent().is_some_and(|parent| {
        let fields = ["consequence", "alternative", "body"];
        parent.kind() == "else_clause"
            || fields.iter().any(|it| parent.child_by_field_name(it) == Some(node))
    })
}

/// Whether these are statements whose indentation says which block they are in.
pub(super) fn is_indented_block(language: Language, nodes: &[Node]) -> bool {
    let is_block = |node: Node| matches!(node.kind(), "block" | "indented_block" | "module");
    language.spec().rewriting.has_indented_blocks
        && nodes.first().is_some_and(|&it| is_block(it) || it.parent().is_some_and(is_block))
}

/// Whether `node` is a branch that follows the first, such as an `else` with its body.
pub(super) fn is_later_branch(node: Node) -> bool {
    let starts = ["else", "elif", "elsif", "except", "finally"];
    node.is_named() && starts.iter().any(|start| node.kind().starts_with(start))
}

pub(super) fn is_comment(node: Node) -> bool {
    node.kind().contains("comment")
}

/// The outermost strings and comments, in order.
pub(super) fn literals(top: Node) -> Vec<Range<usize>> {
    let mut literals = Vec::new();
    visit(top, |node| {
        let is_literal = node.kind() != "concatenated_string"
            && LITERAL_KINDS.iter().any(|it| node.kind().contains(it));
        literals.extend(is_literal.then(|| node.byte_range()));
        !is_literal
    });
    literals
}

/// Like [`literals`], for a fragment of code that may not parse.
pub(super) fn literals_of_snippet(code: &str, language: Language) -> Vec<Range<usize>> {
    let readings = kg_languages::places_for_code(language).iter().filter_map(|(before, after)| {
        let tree = Tree::try_new(&[before, code, after].concat(), Grammar(language)).ok()?;
        let root = tree.root().get_inner_node();
        let own = |at: usize| at.saturating_sub(before.len());
        let literals = literals(root).into_iter().map(|it| own(it.start)..own(it.end));
        Some((root.has_error(), literals.collect()))
    });
    readings.min_by_key(|(has_error, _)| *has_error).map(|(_, it)| it).unwrap_or_default()
}
