//! Fields that a subclass assigns, and a base declares with a type.

use kg_languages::modules::In;
use kg_model::SymbolKind;
use kg_model::facts::Expr;

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::value::Named;

impl Engine<'_> {
    /// The nearest field that has a type, or else the nearest of all.
    pub fn nearest_typed_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        let mut untyped = None;
        for owner in self.possible_owners(search) {
            match self.own_member(&owner, search) {
                Some(found) if self.is_untyped_field(&found) => untyped = untyped.or(Some(found)),
                Some(found) => return Some(found),
                None => {}
            }
        }
        untyped
    }

    /// Assigning to an inherited field does not change the type that a base declares for it.
    fn is_untyped_field(&self, named: &Named) -> bool {
        named.first().is_some_and(|at| {
            let symbol = &self.world[at];
            let is_typed = symbol
                .value
                .is_some_and(|value| matches!(self.world[In(at.file, value)], Expr::Instance(_)));
            symbol.kind == SymbolKind::Field && !is_typed
        })
    }
}
