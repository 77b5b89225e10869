//! What a structural search or rewrite must know of a language beyond its grammar.

use std::ops::Range;

use tree_sitter::Node;

pub struct Rewriting {
    /// The text before and after each place where a piece of code can stand, the likeliest first.
    /// Without any, the language cannot be searched by structure.
    pub(crate) places: &'static [(&'static str, &'static str)],
    /// The syntax errors below a root that its compiler reports and its grammar accepts.
    pub flaws: fn(Node, &str) -> Vec<Flaw>,
    /// Whether a node needs parentheses inside its parent, although the grammar accepts it without.
    pub clashes: fn(Node, Node) -> bool,
    /// The kinds of expression that are read as a block or a declaration at the start of a statement.
    pub statement_lookalikes: &'static [&'static str],
    /// Whether a line that starts with `(` or `[` continues the statement before it.
    pub joins_lines: bool,
    pub has_indented_blocks: bool,
}

impl Rewriting {
    /// For a language whose grammar says all that kg knows.
    pub(crate) const fn by_grammar(places: &'static [(&'static str, &'static str)]) -> Self {
        Self {
            places,
            flaws: |_, _| Vec::new(),
            clashes: |_, _| false,
            statement_lookalikes: &[],
            joins_lines: false,
            has_indented_blocks: false,
        }
    }
}

/// A syntax error.
pub struct Flaw {
    pub kind: &'static str,
    pub range: Range<usize>,
}

/// Visits `top` and, in order, the children of each node for which `enter` is true.
pub fn visit<'t>(top: Node<'t>, mut enter: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = top.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// The white space that starts the line of `at`.
pub fn indent_of_line(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind('\n').map_or(0, |it| it + 1)..at];
    &line[..line.len() - line.trim_start().len()]
}

/// The white space before `at`, if nothing else precedes it on its line.
pub fn indent_before(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t', '\x0c']);
    (before.is_empty() || before.ends_with('\n')).then(|| &text[before.len()..at])
}

/// Empty for anything but a binary operation.
pub(crate) fn operator<'t>(node: Node<'t>) -> &'t str {
    let operator = node.child_by_field_name("operator");
    operator.filter(|_| node.kind() == "binary_expression").map_or("", |it| it.kind())
}
