//! Calls of a name that both methods and the accessor of a property have.

use std::rc::Rc;

use kg_languages::modules::ExprRef;

use crate::syntax::engine::Engine;
use crate::syntax::value::{Candidate, Found, Named};

impl Engine<'_> {
    /// Where a property's accessor has the name of methods, the arguments tell which is meant.
    pub fn method_or_accessor(&mut self, callee: &Named, call: ExprRef) -> Option<Named> {
        let (world, Named::Symbols(found)) = (self.world, callee) else { return None };
        let is_accessor =
            |it: &Candidate| world[it.symbol].is_property && world[it.symbol].kind.is_data();
        if !found.candidates.iter().any(is_accessor) {
            return None;
        }
        let (accessors, methods): (Vec<_>, _) =
            found.candidates.iter().cloned().partition(is_accessor);
        let only = |candidates| Named::Symbols(Rc::new(Found { candidates, ..(**found).clone() }));
        let methods =
            Some(only(methods)).filter(|it| it.first().is_some() && self.may_take(it, call));
        Some(methods.unwrap_or_else(|| only(accessors)))
    }
}
