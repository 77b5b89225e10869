//! Methods that do not hide the overloads that their type inherits.

use std::rc::Rc;

use kg_languages::semantics::Want;
use kg_model::facts::protocol;

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Candidate, Named};

impl Engine<'_> {
    /// The overloads of subtypes come first.
    pub fn all_overloads(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        if !matches!(search.want, Want::Method | Want::Callable)
            || search.name == protocol::CONSTRUCTOR
        {
            return self.nearest_member(search);
        }
        let (world, mut first) = (self.world, None);
        let is_function = |it: &Candidate| world[it.symbol].kind.is_function();
        for owner in self.possible_owners(search) {
            match (&mut first, self.own_member(&owner, search)) {
                (Some(Named::Symbols(all)), Some(Named::Symbols(more))) => {
                    let candidates = &mut Rc::make_mut(all).candidates;
                    // A call means an inherited method before a property of its name.
                    if search.want == Want::Callable && more.candidates.iter().any(is_function) {
                        candidates.retain(is_function);
                    }
                    let is_kept = |it: &&Candidate| search.want == Want::Method || is_function(it);
                    candidates.extend(more.candidates.iter().filter(is_kept).cloned());
                }
                (None, found) => first = found,
                _ => {}
            }
        }
        first
    }
}
