//! The calls that code makes without naming what it calls. They get an edge where they lead into the
//! project, and are otherwise neither counted nor listed as unresolved.

use kg_languages::modules::standard::POINTER;
use kg_languages::modules::{ExprRef, In};
use kg_model::facts::{Expr, Meaning, Reference, StoredFunction, Usage};
use kg_model::{Edge, EdgeKind, ReferenceKind, Rule, SymbolKind, SymbolRef};

use super::Linker;
use crate::syntax::engine::Plan;
use crate::syntax::value::{Named, Value};

/// How many pointers and arrays may stand around a struct or a function.
const MAX_INDIRECTIONS: usize = 4;

impl Linker<'_> {
    pub(super) fn link_implicit_calls(&mut self) {
        let (world, file) = (self.engine.world, self.engine.file);
        for site in &world.facts(file).implicit_calls {
            self.engine.begin_site();
            if site.usage != Usage::Call {
                self.link_implicit_read(site);
                continue;
            }
            let Some(plan) = self.engine.plan(In(file, site.expr)) else { continue };
            match &plan.named {
                _ if plan.constructs.is_some() => self.link_construction(site, &plan),
                Named::Symbols(found)
                    if found.rule != Rule::Ambiguous && self.is_clear(site, &plan) =>
                {
                    self.add_chosen(site, &plan, found.rule);
                }
                _ => {}
            }
        }
        for stored in &world.facts(file).stored_functions {
            self.engine.begin_site();
            self.link_stored(stored);
        }
    }

    /// Without a setter, the write has its edge to the getter already.
    fn link_implicit_read(&mut self, site: &Reference) {
        let at = In(self.engine.file, site.expr);
        if let Named::Symbols(found) = self.engine.named(at, self.engine.want(at, false))
            && self.engine.setter_beside(found.candidates[0].symbol).is_some()
        {
            let kind = EdgeKind::References(ReferenceKind::Read);
            self.add_at(site, found.candidates[0].symbol, kind, found.rule);
        }
    }

    /// In `make_unique<Bell>(1)`, it is the library that calls the constructor. So the site only refers to it.
    fn link_construction(&mut self, site: &Reference, plan: &Plan) {
        let rule = if plan.chosen.len() > 1 { Rule::Ambiguous } else { Rule::Constructor };
        for constructor in plan.chosen.iter().filter_map(|signature| signature.symbol) {
            self.add_at(site, constructor, EdgeKind::References(ReferenceKind::Instantiate), rule);
        }
    }

    /// An extension such as `Int.times(Money)` is meant only if the operand is known to fit it.
    fn is_clear(&mut self, site: &Reference, plan: &Plan) -> bool {
        let (world, file) = (self.engine.world, self.engine.file);
        let Expr::Call { arguments, .. } = &world.facts(file)[site.expr] else { return false };
        plan.chosen.iter().all(|it| world[it.callable].extends.is_none())
            || self.engine.values(file, arguments).iter().all(Value::is_known)
    }

    /// The function implements the slot, as a method does that of an interface. So a call of the slot
    /// dispatches to it.
    fn link_stored(&mut self, stored: &StoredFunction) -> Option<()> {
        let (world, file) = (self.engine.world, self.engine.file);
        let mut function = self.only_meaning(In(file, stored.function))?;
        if !world[function].kind.is_function() {
            return None;
        }
        if world[function].is_declaration {
            let defined = self.engine.definitions(function);
            let [only] = &defined.candidates[..] else { return None };
            function = only.symbol;
        }
        let slot = match stored.place {
            Some(place) => self.nth_field(In(file, stored.slot), place as usize)?,
            None => self.only_meaning(In(file, stored.slot))?,
        };
        self.note_ends(function, slot);
        let (kind, position) = (EdgeKind::Overrides, world[function].position);
        let evidence = self.evidence(Some(kind), Rule::InferredType, position);
        self.found.stored.extend((function != slot).then_some(Edge {
            from: function,
            to: slot,
            kind,
            evidence,
        }));
        Some(())
    }

    fn only_meaning(&mut self, at: ExprRef) -> Option<SymbolRef> {
        let Named::Symbols(found) = self.engine.named(at, self.engine.want(at, false)) else {
            return None;
        };
        let [only] = &found.candidates[..] else { return None };
        self.engine.world.is_project(only.symbol).then_some(only.symbol)
    }

    /// The field at this place, if it holds a function.
    fn nth_field(&mut self, holder: ExprRef, place: usize) -> Option<SymbolRef> {
        let (world, holder) = (self.engine.world, self.engine.value(holder));
        let members = match self.pointee(holder) {
            Value::Object(scope, _) => scope,
            other => world.members(other.symbol().filter(|&it| world.is_project(it))?)?,
        };
        let mut fields =
            Vec::from_iter(world.bindings_of(members).filter_map(|it| match world[it].meaning {
                Meaning::Symbol(symbol) => Some(SymbolRef { file: members.0, symbol }),
                _ => None,
            }));
        fields.retain(|&it| world[it].kind == SymbolKind::Field && !world[it].is_static);
        fields.sort();
        let field = *fields.get(place)?;
        let held = self.engine.value_of(&Named::symbol(field, Rule::Scope));
        matches!(held, Value::Function(_)).then_some(field)
    }

    fn pointee(&self, mut value: Value) -> Value {
        for _ in 0..MAX_INDIRECTIONS {
            match value
                .arguments()
                .first()
                .filter(|_| self.engine.outside_name(&value) == Some(POINTER))
            {
                Some(inner) => value = inner.clone(),
                None => break,
            }
        }
        value
    }
}
