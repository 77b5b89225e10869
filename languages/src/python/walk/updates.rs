//! Python: changes of a variable after its first assignment.

use kg_model::facts::{Expr, ExprIx, Update, UpdateKind};

use super::Python;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Python> {
    pub(super) fn note_update(
        &mut self,
        name: &str,
        kind: UpdateKind,
        value: ExprIx,
        at: Node<'_>,
    ) {
        if !matches!(self.facts[value], Expr::Unknown | Expr::Literal(_)) {
            let (name, scope) = (name.into(), self.frame());
            self.facts.updates.push(Update { name, scope, from: at.end(), kind, value });
        }
    }

    /// For an assignment in a module or a class, where one symbol stands for all values of the name.
    pub(super) fn note_reassignment(&mut self, name: &str, value: ExprIx, assignment: Node<'_>) {
        let block = assignment.parent().and_then(Node::parent);
        let holder = block.and_then(Node::parent);
        let always_runs = holder.is_none_or(|it| it.is("class_definition"));
        let kind = if always_runs { UpdateKind::Replaces } else { UpdateKind::MayReplace };
        self.note_update(name, kind, value, assignment);
    }

    /// For `routes.append(route)`, `routes.insert(0, route)` and `routes.extend(more)`.
    pub(super) fn note_growth(&mut self, call: ExprIx, at: Node<'_>) {
        let Expr::Call { callee, arguments, .. } = &self.facts[call] else { return };
        let Expr::Member { object, name: method, .. } = &self.facts[*callee] else { return };
        let kind = match method.as_str() {
            "append" | "insert" => UpdateKind::Appends,
            "extend" => UpdateKind::Extends,
            _ => return,
        };
        if let (Expr::Name { name, .. }, Some(&value)) = (&self.facts[*object], arguments.last()) {
            self.note_update(&name.clone(), kind, value, at);
        }
    }
}
