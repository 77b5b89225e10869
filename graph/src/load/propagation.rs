//! Decides which edges pass a change on from a symbol to its user, however the change reached that
//! symbol.
//!
//! The answer is stored as the property `propagates`, so that a path query needs no other rule.

use kg_model::{Edge, EdgeKind, ReferenceKind, Rule, SourceFile, SymbolKind};

pub(crate) fn propagates(edge: &Edge, files: &[SourceFile]) -> bool {
    match edge.kind {
        // A change in `Disc.area` reaches `Shape.area` by dispatch. Going on from there to the methods
        // that override it would reach `Square.area`, which the change does not touch.
        EdgeKind::Overrides => false,
        EdgeKind::Calls if is_super_call(edge, files) => false,
        // A module that merely imports a changed name passes nothing on to those who import the module.
        EdgeKind::Loads => false,
        EdgeKind::References(ReferenceKind::Link) => false,
        EdgeKind::References(_) => {
            !matches!(edge.to.get(files).kind, SymbolKind::Module | SymbolKind::Namespace)
        }
        EdgeKind::Calls | EdgeKind::Dispatches | EdgeKind::Extends | EdgeKind::Implements => true,
    }
}

/// `def save(self): super().save()` runs the base method itself, and never another override of it.
fn is_super_call(edge: &Edge, files: &[SourceFile]) -> bool {
    edge.evidence.rule == Rule::SelfMember && edge.from != edge.to && {
        let (caller, callee) = (edge.from.get(files), edge.to.get(files));
        callee.kind != SymbolKind::Constructor && caller.name == callee.name
    }
}
