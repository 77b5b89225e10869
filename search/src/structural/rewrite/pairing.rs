//! Pairs each leaf of a pattern with the code that it matched.
//!
//! ast-grep says only that a node matches and what the named holes hold. It passes over comments,
//! over keywords and punctuation, and over the last children of a node, and a rewrite must know of
//! those. So this walks the pattern and the match together, by the rules of its `smart` strictness.

use std::ops::Range;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use tree_sitter::Node;

use super::syntax::{is_comment, is_later_branch};

const ERROR_KIND: u16 = u16::MAX;

pub(super) struct Pairing<'t> {
    /// The nodes of each leaf, in the pattern's order.
    pub leaves: Vec<Vec<Node<'t>>>,
    /// The nodes of the match that no leaf of the pattern stands for.
    pub unnamed: Vec<Node<'t>>,
}

/// `captured` gives the place of what a named hole holds.
pub(super) fn pair<'t>(
    pattern: &PatternNode,
    node: Node<'t>,
    text: &str,
    captured: &dyn Fn(&str) -> Option<Range<usize>>,
) -> Option<Pairing<'t>> {
    let found = Pairing { leaves: Vec::new(), unnamed: Vec::new() };
    let mut walk = Walk { text, captured, found };
    (walk.node(pattern, node) == NodeMatch::Matched).then_some(walk.found)
}

struct Walk<'a, 't> {
    text: &'a str,
    captured: &'a dyn Fn(&str) -> Option<Range<usize>>,
    found: Pairing<'t>,
}

#[derive(PartialEq)]
enum NodeMatch {
    Matched,
    PassedOver,
    Failed,
}

impl<'t> Walk<'_, 't> {
    fn node(&mut self, goal: &PatternNode, node: Node<'t>) -> NodeMatch {
        let step = match goal {
            PatternNode::Internal { kind_id, children } => {
                let is_match = has_kind(node, *kind_id) && self.children(children, node).is_some();
                return if is_match { NodeMatch::Matched } else { NodeMatch::Failed };
            }
            PatternNode::Terminal { text, is_named, kind_id }
                if has_kind(node, *kind_id)
                    && (!is_named || self.text[node.byte_range()] == *text) =>
            {
                NodeMatch::Matched
            }
            _ if node.is_extra() => NodeMatch::PassedOver,
            PatternNode::Terminal { .. } if !node.is_named() => NodeMatch::PassedOver,
            PatternNode::MetaVar { meta_var } if self.fills(meta_var, node) => NodeMatch::Matched,
            _ => NodeMatch::Failed,
        };
        if step == NodeMatch::Matched {
            self.found.leaves.push(vec![node]);
        }
        step
    }

    fn fills(&self, hole: &MetaVariable, node: Node) -> bool {
        let letters =
            |range: Range<usize>| self.text[range].chars().filter(|it| !it.is_whitespace());
        match hole {
            MetaVariable::Capture(name, is_named) => {
                (node.is_named() || !is_named)
                    && (self.captured)(name).is_some_and(|it| {
                        it == node.byte_range() || letters(it).eq(letters(node.byte_range()))
                    })
            }
            MetaVariable::Dropped(is_named) => node.is_named() || !is_named,
            MetaVariable::Multiple | MetaVariable::MultiCapture(_) => true,
        }
    }

    fn children(&mut self, mut goals: &[PatternNode], parent: Node<'t>) -> Option<()> {
        let children: Vec<_> = parent.children(&mut parent.walk()).collect();
        let mut nodes = &children[..];
        while let [goal, later @ ..] = goals {
            if is_list(goal) {
                let (marks, later) =
                    later.split_at(later.iter().take_while(|it| it.is_trivial()).count());
                let taken = match later.first() {
                    None => nodes.len(),
                    Some(next) if is_list(next) => nodes.len().min(1 + marks.len()),
                    Some(next) => nodes.iter().position(|&node| self.would_match(next, node))?,
                };
                let is_last_closer = |it: &Node| !it.is_named() && it.kind() != ",";
                let keeps_last = later.first().is_some_and(is_list)
                    && taken == nodes.len()
                    && nodes.last().is_some_and(is_last_closer);
                let (own, rest) = nodes.split_at(taken - usize::from(keeps_last));
                self.list(own, marks);
                (goals, nodes) = (later, rest);
                continue;
            }
            let (&node, rest) = nodes.split_first()?;
            match self.node(goal, node) {
                NodeMatch::Matched => goals = later,
                NodeMatch::PassedOver => self.found.unnamed.push(node),
                NodeMatch::Failed => return None,
            }
            nodes = rest;
        }
        self.found.unnamed.extend(nodes);
        Some(())
    }

    fn would_match(&mut self, goal: &PatternNode, node: Node<'t>) -> bool {
        let (leaves, unnamed) = (self.found.leaves.len(), self.found.unnamed.len());
        let step = self.node(goal, node);
        self.found.leaves.truncate(leaves);
        self.found.unnamed.truncate(unnamed);
        step == NodeMatch::Matched
    }

    /// Pairs a `$$$` hole and the punctuation after it (`marks`, any of which may be absent) with
    /// `nodes`. The hole does not take the comments and commas at its ends. In `if $C: $$$BODY`, it
    /// does not take a following `else` either.
    fn list(&mut self, mut nodes: &[Node<'t>], marks: &[PatternNode]) {
        let mut marked = Vec::new();
        for mark in marks.iter().rev() {
            let PatternNode::Terminal { text, kind_id, .. } = mark else { continue };
            let is_mark = |node: &Node| has_kind(*node, *kind_id);
            let at = match text.as_str() {
                "," | ";" => {
                    nodes.iter().rposition(|it| !it.is_extra()).filter(|&it| is_mark(&nodes[it]))
                }
                _ => nodes.iter().rposition(is_mark),
            };
            marked.push(Vec::from_iter(at.map(|at| nodes[at])));
            if let Some(at) = at {
                self.found.unnamed.extend(&nodes[at + 1..]);
                nodes = &nodes[..at];
            }
        }
        let is_item = |node: &Node| {
            !is_comment(*node) && !matches!(self.text[node.byte_range()].trim(), "" | ",")
        };
        let start = nodes.iter().position(is_item).unwrap_or(0);
        let branch = nodes.iter().position(|&it| is_later_branch(it)).filter(|&it| it > start);
        let own = &nodes[..branch.unwrap_or(nodes.len())];
        let end = own.iter().rposition(is_item).map_or(0, |it| it + 1);
        self.found.unnamed.extend(nodes[..start].iter().chain(&nodes[end..]));
        self.found.leaves.push(nodes[start..end].to_vec());
        self.found.leaves.extend(marked.into_iter().rev());
    }
}

fn has_kind(node: Node, kind: u16) -> bool {
    kind == node.kind_id() || kind == ERROR_KIND
}

fn is_list(goal: &PatternNode) -> bool {
    matches!(
        goal,
        PatternNode::MetaVar { meta_var: MetaVariable::Multiple | MetaVariable::MultiCapture(_) }
    )
}
