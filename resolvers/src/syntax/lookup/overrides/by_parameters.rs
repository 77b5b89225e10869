//! Whether a method takes the same as one that it inherits.

use kg_languages::modules::In;
use kg_languages::semantics::ArgumentMatching;
use kg_model::SymbolRef;

use crate::syntax::engine::Engine;
use crate::syntax::lookup::overloads::same_type;
use crate::syntax::value::{Candidate, Value};

impl Engine<'_> {
    pub fn has_same_parameters(&mut self, method: SymbolRef, inherited: &Candidate) -> bool {
        let own = self.parameter_types(method);
        let theirs = self.parameter_types(inherited.symbol);
        let (world, has_labels) =
            (self.world, self.semantics.overloads.arguments == ArgumentMatching::Labels);
        let labels = |it: SymbolRef| {
            let callable = world[it].callables.first().filter(|_| has_labels);
            let parameters =
                callable.into_iter().flat_map(move |&at| &world[In(it.file, at)].parameters);
            parameters.map(|parameter| &parameter.name)
        };
        own.len() == theirs.len()
            && labels(method).eq(labels(inherited.symbol))
            && own.iter().zip(&theirs).all(|(own, theirs)| {
                let is_self = has_labels && matches!(theirs, Value::This(_));
                let theirs = self.substitute(theirs, &inherited.substitution);
                !theirs.is_known()
                    || is_self
                    || matches!((own, &theirs), (Value::Function(_), Value::Function(_)))
                    || own.head().is_some()
                        && own.head() == theirs.head()
                        && own.arguments().is_empty()
                    || same_type(Some(own), Some(&theirs))
            })
    }
}
