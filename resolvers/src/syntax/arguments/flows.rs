//! What calls, defaults and overrides give to untyped parameters.

use kg_languages::modules::{ExprRef, In};
use kg_model::facts::{CallableIx, Expr, ExprIx, ParameterKind, Projection};
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef};
use serde::{Deserialize, Serialize};

use super::parameters::{ParameterRef, takes_arguments};
use super::passed::Passed;
use crate::syntax::engine::{Engine, Plan};
use crate::syntax::value::{Named, Signature, Value};

#[derive(Serialize, Deserialize)]
pub enum Flow {
    Value(Passed, Slot),
    /// The second holds whatever the first does.
    Forward(Slot, Slot),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slot {
    /// The parameter as its function's body sees it.
    Body(ParameterRef),
    /// The parameter of a method, for the calls that may run an override in its place.
    Dispatch(ParameterRef),
}

impl Engine<'_> {
    /// Adds what a call passes. Afterwards the site uses the parameters that this depends on.
    pub fn add_argument_flows(&mut self, call: ExprRef, plan: &Plan, flows: &mut Vec<Flow>) {
        let world = self.world;
        for signature in self.project_callees(plan) {
            let parameters = &world[signature.callable].parameters;
            let slot = match self.may_dispatch(&signature, call, plan) {
                true => Slot::Dispatch,
                false => Slot::Body,
            };
            for (place, argument) in self.placed_arguments(&signature, call, plan.via_type) {
                if takes_arguments(&parameters[place as usize]) {
                    let to = slot(ParameterRef { callable: signature.callable, place });
                    self.add_flows(In(call.0, argument), to, flows);
                }
            }
        }
    }

    pub fn add_default_flows(&mut self, flows: &mut Vec<Flow>) {
        for (index, callable) in self.world.facts(self.file).callables.iter().enumerate() {
            for (place, parameter) in (0..).zip(&callable.parameters) {
                let Some(default) = parameter.default else { continue };
                let callable = In(self.file, CallableIx::new(index));
                self.begin_site();
                let to = Slot::Body(ParameterRef { callable, place });
                self.add_flows(In(self.file, default), to, flows);
            }
        }
    }

    /// A call of `base` may run `method`, whose parameters then have the arguments of that call, or
    /// the types that `base` declares.
    pub fn add_override_flows(
        &mut self,
        method: SymbolRef,
        base: SymbolRef,
        flows: &mut Vec<Flow>,
    ) {
        let world = self.world;
        let definition = |it: SymbolRef| Some(In(it.file, *world[it].callables.last()?));
        let (Some(own), Some(inherited)) = (definition(method), definition(base)) else { return };
        let (parameters, originals) = (&world[own].parameters, &world[inherited].parameters);
        for (place, parameter) in parameters.iter().enumerate().filter(|it| takes_arguments(it.1)) {
            // A parameter that the override renames keeps its place.
            let is_renamed = originals.get(place).is_some_and(|original| {
                original.kind != ParameterKind::Variadic
                    && parameters.iter().all(|it| it.name != original.name)
            });
            let by_name = originals.iter().position(|it| it.name == parameter.name);
            let Some(original) = by_name.or(is_renamed.then_some(place)) else { continue };
            let to = Slot::Dispatch(ParameterRef { callable: own, place: place as u32 });
            if let Some(ty) = originals[original].ty {
                self.begin_site();
                let declared = self.ty(In(base.file, ty));
                self.add_value(&declared, to, flows);
            } else {
                let from = ParameterRef { callable: inherited, place: original as u32 };
                flows.push(Flow::Forward(Slot::Dispatch(from), to));
            }
        }
    }

    /// The arguments of a call, each after the place of the parameter that surely takes it.
    pub(super) fn placed_arguments(
        &self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Vec<(u32, ExprIx)> {
        let facts = self.world.facts(call.0);
        let (Expr::Call { arguments, .. } | Expr::New { arguments, .. }) = &facts[call.1] else {
            return Vec::new();
        };
        // In `send(*first, last)`, the place of `last` is not known.
        let is_spread =
            |&it: &ExprIx| matches!(facts[it], Expr::Project { how: Projection::Element, .. });
        let spread = arguments.iter().position(is_spread).unwrap_or(usize::MAX);
        let placed = self.arguments(signature, call, via_type).into_iter().filter(|it| {
            it.index < spread || matches!(facts[arguments[it.index]], Expr::Keyword { .. })
        });
        placed.filter_map(|it| Some((it.parameter? as u32, it.expr))).collect()
    }

    /// The definitions of the project's functions that a call may run.
    fn project_callees(&mut self, plan: &Plan) -> Vec<Signature> {
        let world = self.world;
        let mut callees = match (&plan.named, &plan.callee) {
            (Named::Symbols(found), _) if found.rule == Rule::Ambiguous => Vec::new(),
            (_, Value::Either(parts)) => {
                parts.iter().filter_map(|part| self.signatures(part).pop()).collect()
            }
            _ => plan.chosen.clone(),
        };
        callees.retain(|it| self.is_project_file(it.callable.0));
        for callee in &mut callees {
            let overloads = callee.symbol.map_or(&[][..], |it| &world[it].callables);
            callee.callable.1 = overloads.last().copied().unwrap_or(callee.callable.1);
        }
        callees
    }

    /// `super().save(order)` and `Base.save(self, order)` run that very method.
    fn may_dispatch(&self, signature: &Signature, call: ExprRef, plan: &Plan) -> bool {
        let facts = self.world.facts(call.0);
        let Expr::Call { callee, .. } = facts[call.1] else { return false };
        let is_super = match facts[callee] {
            Expr::Member { object, .. } | Expr::Path { qualifier: object, .. } => {
                matches!(facts[object], Expr::Super(_))
            }
            _ => false,
        };
        signature.symbol.is_some_and(|it| self.world[it].kind == SymbolKind::Method)
            && !is_super
            && self.passed_receiver(signature, call, plan.via_type).is_none()
    }

    fn add_flows(&mut self, argument: ExprRef, to: Slot, flows: &mut Vec<Flow>) {
        if self.world[argument].literal().is_some() {
            return;
        }
        let (value, used) = self.apart(|this| this.value(argument));
        let handed_on = if used.is_empty() { None } else { self.parameter_named(argument) };
        match handed_on {
            Some(parameter) => flows.push(Flow::Forward(Slot::Body(parameter), to)),
            None => self.used_parameters().extend(&used),
        }
        self.add_value(&value, to, flows);
    }

    /// Only a value with something of the project in it can lead to an edge.
    fn add_value(&self, value: &Value, to: Slot, flows: &mut Vec<Flow>) {
        let parts = value.alternatives().iter().map(Passed::of);
        let own = parts.filter(|it| it.any_file(&|file| self.is_project_file(file)));
        flows.extend(own.map(|it| Flow::Value(it, to)));
    }

    fn is_project_file(&self, file: FileIx) -> bool {
        file.index() < self.world.files.len()
    }
}
