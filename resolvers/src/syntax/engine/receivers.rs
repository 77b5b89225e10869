//! Calls that reach beyond a type's members: extension functions, implicit receivers and getters.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In, ScopeRef};
use kg_languages::semantics::Want;
use kg_model::facts::{BaseKind, Expr, Meaning, ScopeKind, protocol};
use kg_model::{Rule, SymbolRef};

use super::Engine;
use super::fit::Fit;
use super::members::MemberSearch;
use crate::syntax::value::{Candidate, Found, Named, Value};

impl Engine<'_> {
    /// What a callee may mean, nearest first, for when the nearest does not take the arguments.
    pub(super) fn further_callees(&mut self, callee: ExprRef) -> Vec<Named> {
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

    /// The extensions called `name` that `scope` sees and `receiver` may have, in the order of trial.
    pub(super) fn extension_functions(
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
        for level in self.meanings(scope, &protocol::extension(name), u32::MAX - 1, want) {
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
            sure.extend(groups.into_iter().map(|(_, group)| found(group, Rule::Extension)));
        }
        guesses.retain(|(_, candidate)| self.world.is_project(candidate.symbol));
        if let Some((first, _)) = guesses.first() {
            let is_one = guesses.iter().all(|(ty, _)| ty.head() == first.head());
            let rule = if is_one { Rule::ExtensionGuess } else { Rule::Ambiguous };
            sure.push(found(guesses.into_iter().map(|(_, candidate)| candidate).collect(), rule));
        }
        sure
    }

    /// What the receiver that `scope` brings adds to a bare name that is written in `start`.
    pub(super) fn through_receiver(
        &mut self,
        scope: ScopeRef,
        start: ScopeRef,
        name: &str,
        want: Want,
    ) -> Vec<Named> {
        let mut found = Vec::new();
        let receiver = match self.world.bindings(scope, protocol::RECEIVER).next() {
            _ if want == Want::Type || !self.rules.has_implicit_receivers => return found,
            Some(local) if let Meaning::Local(value) = self.world[local].meaning => {
                let receiver = self.value(In(scope.0, value));
                let member = self.declared_member(&receiver, name, want, false);
                found.extend(member.map(|member| member.by(Rule::InferredType)));
                receiver
            }
            _ if self.world[scope].kind == ScopeKind::Members => self.this(scope),
            _ => return found,
        };
        if receiver.is_known() && !name.starts_with('.') {
            found.extend(self.getter(&receiver, name, want));
            let extensions = self.extension_functions(&receiver, start, name, want);
            let is_sure =
                |it: &Named| matches!(it, Named::Symbols(it) if it.rule == Rule::Extension);
            found.extend(extensions.into_iter().filter(is_sure));
        }
        found
    }

    /// Java's `getName` and `setName`, as the property `name`.
    pub(super) fn getter(&mut self, receiver: &Value, name: &str, want: Want) -> Option<Named> {
        let (first, rest) = name.split_at_checked(1)?;
        if !self.rules.reads_getters || want != Want::Data {
            return None;
        }
        let property = name.strip_prefix("is").filter(|it| it.starts_with(char::is_uppercase));
        let capitalised = property.map_or(first.to_ascii_uppercase() + rest, String::from);
        let getter = if property.is_some() { name.into() } else { format!("get{capitalised}") };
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
        let candidates = accessors.chain(accessor(&format!("set{capitalised}"), 1)).collect();
        let found = Found { is_accessor: true, ..Found::new(candidates, Rule::DeclaredType) };
        Some(Named::Symbols(Rc::new(found)))
    }

    /// A member of a companion object, or of a module that a class extends itself with.
    pub(super) fn singleton_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        if !self.rules.has_singletons || self.rules.separates_statics && !search.via_type {
            return None;
        }
        let world = self.world;
        for ancestor in self.ancestry(search.receiver).iter().filter_map(Value::symbol) {
            for part in Vec::from_iter(self.parts(ancestor)) {
                for base in
                    world[part].bases.iter().rev().filter(|it| it.kind == BaseKind::Singleton)
                {
                    let receiver = &self.ty(In(part.file, base.ty));
                    if let found @ Some(_) =
                        self.inherited(MemberSearch { receiver, via_type: false, ..search })
                    {
                        return found;
                    }
                }
            }
        }
        None
    }

    /// Everything that `name` means from `start` outwards, where a look-up stops at the first.
    fn meanings(&mut self, start: ScopeRef, name: &str, at: u32, want: Want) -> Vec<Named> {
        let (world, file) = (self.world, start.0);
        let mut all = Vec::new();
        for scope in std::iter::successors(Some(start), |&it| Some(In(file, world[it].parent?))) {
            let mut sources = Vec::new();
            if world[scope].kind == ScopeKind::Members {
                all.extend(self.enclosing_member(scope, name, want));
            } else if let Some(path) = world.facts(file).shared_path(scope.1) {
                all.extend(self.shared(path, file, name, want, &Rc::default(), &|_| true));
                sources = self.used_namespaces(path, file);
            } else {
                let begun = world.bindings(scope, name).filter(|&it| world[it].from <= at);
                // Each import of the name may bring other overloads.
                let (aliases, own): (Vec<_>, Vec<_>) =
                    begun.partition(|&it| matches!(world[it].meaning, Meaning::Alias { .. }));
                let imported = aliases.into_iter().filter_map(|alias| {
                    self.choose([alias].into_iter(), want, &Rc::default(), Rule::Scope)
                });
                all.extend(merged(imported.collect()));
                let is_top = world[scope].parent.is_none();
                let siblings = if is_top { self.modules.siblings(file, name) } else { Vec::new() };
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

    fn extended_type(&mut self, function: SymbolRef) -> Option<Value> {
        let callable = *self.world[function].callables.first()?;
        let extended = self.world[In(function.file, callable)].extends?;
        Some(self.ty(In(function.file, extended)))
    }

    /// No conversion makes a value a receiver.
    fn fit_receiver(&mut self, receiver: &Value, taken: &Value) -> Fit {
        let is_number = |this: &Self, it: &Value| this.boxed(it).is_some();
        // C#'s static extensions take the type itself.
        match (receiver, taken) {
            (Value::Class(given), Value::Class(wanted)) => return self.fit_receiver(given, wanted),
            (_, Value::Class(_)) if receiver.is_known() => return Fit::No,
            _ => {}
        }
        match self.fit(receiver, taken) {
            _ if is_number(self, receiver) && is_number(self, taken) && receiver != taken => {
                Fit::No
            }
            Fit::Boxed if self.rules.matches_exactly && self.has_conversion(receiver, taken) => {
                Fit::No
            }
            fit => fit,
        }
    }

    fn takes(&self, function: SymbolRef, arity: usize) -> bool {
        let first = self.world[function].callables.first();
        first.is_some_and(|&callable| {
            !self.world.is_project(function)
                || self.world[In(function.file, callable)].parameters.len() == arity
        })
    }
}

fn found(candidates: Vec<Candidate>, rule: Rule) -> Named {
    Named::Symbols(Rc::new(Found::new(candidates, rule)))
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
    (!candidates.is_empty()).then(|| found(candidates, Rule::Import))
}
