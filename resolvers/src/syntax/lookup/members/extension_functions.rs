//! Functions that are called like members of their first parameter: `fun String.shout()`.

use kg_languages::modules::{In, ScopeRef};
use kg_languages::semantics::{TypeFit, Want};
use kg_model::facts::protocol;
use kg_model::{Rule, SymbolRef, UnresolvedReason};

use crate::syntax::engine::Engine;
use crate::syntax::lookup::indexes::inquiry::Narrowing;
use crate::syntax::lookup::overloads::fit::Fit;
use crate::syntax::value::{Candidate, Named, Value};

impl Engine<'_> {
    /// The extensions called `name` that `scope` sees and `receiver` may have, in the order of trial.
    pub fn extension_functions(
        &mut self,
        receiver: &Value,
        scope: ScopeRef,
        name: &str,
        want: Want,
    ) -> Vec<Named> {
        let (mut sure, mut guesses) = (Vec::new(), Vec::new());
        if matches!(receiver, Value::Module(_)) {
            return sure;
        }
        let outer = self.inquiry.receiver.replace(receiver.clone());
        let before = std::mem::take(&mut self.inquiry.narrowing);
        let levels = self.meanings(scope, &protocol::extension(name), u32::MAX - 1, want);
        let narrowing = self.inquiry.narrowing;
        (self.inquiry.receiver, self.inquiry.narrowing) = (outer, before.max(narrowing));
        if narrowing == Narrowing::TooMany {
            return vec![Named::Unknown(UnresolvedReason::TooComplex)];
        }
        for level in levels {
            let Named::Symbols(level) = level else { continue };
            let mut groups = Vec::<(Value, Vec<Candidate>)>::new();
            for candidate in &level.candidates {
                let Some(taken) = self.extended_type(candidate.symbol) else { continue };
                let fit = self.fit_receiver(receiver, &taken);
                let mut substitution = (*candidate.substitution).clone();
                self.unify(&taken, receiver, &mut substitution);
                let candidate = Candidate { substitution: substitution.into(), ..*candidate };
                match groups.iter_mut().find(|(known, _)| known.head() == taken.head()) {
                    _ if fit == Fit::No => {}
                    _ if fit == Fit::Maybe => guesses.push((taken, candidate)),
                    Some((_, group)) => group.push(candidate),
                    None => groups.push((taken, vec![candidate])),
                }
            }
            // The narrowest receiver is the one that fits most of the others.
            let types: Vec<_> = groups.iter().map(|(ty, _)| ty.clone()).collect();
            groups.sort_by_cached_key(|(own, _)| {
                types.iter().filter(|other| self.fit(own, other) > Fit::Boxed).count()
            });
            sure.extend(
                groups.into_iter().map(|(_, group)| Named::overloads(group, Rule::Extension)),
            );
        }
        guesses.retain(|(_, candidate)| self.world.is_project(candidate.symbol));
        if let Some((first, _)) = guesses.first() {
            let is_one = guesses.iter().all(|(ty, _)| ty.head() == first.head());
            let rule = if is_one { Rule::ExtensionGuess } else { Rule::Ambiguous };
            sure.push(Named::overloads(
                guesses.into_iter().map(|(_, candidate)| candidate).collect(),
                rule,
            ));
        }
        sure
    }

    fn extended_type(&mut self, function: SymbolRef) -> Option<Value> {
        let callable = *self.world[function].callables.first()?;
        let extended = self.world[In(function.file, callable)].extends?;
        Some(self.ty(In(function.file, extended)))
    }

    /// No conversion makes a value a receiver.
    fn fit_receiver(&mut self, receiver: &Value, taken: &Value) -> Fit {
        let is_number = |this: &Self, it: &Value| this.boxed(it).is_some();
        // A static extension takes the type itself: `extension(Disc) { static Disc Unit() … }`.
        match (receiver, taken) {
            (Value::Class(given), Value::Class(wanted)) => return self.fit_receiver(given, wanted),
            (_, Value::Class(_)) if receiver.is_known() => return Fit::No,
            _ => {}
        }
        match self.fit(receiver, taken) {
            _ if is_number(self, receiver) && is_number(self, taken) && receiver != taken => {
                Fit::No
            }
            Fit::Boxed
                if matches!(self.semantics.overloads.fit, TypeFit::Exact { .. })
                    && self.has_conversion(receiver, taken) =>
            {
                Fit::No
            }
            fit => fit,
        }
    }
}
