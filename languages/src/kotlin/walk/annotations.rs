//! Kotlin: annotations and their arguments.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx};

use super::{Kotlin, parts_of};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Kotlin> {
    /// Records the annotations among the modifiers of the current symbol, or of one of its parameters.
    pub(super) fn annotations(&mut self, modifiers: Option<Node<'_>>, parameter: Option<u32>) {
        let all = modifiers.into_iter().flat_map(Node::children);
        for node in all.filter(|it| it.is("annotation")) {
            for (expr, at) in self.annotation(node) {
                self.annotate(self.here.symbol, parameter, expr, at);
            }
        }
    }

    /// Gives the name of its type, or a call of that. One such as `@[Inject Named("a")]` holds several.
    pub(super) fn annotation<'t>(&mut self, node: Node<'t>) -> Vec<(ExprIx, Node<'t>)> {
        let mut found = Vec::new();
        for part in node.children().filter(|part| !part.is("use_site_target")) {
            let ty = self.ty(part.child("user_type").unwrap_or(part));
            self.reclassify(ty, ReferenceKind::Decorate);
            found.push((self.with_arguments(ty, part), part));
        }
        self.hidden_after(node, "f", |this, call| {
            if let Some((last, _)) = found.last_mut() {
                *last = this.with_arguments(*last, call);
            }
        });
        found
    }

    fn with_arguments(&mut self, callee: ExprIx, node: Node<'_>) -> ExprIx {
        if node.child("value_arguments").is_none() {
            return callee;
        }
        let call = self.add(Expr::Unknown);
        let arguments = self.values(parts_of(node, "value_arguments"));
        self.facts[call] = Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN };
        call
    }
}
