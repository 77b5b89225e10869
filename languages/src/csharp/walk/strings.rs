//! C#: strings that are put together, or that spell a name.

use kg_model::facts::{Expr, ExprIx, Literal};

use super::CSharp;
use super::body::operands_of;
use super::values::last_name;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, CSharp> {
    /// `$"carts/{id}"`.
    pub(super) fn interpolated(&mut self, node: Node<'_>) -> ExprIx {
        let mut parts = Vec::new();
        for part in node.children() {
            if part.is("interpolation") {
                let inner = operands_of(part).filter(|it| !it.is("interpolation_brace"));
                parts.extend(self.values(inner).first());
            } else if part.is("string_content") || part.is("escape_sequence") {
                let text = part.text().replace("{{", "{").replace("}}", "}");
                parts.push(self.text(&text, part.start()));
            }
        }
        self.add(Expr::Template(parts.into()))
    }

    /// `nameof(Cart.Total)` uses `Total`, and is the string `"Total"`.
    pub(super) fn name_of(&mut self, node: Node<'_>) -> ExprIx {
        self.values(node.items("arguments"));
        let named = node.items("arguments").next().and_then(Node::first);
        match named.and_then(|it| Some((last_name(it)?, it.end()))) {
            Some((name, end)) => self.text(name, end - name.len() as u32),
            None => self.literal(Literal::String),
        }
    }
}
