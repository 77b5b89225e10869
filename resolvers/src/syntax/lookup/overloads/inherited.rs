//! Overloads that come from supertypes, and the methods that override them.

use kg_languages::semantics::OverloadSet;
use kg_model::facts::ParameterKind;
use kg_model::{SymbolIx, SymbolKind};

use super::{Applicable, MAX_OVERLOADS, same_type};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Signature, Value};

impl Engine<'_> {
    /// Subtypes come first, so a later method with the same parameters is one that they override.
    pub fn drop_overridden(&mut self, applicable: &mut Vec<Applicable>) {
        let mut kept: Vec<Applicable> = Vec::new();
        for next in applicable.drain(..) {
            let owner = |each: &Applicable| {
                each.signature.symbol.map(|symbol| (symbol.file, self.world[symbol].parent))
            };
            // Extensions of one type may differ only in constraints that kg does not weigh.
            let extended = |each: &Applicable| {
                let symbol = &self.world[each.signature.symbol?];
                (self.semantics.overloads.set == OverloadSet::Extended
                    && symbol.parent == Some(SymbolIx::MODULE))
                .then_some(&symbol.qualified_name)
            };
            let overrides = |earlier: &Applicable| {
                extended(earlier).is_none_or(|name| Some(name) != extended(&next))
                    && owner(earlier) != owner(&next)
                    && earlier.packs == next.packs
                    && earlier
                        .wanted
                        .iter()
                        .zip(&next.wanted)
                        .all(|(a, b)| same_type(Some(a), Some(b)) || are_functions(a, b))
            };
            if kept.len() > MAX_OVERLOADS || !kept.iter().any(overrides) {
                kept.push(next);
            }
        }
        *applicable = kept;
    }

    /// An override takes the default arguments of the method that it overrides.
    pub fn overriding<'s>(&self, best: &'s Signature, all: &'s [Signature]) -> &'s Signature {
        let callable = &self.world[best.callable];
        let has_defaults = callable.parameters.iter().any(|it| it.kind == ParameterKind::Optional);
        let owner = |it: &Signature| it.symbol.map(|symbol| self.world.parent(symbol));
        let overrides = |it: &&Signature| {
            let own = &self.world[it.callable];
            own.spelling == callable.spelling
                && own.parameters.iter().all(|it| it.kind != ParameterKind::Optional)
                && it.symbol.is_some_and(|it| self.world[it].kind == SymbolKind::Method)
                && owner(it) != owner(best)
        };
        all.iter().take_while(|&it| has_defaults && it != best).find(overrides).unwrap_or(best)
    }

    pub fn may_inherit_from_outside(&mut self, signatures: &[Signature]) -> bool {
        let is_method = |it: &&Signature| {
            it.symbol.is_some_and(|symbol| self.world[symbol].kind == SymbolKind::Method)
        };
        let receiver =
            signatures.iter().find(is_method).and_then(|it| it.substitution.this.as_ref());
        let ancestry = receiver.map(|receiver| self.ancestry(receiver)).unwrap_or_default();
        ancestry.iter().any(|ancestor| matches!(ancestor.head(), Some(Head::Foreign(_))))
    }
}

/// Each function type is a value of its own, so two that are written alike still differ.
fn are_functions(a: &Value, b: &Value) -> bool {
    matches!((a, b), (Value::Function(_), Value::Function(_)))
}
