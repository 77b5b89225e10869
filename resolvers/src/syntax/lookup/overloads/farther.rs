//! Functions in farther scopes, for a call that the nearest does not take.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In, ScopeRef};
use kg_languages::semantics::{Receivers, Want};
use kg_model::Rule;
use kg_model::facts::{Expr, Meaning, ScopeKind};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Candidate, Named, Value};

impl Engine<'_> {
    /// Whether `call` is a plain call that `callee` is known not to take.
    pub fn is_unfit(&mut self, callee: &Named, call: ExprRef) -> bool {
        !matches!(self.world[call], Expr::New { .. }) && !self.may_take(callee, call)
    }

    /// The nearest meaning of `name` that may take the arguments.
    pub fn farther_callee(&mut self, call: ExprRef, name: ExprRef) -> Option<Named> {
        self.further_callees(name)
            .into_iter()
            .find(|it| it.first().is_some() && self.may_take(it, call))
    }

    /// Whether nothing rules out that the call means `callee`.
    pub fn may_take(&mut self, callee: &Named, call: ExprRef) -> bool {
        let value = self.value_of(callee);
        let signatures = self.signatures(&value);
        if signatures.is_empty() {
            let is_made = matches!(value, Value::Class(_));
            // Where a receiver need not be written, values and functions often share a name.
            let yields =
                self.semantics.names.receivers == Receivers::Implicit && !callee.is_unknown();
            return is_made || value.symbol().is_none() && !yields;
        }
        let via_type = matches!(callee, Named::Symbols(found) if found.via_type);
        signatures.iter().any(|signature| self.applicable(signature, call, via_type).is_some())
    }

    /// What does not take the arguments may hide a member or an extension from outside.
    pub fn doubted(&mut self, callee: Named) -> Named {
        let value = self.value_of(&callee);
        let is_unfit = callee.first().is_some_and(|it| match self.world[it].kind {
            kind if kind.is_data() => value.head().is_some() && self.signatures(&value).is_empty(),
            kind => kind.is_function(),
        });
        if is_unfit { callee.by(Rule::Ambiguous) } else { callee }
    }

    /// Everything that `name` means from `start` outwards, where a look-up stops at the first.
    pub fn meanings(&mut self, start: ScopeRef, name: &str, at: u32, want: Want) -> Vec<Named> {
        let (world, file) = (self.world, start.0);
        let mut all = Vec::new();
        for scope in std::iter::successors(Some(start), |&it| Some(In(file, world[it].parent?))) {
            let mut sources = Vec::new();
            if world[scope].kind == ScopeKind::Members {
                all.extend(self.enclosing_member(scope, name, want));
            } else if let Some(path) = self.shared_path(scope) {
                all.extend(self.shared(path, file, name, want, &Rc::default(), &|_| true));
                sources = self.used_namespaces(path, file);
            } else {
                let begun =
                    self.bindings_to_try(scope, name, false).filter(|&it| world[it].from <= at);
                // Each import of the name may bring other overloads.
                let (aliases, own): (Vec<_>, Vec<_>) =
                    begun.partition(|&it| matches!(world[it].meaning, Meaning::Alias { .. }));
                let imported = aliases.into_iter().filter_map(|alias| {
                    self.choose([alias].into_iter(), want, &Rc::default(), Rule::Scope)
                });
                all.extend(merged(imported.collect()));
                let is_top = world[scope].parent.is_none();
                let siblings = if is_top { self.siblings(file, name) } else { Vec::new() };
                let nearest = if siblings.is_empty() { own } else { siblings };
                all.extend(self.choose(nearest.into_iter(), want, &Rc::default(), Rule::Scope));
            }
            sources.extend(world.globs(scope).map(|glob| self.glob_source(In(file, glob.source))));
            let globbed = sources.iter().filter_map(|it| self.member_of_glob(it, name, want));
            all.extend(merged(globbed.collect()));
            all.extend(self.through_receiver(scope, start, name, want));
        }
        all.extend(self.standard(name, want));
        all
    }

    /// What a callee may mean, nearest first, for when the nearest does not take the arguments.
    fn further_callees(&mut self, callee: ExprRef) -> Vec<Named> {
        let (file, want) = (callee.0, self.want(callee, true));
        match &self.world[callee] {
            Expr::Name { name, scope, at } => {
                let mut all = self.meanings(In(file, *scope), name, *at, want);
                // A function hides the class of its name only from the calls that it takes.
                all.push(self.named(callee, Want::Type));
                all
            }
            Expr::Member { object, name, scope: Some(scope) } => {
                let receiver = self.value(In(file, *object));
                self.extension_functions(&receiver, In(file, *scope), name, want)
            }
            _ => Vec::new(),
        }
    }
}

/// The symbols of several imports, as overloads of one another.
fn merged(each: Vec<Named>) -> Option<Named> {
    let mut candidates = Vec::<Candidate>::new();
    for named in each {
        let Named::Symbols(found) = named else { continue };
        for candidate in &found.candidates {
            if !candidates.iter().any(|known| known.symbol == candidate.symbol) {
                candidates.push(candidate.clone());
            }
        }
    }
    (!candidates.is_empty()).then(|| Named::overloads(candidates, Rule::Import))
}
