//! Getters and setters that are used as a property.

use std::rc::Rc;

use kg_languages::modules::In;
use kg_languages::semantics::{AccessorPrefixes, Want};
use kg_model::{Rule, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Found, Named, Value};

impl Engine<'_> {
    /// The methods `getName` and `setName`, as the property `name`.
    pub fn getter(
        &mut self,
        receiver: &Value,
        name: &str,
        want: Want,
        prefixes: &AccessorPrefixes,
    ) -> Option<Named> {
        let (first, rest) = name.split_at_checked(1)?;
        if want != Want::Data {
            return None;
        }
        let property =
            name.strip_prefix(prefixes.predicate).filter(|it| it.starts_with(char::is_uppercase));
        let capitalised = property.map_or(first.to_ascii_uppercase() + rest, String::from);
        let getter =
            if property.is_some() { name.into() } else { [prefixes.getter, &capitalised].concat() };
        let mut accessor = |name: &str, arity: usize| {
            let Named::Symbols(found) =
                self.declared_member(receiver, name, Want::Method, false)?
            else {
                return None;
            };
            let mut candidates = found.candidates.iter();
            candidates.find(|it| self.takes(it.symbol, arity)).cloned()
        };
        let accessors = [accessor(&getter, 0)?].into_iter();
        let candidates =
            accessors.chain(accessor(&[prefixes.setter, &capitalised].concat(), 1)).collect();
        let found = Found { is_accessor: true, ..Found::new(candidates, Rule::DeclaredType) };
        Some(Named::Symbols(Rc::new(found)))
    }

    fn takes(&self, function: SymbolRef, arity: usize) -> bool {
        let first = self.world[function].callables.first();
        first.is_some_and(|&callable| {
            !self.world.is_project(function)
                || self.world[In(function.file, callable)].parameters.len() == arity
        })
    }
}
