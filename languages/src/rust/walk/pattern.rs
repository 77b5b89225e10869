//! Rust: patterns.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Projection};

use super::Rust;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Rust> {
    /// Binds the pattern's names to parts of `subject`, from the offset `from`.
    pub(super) fn pattern(&mut self, node: Option<Node<'_>>, subject: ExprIx, from: u32) {
        if let Some(node) = node {
            self.descend(node, |this| this.take_apart(node, subject, from));
        }
    }

    fn take_apart(&mut self, node: Node<'_>, subject: ExprIx, from: u32) {
        match node.kind() {
            // The compiler tells a constant from a new name by scope; convention does by case.
            "identifier" if !node.text().starts_with(char::is_uppercase) => {
                self.bind_local(node.text(), from, subject);
            }
            "identifier" | "scoped_identifier" | "macro_invocation" => _ = self.value(node),
            "tuple_pattern" if node.children().count() == 1 && !node.has_token(",") => {
                self.pattern(node.first(), subject, from);
            }
            "tuple_pattern" => self.by_position(node, from, |this, index| {
                this.project(subject, Projection::Item(index))
            }),
            "tuple_struct_pattern" => {
                let shape = self.value(node.field("type"));
                self.by_position(node, from, |this, index| {
                    this.add(Expr::Destructure { subject, shape, field: index.to_string().into() })
                });
            }
            "struct_pattern" => {
                let shape = self.ty(node.field("type"));
                for part in node.children().filter(|part| part.is("field_pattern")) {
                    let Some(name) = part.field("name") else { continue };
                    let field =
                        self.add(Expr::Destructure { subject, shape, field: name.text().into() });
                    self.use_field_of(shape, name, ReferenceKind::Read);
                    match part.field("pattern") {
                        None => _ = self.bind_local(name.text(), from, field),
                        inner => self.pattern(inner, field, from),
                    }
                }
            }
            "slice_pattern" => {
                let element = self.project(subject, Projection::Element);
                for part in node.children() {
                    let is_rest = part.text().ends_with("..");
                    self.pattern(Some(part), if is_rest { subject } else { element }, from);
                }
            }
            _ => node.children().for_each(|part| self.pattern(Some(part), subject, from)),
        }
    }

    pub(super) fn use_field_of(
        &mut self,
        shape: ExprIx,
        name: Node<'_>,
        kind: ReferenceKind,
    ) -> ExprIx {
        let owner = self.add(Expr::Instance(shape));
        self.use_member(owner, Some(name), kind)
    }

    fn by_position(&mut self, node: Node<'_>, from: u32, part: impl Fn(&mut Self, u32) -> ExprIx) {
        // `_` is a keyword to the grammar, and takes a position all the same.
        let is_item = |item: &Node<'_>| {
            item.role() != "type"
                && !item.is_comment()
                && (!item.kind().is_empty() || item.text() == "_")
        };
        let mut after_rest = false;
        for (item, index) in node.all_children().filter(is_item).zip(0..) {
            after_rest |= item.is("remaining_field_pattern");
            let value = if after_rest { ExprIx::UNKNOWN } else { part(self, index) };
            self.pattern(Some(item), value, from);
        }
    }
}
