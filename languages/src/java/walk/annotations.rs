//! Java: annotations and their arguments.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx};

use super::Java;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Java> {
    /// Records the annotations among the modifiers of the current symbol, or of one of its parameters.
    pub(super) fn annotations(&mut self, modifiers: Option<Node<'_>>, parameter: Option<u32>) {
        for node in modifiers.into_iter().flat_map(Node::children) {
            let expr = self.value(node);
            if let Some(name) = node.field("name") {
                self.annotate(self.here.symbol, parameter, expr, name);
            }
        }
    }

    /// The name of the annotation's type, or a call of it if there are brackets.
    pub(super) fn annotation(&mut self, node: Node<'_>) -> ExprIx {
        let callee = self.ty(node.field("name"));
        self.reclassify(callee, ReferenceKind::Decorate);
        let Some(list) = node.field("arguments") else { return callee };
        let call = self.add(Expr::Unknown);
        let arguments = list.children().map(|argument| match argument.field("key") {
            Some(key) => {
                let value = self.value(argument.field("value"));
                self.keyword(key.text(), key, value)
            }
            None => self.value(argument),
        });
        let arguments = arguments.collect();
        self.facts[call] = Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN };
        call
    }
}
