//! Swift: statements.

use kg_model::ReferenceKind;
use kg_model::facts::{ExprIx, Projection};

use super::Swift;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Swift> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "import_declaration" => self.import_declaration(node),
            "class_declaration" | "protocol_declaration" => self.type_declaration(node),
            "typealias_declaration" | "associatedtype_declaration" => self.type_alias(node),
            "function_declaration"
            | "protocol_function_declaration"
            | "init_declaration"
            | "deinit_declaration"
            | "subscript_declaration" => _ = self.function(node),
            "property_declaration" | "protocol_property_declaration" => self.property(node),
            "enum_entry" => self.enum_cases(node),
            "attribute" => self.attribute(node),
            "directive" => self.directive(node),
            "statements" => _ = self.in_block(|this| this.walk_children(node)),
            "if_statement" | "while_statement" | "repeat_while_statement" | "guard_statement" => {
                self.conditional(node);
            }
            "for_statement" => self.in_block(|this| this.for_each(node)),
            "switch_statement" => self.switch(node),
            "catch_block" => self.in_block(|this| this.catch(node)),
            "control_transfer_statement" if node.child("throw_keyword").is_some() => {
                let thrown = self.value(node.children().last());
                self.also_refer(thrown, ReferenceKind::Raise);
            }
            "control_transfer_statement" if node.text().starts_with("return") => {
                self.returned(node.first());
            }
            "control_transfer_statement" if !node.text().starts_with("yield") => {}
            "availability_condition"
            | "value_argument_label"
            | "operator_declaration"
            | "precedence_group_declaration"
            | "macro_declaration" => {}
            _ => _ = self.walk_children(node),
        }
    }

    /// What a `guard` binds holds after it, and what the others bind holds up to their `else`.
    fn conditional(&mut self, node: Node<'_>) {
        let parts: Vec<_> = node.all_children().filter(|part| !part.is_comment()).collect();
        let end = parts.iter().position(|part| part.is("else")).unwrap_or(parts.len());
        let (then, otherwise) = parts.split_at(end);
        let walk = |this: &mut Self| {
            let (mut clause, mut depth) = (Vec::new(), 0usize);
            for &part in then.iter().skip(1) {
                match part.text() {
                    "," | "{" | "}" | "while" if depth == 0 => {
                        this.condition(&std::mem::take(&mut clause));
                        continue;
                    }
                    "(" => depth += 1,
                    ")" => depth = depth.saturating_sub(1),
                    _ => {}
                }
                clause.push(part);
            }
            this.condition(&clause);
        };
        if node.is("guard_statement") {
            walk(self);
        } else {
            self.in_block(walk);
        }
        self.values(otherwise.iter().copied().filter(|part| !part.kind().is_empty()));
    }

    fn for_each(&mut self, node: Node<'_>) {
        let collection = node.field("collection");
        let over = self.value(collection);
        let element = match node.child("type_annotation") {
            Some(annotation) => self.instance(annotation),
            None => self.project(over, Projection::Element),
        };
        if let Some(item) = node.field("item") {
            let binds = !item.text().starts_with("case ");
            self.pattern(item, element, binds, collection.unwrap_or(item).end());
        }
        self.value(node.child("where_clause"));
        self.value(node.child("statements"));
    }

    fn switch(&mut self, node: Node<'_>) {
        let subject = self.value(node.field("expr"));
        for entry in node.children().filter(|entry| entry.role() != "expr") {
            self.in_block(|this| {
                for part in entry.children() {
                    if part.is("switch_pattern") {
                        this.pattern(part, subject, false, part.end());
                    } else if !entry.is("directive") {
                        this.value(part);
                    }
                }
            });
        }
    }

    fn catch(&mut self, node: Node<'_>) {
        match node.field("error") {
            Some(pattern) => self.pattern(pattern, ExprIx::UNKNOWN, false, pattern.end()),
            None => {
                let error = self.builtin_instance("Error", &[]);
                self.bind_local("error", 0, error);
            }
        }
        self.values(node.children().filter(|part| part.role() != "error"));
    }
}
