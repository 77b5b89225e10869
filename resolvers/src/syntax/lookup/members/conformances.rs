//! Extensions whose members rank with the type's own, whatever they make it conform to.

use std::rc::Rc;

use kg_languages::modules::{BindingRef, In};
use kg_model::Rule;

use super::MemberSearch;
use super::extensions::ExtensionRank;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Substitution, Value};

impl Engine<'_> {
    pub fn body_with_added_overloads(
        &mut self,
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        let mut own = self.body_member(owner, search)?;
        if own.first().is_some_and(|it| self.world[it].kind.is_function())
            && let Named::Symbols(all) = &mut own
            && let Some(Named::Symbols(added)) = self.conformance_member(owner, search)
        {
            Rc::make_mut(all).candidates.extend(added.candidates.iter().cloned());
        }
        Some(own)
    }

    pub fn conformance_member(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        let (world, mut matches, mut previous) = (self.world, Vec::new(), None);
        for &extension in self.extensions_for(owner) {
            let members = In(extension.0, extension.1.members);
            let is_visible = |&it: &BindingRef| {
                it.0 == self.file || !self.symbol_at(it).is_some_and(|it| world[it].is_file_local)
            };
            let visible: Vec<_> = world.bindings(members, search.name).filter(is_visible).collect();
            // `extension Disc: Shape, Codable {}` is listed once for each conformance.
            if previous.replace(members) != Some(members)
                && !visible.is_empty()
                && let Some(substitution) = self.apply_extension(extension, owner)
            {
                let is_inactive = visible.iter().all(|&it| world.is_inactive(it));
                let rank = ExtensionRank { is_for_trait: false, is_inactive, is_hidden: false };
                let this = Some(search.receiver.clone());
                let substitution = &Rc::new(Substitution { this, ..substitution });
                let named =
                    self.choose(visible.into_iter(), search.want, substitution, Rule::DeclaredType);
                matches.extend(named.map(|named| (rank, named)));
            }
        }
        ExtensionRank::best(matches)
    }
}
