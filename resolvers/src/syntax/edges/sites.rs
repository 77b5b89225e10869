//! `CALLS`, `REFERENCES` and `UNRESOLVED`.

use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{ArgumentMatching, OverloadSet, SharedScopes, TypeCall, Want};
use kg_model::facts::{Expr, Reference, Usage, protocol};
use kg_model::{
    EdgeKind, Flag, ReferenceKind, Rule, SymbolKind, SymbolRef, UnresolvedCall, UnresolvedReason,
};

use super::Linker;
use crate::syntax::engine::Plan;
use crate::syntax::value::{Found, Head, Named, Value};

enum SiteOutcome {
    Internal,
    External,
    Unresolved(UnresolvedReason),
}

impl Linker<'_> {
    pub(super) fn link_sites(&mut self) {
        let sites = &self.engine.world.facts(self.engine.file).references;
        for (index, site) in sites.iter().enumerate() {
            let before = self.found.calls;
            self.link_site(site, sites.get(index + 1));
            self.note_for_arguments(index, site, before);
        }
    }

    pub(super) fn link_site(&mut self, site: &Reference, next: Option<&Reference>) {
        if self.forwarded_call(site, next) {
            return;
        }
        self.engine.begin_site();
        match site.usage {
            Usage::Call => self.call(site),
            Usage::Other(kind) => self.reference(site, kind),
        }
    }

    fn reference(&mut self, site: &Reference, kind: ReferenceKind) {
        let (world, engine) = (self.engine.world, &mut self.engine);
        let mut at = In(engine.file, site.expr);
        while let Expr::Apply { base, .. } = world[at] {
            at.1 = base;
        }
        let mut meanings = match kind {
            // One imported name may be a type, a value and a method all at once.
            ReferenceKind::Import | ReferenceKind::Reexport => {
                let callee = engine.want(at, true);
                vec![
                    engine.named(at, Want::Type),
                    engine.named(at, Want::Value),
                    engine.named(at, callee),
                ]
            }
            ReferenceKind::Type | ReferenceKind::Instantiate | ReferenceKind::Catch => {
                vec![engine.named_type(at)]
            }
            _ => vec![engine.named(at, engine.want(at, false))],
        };
        if kind == ReferenceKind::Value
            && self.engine.semantics.overloads.arguments == ArgumentMatching::Labels
            && meanings.iter().all(|named| named.first().is_none())
        {
            meanings = Vec::from_iter(self.function_as_value(at));
        }
        let mut linked = Vec::new();
        for mut named in meanings {
            if let Named::Value(Value::Module(module)) = named {
                named = self.engine.whole_module(module).unwrap_or(named);
            }
            if matches!(named, Named::Unknown(UnresolvedReason::UnknownReceiver)) {
                self.guess_accessor(site, at, kind);
            }
            if named.is_unknown() && kind == ReferenceKind::Value {
                self.link_to_subclasses(site, at);
            }
            let Named::Symbols(mut found) = named else { continue };
            if found.is_accessor {
                let last = found.candidates.len() - 1;
                let accessor =
                    found.candidates[if kind == ReferenceKind::Write { last } else { 0 }].symbol;
                let kind = if kind == ReferenceKind::Value { ReferenceKind::Read } else { kind };
                self.add_at(site, accessor, EdgeKind::References(kind), found.rule);
                continue;
            }
            if self.engine.semantics.overloads.set.spans_supertypes() && found.candidates.len() > 1
            {
                found = self.without_overridden(&found).into();
            }
            let is_overloaded = found.candidates.len() > 1
                && self.engine.semantics.overloads.set.are_functions()
                && kind == ReferenceKind::Value;
            let rule = if is_overloaded { Rule::Ambiguous } else { found.rule };
            let candidates = found.candidates.iter().map(|candidate| (candidate.symbol, rule));
            for (target, rule) in
                candidates.chain(found.twins.iter().map(|&twin| (twin, Rule::OtherBuild)))
            {
                let target = match kind {
                    ReferenceKind::Write => self.engine.setter_beside(target).unwrap_or(target),
                    _ => target,
                };
                let symbol = &world[target];
                // Only in a dynamic language can a variable hold a class. Elsewhere `new(x)` reads `x`.
                let is_dynamic = self.engine.semantics.uses.typing.is_dynamic();
                let is_read = match kind {
                    // Code reads a column, while a schema only names one.
                    ReferenceKind::Value if symbol.kind == SymbolKind::Column => {
                        self.engine.family.is_resolved()
                    }
                    ReferenceKind::Value => symbol.kind.is_data() || symbol.is_property,
                    ReferenceKind::Instantiate => symbol.kind.is_data() && !is_dynamic,
                    _ => false,
                };
                if symbol.kind != SymbolKind::Module && !linked.contains(&target) {
                    linked.push(target);
                    self.add_at(
                        site,
                        target,
                        EdgeKind::References(if is_read { ReferenceKind::Read } else { kind }),
                        rule,
                    );
                }
                // `cart.size += 1` is a write that also runs the getter, so that keeps its edge.
                if kind == ReferenceKind::Write
                    && symbol.is_property
                    && let Some(setter) = self.engine.bound_setter(at)
                {
                    self.add_at(site, setter, EdgeKind::References(kind), rule);
                }
            }
        }
    }

    /// Labels let a function share its name with a property, which may be an outside type's.
    fn function_as_value(&mut self, at: ExprRef) -> Option<Named> {
        let world = self.engine.world;
        let Named::Symbols(mut found) = self.engine.named(at, Want::Value) else { return None };
        let function = found.candidates.first()?.symbol;
        let callable = &world[In(function.file, *world[function].callables.first()?)];
        if callable.parameters.iter().any(|parameter| !parameter.name.is_empty()) {
            Rc::make_mut(&mut found).rule = Rule::Ambiguous;
        }
        Some(Named::Symbols(found))
    }

    /// Where overloads are inherited, the candidates include the methods that earlier ones override.
    fn without_overridden(&mut self, found: &Found) -> Found {
        let mut kept = Found { candidates: Vec::new(), ..found.clone() };
        for candidate in &found.candidates {
            if !kept
                .candidates
                .iter()
                .any(|earlier| self.engine.has_same_parameters(earlier.symbol, candidate))
            {
                kept.candidates.push(candidate.clone());
            }
        }
        kept
    }

    fn call(&mut self, site: &Reference) {
        let facts = self.engine.world.facts(self.engine.file);
        let (Expr::Call { callee, .. } | Expr::New { class: callee, .. }) = facts[site.expr] else {
            return;
        };
        let name = facts.spelled_name(callee).unwrap_or_default();
        let outcome = match self.engine.plan(In(self.engine.file, site.expr)) {
            Some(plan) => self.planned_call(site, &plan),
            None => SiteOutcome::Unresolved(UnresolvedReason::UnknownName),
        };
        let is_given_up = self.engine.is_cut_short() && !matches!(outcome, SiteOutcome::Internal);
        match if is_given_up {
            SiteOutcome::Unresolved(UnresolvedReason::TooComplex)
        } else {
            outcome
        } {
            SiteOutcome::Internal => self.found.calls.internal += 1,
            SiteOutcome::External => {
                self.found.calls.external += 1;
                self.inherited_call(site, In(self.engine.file, callee));
            }
            // A base that declares no constructor has the language's own.
            SiteOutcome::Unresolved(_) if name == protocol::CONSTRUCTOR => {
                self.found.calls.external += 1
            }
            SiteOutcome::Unresolved(mut reason) => {
                if reason == UnresolvedReason::LocalValue
                    && matches!(facts[callee], Expr::Member { .. })
                {
                    reason = UnresolvedReason::UnknownMember;
                }
                self.found.calls.unresolved += 1;
                let (from, position) = (self.caller(site), site.position);
                let name = self.engine.semantics.names.declared_name(name);
                self.found.links.unresolved.push(UnresolvedCall {
                    from,
                    name: name.into(),
                    position,
                    reason,
                });
                if reason == UnresolvedReason::UnknownMember {
                    self.link_to_subclasses(site, In(self.engine.file, callee));
                }
                if reason == UnresolvedReason::UnknownReceiver {
                    self.guess_call(site, In(self.engine.file, callee), name);
                }
            }
        }
    }

    /// The use stays unresolved, since a subclass may also have the member as a field, or inherit it.
    fn link_to_subclasses(&mut self, site: &Reference, member: ExprRef) {
        for method in self.engine.supplied_by_subclasses(member) {
            let kind = match site.usage {
                Usage::Call => EdgeKind::Calls,
                _ if self.engine.world[method].is_property => {
                    EdgeKind::References(ReferenceKind::Read)
                }
                _ => EdgeKind::References(ReferenceKind::Value),
            };
            self.add_at(site, method, kind, Rule::Union);
        }
    }

    /// In `owners.save(owner)`, `save` may be a dependency's although the type of `owners` is the
    /// project's. The call then still depends on that type.
    fn inherited_call(&mut self, site: &Reference, callee: ExprRef) {
        let (world, engine) = (self.engine.world, &mut self.engine);
        let (Expr::Member { object, .. } | Expr::Path { qualifier: object, .. }) = world[callee]
        else {
            return;
        };
        let object = In(callee.0, object);
        let receiver = engine.value(object);
        let Value::Instance(Head::Symbol(ty), _) = receiver else { return };
        if !world.is_project(ty) || !world[ty].kind.is_type() {
            return;
        }
        let is_dependency = |it: &Value| match it.head() {
            Some(Head::Symbol(base)) => world.is_of_framework(*base),
            Some(Head::Foreign(_)) => true,
            None => false,
        };
        if engine.ancestry(&receiver).iter().any(is_dependency) {
            let rule =
                if engine.is_declared(object) { Rule::DeclaredType } else { Rule::InferredType };
            self.add_at(site, ty, EdgeKind::References(ReferenceKind::InheritedCall), rule);
        }
    }

    fn planned_call(&mut self, site: &Reference, plan: &Plan) -> SiteOutcome {
        let world = self.engine.world;
        let mut chosen = plan.chosen.iter().filter_map(|signature| signature.symbol);
        let is_added = self.engine.semantics.overloads.set == OverloadSet::Extended
            && chosen.any(|it| world.is_project(it));
        let found = match &plan.named {
            Named::Unknown(reason) => return SiteOutcome::Unresolved(*reason),
            Named::Symbols(found) if !world.is_project(found.candidates[0].symbol) && !is_added => {
                return SiteOutcome::External;
            }
            Named::Symbols(found) => found,
            named if named.is_unexplained() => {
                return SiteOutcome::Unresolved(UnresolvedReason::UnknownImport);
            }
            Named::Value(_) => return self.call_of_value(site, plan, Rule::InferredType),
        };
        let first = found.candidates[0].symbol;
        // In `story.title = "Hi"`, the method that is called stands for a column.
        if world[first].kind == SymbolKind::Column {
            let name = world.facts(self.engine.file).last_name(site.expr).unwrap_or_default();
            let is_write = (self.engine.family.spec().names.is_setter)(name);
            let kind = if is_write { ReferenceKind::Write } else { ReferenceKind::Read };
            self.add_at(site, first, EdgeKind::References(kind), found.rule);
            return SiteOutcome::Internal;
        }
        if found.gives.is_some() {
            self.add_at(site, first, EdgeKind::Calls, found.rule);
            return SiteOutcome::Internal;
        }
        if plan.is_indexed {
            self.add_at(site, first, EdgeKind::References(ReferenceKind::Read), found.rule);
            return self.call_of_value(site, plan, Rule::InferredType);
        }
        let kind = world[first].kind;
        if kind.is_type() || kind == SymbolKind::Variant {
            let usage = if self.engine.semantics.expressions.type_call == TypeCall::Converts {
                ReferenceKind::Type
            } else {
                ReferenceKind::Instantiate
            };
            self.add_at(site, first, EdgeKind::References(usage), found.rule);
            self.add_chosen(site, plan, Rule::Constructor);
        } else if kind.is_function()
            && plan.chosen.is_empty()
            && self.engine.semantics.overloads.set.spans_supertypes()
            || first == self.caller(site) && self.engine.forwards_to_namesake(first)
        {
            return SiteOutcome::External;
        } else if found.is_union {
            for candidate in &found.candidates {
                self.add_at(site, candidate.symbol, EdgeKind::Calls, Rule::Union);
            }
        } else if !kind.is_function()
            || world[first].is_property
            || world[first].value.is_some()
            || !self.add_chosen(site, plan, found.rule)
        {
            self.add_at(site, first, EdgeKind::Calls, found.rule);
        }
        // Calling a field that holds an object runs its `invoke` or its `operator()`.
        let mut chosen = plan.chosen.iter().filter_map(|signature| signature.symbol);
        if kind.is_data() && chosen.any(|it| world[it].flags.has(Flag::Operator)) {
            self.add_chosen(site, plan, Rule::InferredType);
        }
        for &twin in &found.twins {
            self.add_at(site, twin, EdgeKind::Calls, Rule::OtherBuild);
        }
        let is_outside_overload = kind.is_function()
            && plan
                .chosen
                .first()
                .and_then(|best| best.symbol)
                .is_some_and(|best| !world.is_project(best));
        if is_outside_overload { SiteOutcome::External } else { SiteOutcome::Internal }
    }

    /// A call of a local, or of something else that has no symbol.
    fn call_of_value(&mut self, site: &Reference, plan: &Plan, rule: Rule) -> SiteOutcome {
        let world = self.engine.world;
        if let Value::Either(alternatives) = &plan.callee
            && self.call_each(site, alternatives)
        {
            return SiteOutcome::Internal;
        }
        match plan.constructs.as_ref().map(Value::symbol) {
            Some(Some(class)) if world.is_project(class) => {
                self.add_at(site, class, EdgeKind::References(ReferenceKind::Instantiate), rule);
                self.add_chosen(site, plan, Rule::Constructor);
                SiteOutcome::Internal
            }
            Some(_)
                if plan.constructs.as_ref().is_some_and(|instance| instance.head().is_some()) =>
            {
                SiteOutcome::External
            }
            _ if self.add_chosen(site, plan, rule) => match plan.chosen[0].symbol {
                Some(function) if world.is_project(function) => SiteOutcome::Internal,
                _ => SiteOutcome::External,
            },
            _ if plan.callee == Value::Opaque || plan.callee.is_outside() => SiteOutcome::External,
            _ => SiteOutcome::Unresolved(UnresolvedReason::LocalValue),
        }
    }

    /// After `make = Disc if round else Square`, `make()` may run either. False if none is the
    /// project's.
    fn call_each(&mut self, site: &Reference, alternatives: &[Value]) -> bool {
        let world = self.engine.world;
        let mut targets = Vec::new();
        for alternative in alternatives {
            if let Value::Class(instance) = alternative {
                let kind = EdgeKind::References(ReferenceKind::Instantiate);
                targets.extend(instance.symbol().map(|class| (class, kind)));
            }
            let function = self.engine.signatures(alternative).last().and_then(|it| it.symbol);
            let function = function.filter(|&it| world[it].kind.is_function());
            targets.extend(function.map(|it| (it, EdgeKind::Calls)));
        }
        targets.retain(|&(target, _)| world.is_project(target));
        targets.sort();
        targets.dedup();
        targets.iter().for_each(|&(target, kind)| self.add_at(site, target, kind, Rule::Union));
        !targets.is_empty()
    }

    /// Adds a call of each function that the plan chose. False if it chose none with a symbol.
    pub(super) fn add_chosen(&mut self, site: &Reference, plan: &Plan, rule: Rule) -> bool {
        let world = self.engine.world;
        let mut targets: Vec<_> =
            plan.chosen.iter().filter_map(|signature| signature.symbol).collect();
        targets.retain(|&target| world[target].kind.is_function());
        targets.dedup();
        for &target in &targets {
            self.add_at(
                site,
                target,
                EdgeKind::Calls,
                if targets.len() > 1 { Rule::Ambiguous } else { rule },
            );
        }
        !targets.is_empty()
    }

    pub(super) fn add_at(&mut self, site: &Reference, to: SymbolRef, kind: EdgeKind, rule: Rule) {
        let (world, from) = (self.engine.world, self.caller(site));
        let has_headers = self.engine.semantics.names.shared_scopes == SharedScopes::Headers
            && world.is_project(to);
        // What only another build declares, this one gets from outside.
        let is_for_other_build = has_headers
            && world.is_inactive_at(to.file, world[to].position.line)
            && !world.is_inactive_at(from.file, site.position.line);
        let rule = if is_for_other_build { Rule::OtherBuild } else { rule };
        if !has_headers || !world[to].is_declaration {
            return self.add(from, to, kind, rule, site.position);
        }
        let defined = self.engine.definitions(to);
        let rule = if defined.rule == Rule::Ambiguous { defined.rule } else { rule };
        for definition in &defined.candidates {
            self.add(from, definition.symbol, kind, rule, site.position);
        }
        for &twin in &defined.twins {
            self.add(from, twin, kind, Rule::OtherBuild, site.position);
        }
    }

    fn caller(&self, site: &Reference) -> SymbolRef {
        SymbolRef { file: self.engine.file, symbol: site.from }
    }
}
