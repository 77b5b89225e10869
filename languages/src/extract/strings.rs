//! Strings and annotations, which frameworks give a meaning to.

use std::ops::Range;

use kg_model::SymbolIx;
use kg_model::facts::{Annotation, Expr, ExprIx, Literal};

use super::extractor::{Extractor, Walk};
use super::tree::Node;

/// A longer string is no path, name or key, so its text is not kept.
const MAX_TEXT_BYTES: usize = 256;

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// A string whose `text` starts at the offset `at`.
    pub fn text(&mut self, text: &str, at: u32) -> ExprIx {
        if text.len() > MAX_TEXT_BYTES {
            return self.literal(Literal::String);
        }
        self.add(Expr::Text { text: text.into(), position: self.lines.position(at) })
    }

    /// A string in quotes. Its children of the kind `interpolation` each start with an expression.
    pub fn quoted(&mut self, node: Node<'_>, interpolation: &str) -> ExprIx {
        let Range { start: mut at, end } = inside_quotes(node);
        let between = |from: u32, to: u32| node.tree.source.get(from as usize..to as usize);
        let mut parts = Vec::new();
        for hole in node.children().filter(|child| child.is(interpolation)) {
            let before = between(at, hole.start()).filter(|text| !text.is_empty());
            parts.extend(before.map(|text| self.text(text, at)));
            parts.extend(self.values(hole.children()).first());
            at = hole.end();
        }
        let rest = between(at, end).unwrap_or_default();
        if parts.is_empty() {
            return self.text(rest, at);
        }
        parts.extend((!rest.is_empty()).then(|| self.text(rest, at)));
        self.add(Expr::Template(parts.into()))
    }

    /// `name=value` among arguments.
    pub fn keyword(&mut self, name: &str, at: Node<'_>, value: ExprIx) -> ExprIx {
        self.add(Expr::Keyword { name: name.into(), value, position: self.position(at) })
    }

    /// Records a decorator, an annotation or an attribute of `on`, or of one of its parameters.
    pub fn annotate(&mut self, on: SymbolIx, parameter: Option<u32>, expr: ExprIx, at: Node<'_>) {
        let position = self.position(at);
        self.facts.annotations.push(Annotation { on, parameter, expr, position });
    }

    /// Records the value behind a declared type, such as the `"/a"` of `String path = "/a"`.
    pub fn note_initialiser(&mut self, declared: ExprIx, value: ExprIx) {
        if !matches!(self.facts[value], Expr::Unknown | Expr::Literal(_)) {
            self.facts.initialisers.push((declared, value));
        }
    }
}

/// Skips a prefix such as `rb` or `@`, and one or three quotes at each end.
fn inside_quotes(node: Node<'_>) -> Range<u32> {
    let text = node.text();
    let Some(first) = text.find(['"', '\'', '`']) else { return node.start()..node.end() };
    let quote = &text[first..=first];
    let last = text.rfind(quote).unwrap_or(first);
    let is_tripled = last >= first + 5 && text[first..].starts_with(&quote.repeat(3));
    let width = if is_tripled { 3 } else { 1 };
    node.start() + (first + width) as u32..node.start() + (last + 1 - width) as u32
}
