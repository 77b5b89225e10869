//! One match, cut into the tokens of its pattern and what lies between them.

use std::ops::Range;

use tree_sitter::Node;

use super::pairing::Pairing;
use super::snippet::Snippet;
use super::syntax::is_comment;

pub(super) struct Site<'t> {
    pub node: Node<'t>,
    /// From the start of the match to the end of the last token that the pattern names.
    pub range: Range<usize>,
    /// The code of each token of the pattern. That of a `$$$` hole, or of its comma, may be empty.
    pub spans: Vec<Range<usize>>,
    /// The nodes of each token that is a hole.
    pub captures: Vec<Vec<Node<'t>>>,
    /// What lies before each token, other than white space.
    pub extras: Vec<Vec<Extra<'t>>>,
    /// The code of the match that follows `range`, such as an `else` branch.
    pub tail: Vec<Node<'t>>,
}

/// Something in a match that its pattern does not name.
pub(super) struct Extra<'t> {
    pub range: Range<usize>,
    pub kind: ExtraKind,
    /// `None` for a token that the grammar hides.
    pub node: Option<Node<'t>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExtraKind {
    /// A comment that describes the pattern's token with this index.
    Comment(usize),
    TrailingComma,
    /// Such as `async`, or a semicolon.
    Code,
}

impl<'t> Site<'t> {
    /// `leaves` are those of the compiled pattern. `None` if the text differs from the pattern in a
    /// part that the grammar gives no node, as around an escape in a Python string.
    pub fn new(
        node: Node<'t>,
        Pairing { leaves: paired, mut unnamed }: Pairing<'t>,
        leaves: &[Range<usize>],
        pattern: &Snippet,
        text: &str,
    ) -> Option<Self> {
        let start = trimmed(text, node.byte_range()).start;
        let (mut spans, mut captures, mut end) = (Vec::new(), Vec::new(), start);
        for (at, token) in pattern.tokens.iter().enumerate() {
            let leaf = leaves.partition_point(|it| it.end <= token.parsed_at);
            let starts_leaf = leaves.get(leaf).is_some_and(|it| it.start == token.parsed_at);
            let nodes = paired.get(leaf).filter(|_| starts_leaf);
            let span = match nodes.map(|nodes| nodes.first().zip(nodes.last())) {
                Some(None) => end..end,
                Some(Some((first, last))) if token.is_hole && pattern.is_literal(at) => {
                    first.start_byte()..last.end_byte()
                }
                Some(Some((first, last))) if token.is_hole || first.is_missing() => {
                    Some(trimmed(text, first.start_byte()..last.end_byte()))
                        .filter(|it| !it.is_empty())
                        .unwrap_or(end..end)
                }
                own => {
                    let from = own.flatten().map_or(end, |(first, _)| first.start_byte());
                    let (from, word) =
                        (text.len() - text[from..].trim_start().len(), pattern.word(at));
                    let span = from..from + word.len();
                    text.get(span.clone())?.eq_ignore_ascii_case(word).then_some(span)?
                }
            };
            (span.start >= end).then_some(())?;
            end = span.end;
            spans.push(span);
            captures.push(nodes.filter(|_| token.is_hole).cloned().unwrap_or_default());
        }
        unnamed.retain(|it| !matches!(text[it.byte_range()].trim(), "" | "\\"));
        unnamed.sort_by_key(Node::start_byte);
        let mut tail = unnamed.split_off(unnamed.partition_point(|it| it.start_byte() < end));
        tail.retain(|it| !is_comment(*it));
        let mut site = Self { node, range: start..end, spans, captures, extras: Vec::new(), tail };
        for at in 0..pattern.len() {
            let extras = site.extras_before(at, &unnamed, pattern, text);
            let differs = pattern.gap_is_literal(at) && extras.iter().any(|it| it.node.is_none());
            (!differs).then_some(())?;
            site.extras.push(extras);
        }
        Some(site)
    }

    /// What lies between a token of the pattern and the one before it.
    pub fn gap(&self, before: usize) -> Range<usize> {
        let start = before.checked_sub(1).map_or(self.range.start, |last| self.spans[last].end);
        start..self.spans.get(before).map_or(start, |span| span.start)
    }

    pub fn extras(&self, before: usize) -> &[Extra<'t>] {
        self.extras.get(before).map_or(&[], Vec::as_slice)
    }

    fn extras_before(
        &self,
        at: usize,
        unnamed: &[Node<'t>],
        pattern: &Snippet,
        text: &str,
    ) -> Vec<Extra<'t>> {
        let (gap, mut extras) = (self.gap(at), Vec::new());
        let nodes = unnamed.iter().map(|&node| (trimmed(text, node.byte_range()), Some(node)));
        let nodes = nodes.filter(|(range, _)| gap.start <= range.start && range.end <= gap.end);
        let mut done = gap.start;
        for (range, node) in nodes.chain([(gap.end..gap.end, None)]) {
            for (range, node) in [(trimmed(text, done..range.start), None), (range.clone(), node)] {
                let kind = match &text[range.clone()] {
                    "" | "\\" => continue,
                    "," if pattern.closes(at) => ExtraKind::TrailingComma,
                    _ if node.is_some_and(is_comment) => {
                        ExtraKind::Comment(self.subject(&range, at, pattern, text))
                    }
                    _ => ExtraKind::Code,
                };
                extras.push(Extra { range, kind, node });
            }
            done = range.end;
        }
        extras
    }

    /// A comment at the end of a line or of an item is about what precedes it, and any other about
    /// what follows.
    fn subject(&self, comment: &Range<usize>, next: usize, pattern: &Snippet, text: &str) -> usize {
        let gap = self.gap(next);
        let starts_line = text[gap.start..comment.start].contains('\n');
        let ends_line = text[comment.end..gap.end].contains('\n');
        let ends_item = pattern.closes(next) || pattern.word(next) == ",";
        match next.checked_sub(1) {
            Some(last) if !starts_line && (ends_line || ends_item) => {
                last.saturating_sub(usize::from(pattern.word(last) == ","))
            }
            _ => next,
        }
    }
}

/// Trims white space off a range, since some grammars include the line end in a comment or a
/// statement.
pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let end = range.start + text[range.clone()].trim_end().len();
    end - text[range].trim().len()..end
}
