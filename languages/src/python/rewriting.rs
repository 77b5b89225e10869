//! The syntax errors that Python reports and its tree-sitter grammar accepts.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::rewriting::{Flaw, indent_before, indent_of_line, visit};

const CLAUSES: [&str; 4] = ["elif_clause", "else_clause", "except_clause", "finally_clause"];

pub(super) fn flaws(root: Node, text: &str) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    let mut note = |kind, node: Node| flaws.push(Flaw { kind, range: node.byte_range() });
    let (mut may_start_line, mut brackets, mut last_end) = (HashSet::new(), 0_usize, 0);
    visit(root, |node| {
        let children = || {
            let mut children: Vec<_> = node.named_children(&mut node.walk()).collect();
            children.retain(|it| !it.is_extra());
            children
        };
        let lines = match node.kind() {
            "module" | "block" | "decorated_definition" => children(),
            "if_statement" | "for_statement" | "while_statement" | "try_statement" => {
                let clauses = children().into_iter().filter(|it| CLAUSES.contains(&it.kind()));
                [node].into_iter().chain(clauses).collect()
            }
            _ => Vec::new(),
        };
        let expected = match node.kind() {
            "module" => Some(""),
            _ => lines.first().and_then(|it| indent_before(text, it.start_byte())),
        };
        for line in &lines {
            may_start_line.insert(line.start_byte());
            if indent_before(text, line.start_byte()).is_some_and(|it| Some(it) != expected) {
                note("indentation", first_token(*line));
            }
        }
        match node.kind() {
            "block" if lines.is_empty() => note("empty block", node),
            "block"
                if node.parent().zip(expected).is_some_and(|(parent, own)| {
                    let outer = indent_of_line(text, parent.start_byte());
                    own == outer || !own.starts_with(outer)
                }) =>
            {
                note("indentation", first_token(node));
            }
            "argument_list" => {
                let is_keyword =
                    |it: &Node| matches!(it.kind(), "keyword_argument" | "dictionary_splat");
                let later = children().into_iter().skip_while(|it| !is_keyword(it));
                for argument in later.filter(|it| !is_keyword(it) && it.kind() != "list_splat") {
                    note("positional argument after a keyword", argument);
                }
            }
            _ => {}
        }
        let is_token = node.child_count() == 0 || node.kind() == "string";
        if is_token && !node.is_extra() && !node.byte_range().is_empty() {
            let gap = &text[last_end..node.start_byte()];
            let breaks_line = gap.matches('\n').count() > gap.matches("\\\n").count();
            if breaks_line && brackets == 0 && !may_start_line.contains(&node.start_byte()) {
                note("line break", node);
            }
            match node.kind() {
                "(" | "[" | "{" => brackets += 1,
                ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            last_end = node.end_byte();
        }
        !is_token
    });
    flaws
}

fn first_token(node: Node) -> Node {
    std::iter::successors(Some(node), |it| it.child(0)).last().unwrap_or(node)
}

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

pub(super) fn clashes(node: Node, parent: Node) -> bool {
    match node.kind() {
        "named_expression" => !NAMING_PLACES.contains(&parent.kind()),
        "lambda" => parent.kind() == "interpolation",
        _ => false,
    }
}
