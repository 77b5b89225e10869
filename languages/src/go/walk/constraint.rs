//! Build constraints.

use crate::extract::tree::Node;

/// The tags of the build that is taken as the default. It is fixed, so that every machine agrees.
const DEFAULT_TAGS: &[&str] = &["linux", "unix", "amd64", "gc", "cgo"];
const MAX_NESTING: usize = 32;

/// Whether the file's constraint leaves it out of the default build.
pub(super) fn is_left_out(root: Node<'_>) -> bool {
    let header = || root.all_children().take_while(|node| node.is_comment()).map(Node::text);
    if let Some(mut constraint) = header().find_map(|comment| comment.strip_prefix("//go:build ")) {
        return !any_of(&mut constraint, 0);
    }
    // The older spelling: a space is "or", and a comma or another line is "and".
    let holds = |line: &str| {
        line.split_whitespace().any(|all| all.split(',').all(|mut tag| term(&mut tag, 0)))
    };
    !header().filter_map(|comment| comment.strip_prefix("// +build ")).all(holds)
}

fn any_of(rest: &mut &str, depth: usize) -> bool {
    let mut holds = all_of(rest, depth);
    while take(rest, "||") {
        holds |= all_of(rest, depth);
    }
    holds
}

fn all_of(rest: &mut &str, depth: usize) -> bool {
    let mut holds = term(rest, depth);
    while take(rest, "&&") {
        holds &= term(rest, depth);
    }
    holds
}

fn term(rest: &mut &str, depth: usize) -> bool {
    if depth > MAX_NESTING {
        return true;
    }
    if take(rest, "!") {
        return !term(rest, depth + 1);
    }
    if take(rest, "(") {
        let holds = any_of(rest, depth + 1);
        take(rest, ")");
        return holds;
    }
    let end = rest.find([' ', '&', '|', ')']).unwrap_or(rest.len());
    let (tag, after) = rest.split_at(end);
    *rest = after;
    DEFAULT_TAGS.contains(&tag) || tag.starts_with("go1")
}

fn take(rest: &mut &str, token: &str) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}
