//! What calls, defaults and overrides give to untyped parameters, and stores to untyped fields.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::ObjectModel;
use kg_model::facts::{CallableIx, Expr, ExprIx, ParameterKind, Projection};
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef};
use serde::{Deserialize, Serialize};

use super::passed::Passed;
use super::variables::{ParameterRef, Variable, takes_arguments};
use super::{Outcome, Task, Visit};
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
    /// The variable as the code that reads it sees it.
    Held(Variable),
    /// The parameter of a method, for the calls that may run an override in its place.
    Dispatch(ParameterRef),
}

impl From<ParameterRef> for Slot {
    fn from(parameter: ParameterRef) -> Self {
        Self::Held(Variable::Parameter(parameter))
    }
}

impl Engine<'_> {
    /// Adds what a call passes.
    pub(in crate::syntax) fn add_argument_flows(
        &mut self,
        call: ExprRef,
        plan: &Plan,
        visit: &mut Visit,
    ) {
        let world = self.world;
        // `Base.call(this, options)` passes all but its first argument on to `Base`.
        let forwarded = self.forwarded_to(call).filter(|_| self.forwards_singly(call));
        let callees = match (forwarded, &plan.named, &plan.callee) {
            (Some(function), ..) => {
                let function = self.value(function);
                self.signatures_of_any(&function)
            }
            (_, Named::Symbols(found), _) if found.rule == Rule::Ambiguous => Vec::new(),
            (.., Value::Either(_)) => self.signatures_of_any(&plan.callee),
            _ => plan.chosen.clone(),
        };
        for mut signature in callees {
            if !self.is_project_file(signature.callable.0) {
                continue;
            }
            // Of several overloads, the last has the body.
            let overloads = signature.symbol.map_or(&[][..], |it| &world[it].callables);
            signature.callable.1 = overloads.last().copied().unwrap_or(signature.callable.1);
            let parameters = &world[signature.callable].parameters;
            let slot = match forwarded.is_none() && self.may_dispatch(&signature, call, plan) {
                true => Slot::Dispatch,
                false => Slot::from,
            };
            let placed = match forwarded {
                Some(_) => (0..).zip(self.before_spread(call).iter().skip(1).copied()).collect(),
                None => self.placed_arguments(&signature, call, plan.via_type),
            };
            for (place, argument) in placed {
                if parameters.get(place as usize).is_some_and(takes_arguments) {
                    let to = slot(ParameterRef { callable: signature.callable, place });
                    self.add_flows(In(call.0, argument), to, visit);
                }
            }
        }
    }

    /// Adds what is stored through the name or the member `holder`, as in `app.plugins.append(it)`.
    pub(in crate::syntax) fn add_store_flows(&mut self, holder: ExprRef, visit: &mut Visit) {
        let Some(value) = self.world.facts(holder.0).stored_in(holder.1) else { return };
        let Named::Symbols(found) = self.named(holder, self.want(holder, false)) else { return };
        for field in found.candidates.iter().map(|it| it.symbol) {
            if self.takes_stores(field) {
                self.add_flows(In(holder.0, value), Slot::Held(Variable::Field(field)), visit);
            }
        }
    }

    pub(in crate::syntax) fn add_default_flows(&mut self, visit: &mut Visit) {
        for (index, callable) in self.world.facts(self.file).callables.iter().enumerate() {
            for (place, parameter) in (0..).zip(&callable.parameters) {
                let Some(default) = parameter.default else { continue };
                let callable = In(self.file, CallableIx::new(index));
                self.begin_site();
                let to = Slot::from(ParameterRef { callable, place });
                self.add_flows(In(self.file, default), to, visit);
            }
        }
    }

    /// A call of `base` may run `method`, whose parameters then have the arguments of that call, or
    /// the types that `base` declares.
    pub(in crate::syntax) fn add_override_flows(
        &mut self,
        method: SymbolRef,
        base: SymbolRef,
        visit: &mut Visit,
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
                self.add_value(&declared, to, visit);
            } else {
                let from = ParameterRef { callable: inherited, place: original as u32 };
                visit.flows.push(Flow::Forward(Slot::Dispatch(from), to));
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
        let mut placed = self.arguments(signature, call, via_type);
        let (facts, spread) = (self.world.facts(call.0), self.before_spread(call).len());
        let written = written_arguments(&facts[call.1]);
        placed.retain(|it| {
            it.index < spread || matches!(facts[written[it.index]], Expr::Keyword { .. })
        });
        placed.into_iter().filter_map(|it| Some((it.parameter? as u32, it.expr))).collect()
    }

    /// In `send(first, *more, last)`, only the place of `first` is known.
    fn before_spread(&self, call: ExprRef) -> &[ExprIx] {
        let facts = self.world.facts(call.0);
        let is_spread =
            |&it: &ExprIx| matches!(facts[it], Expr::Project { how: Projection::Element, .. });
        written_arguments(&facts[call.1]).split(is_spread).next().unwrap_or_default()
    }

    fn signatures_of_any(&mut self, callee: &Value) -> Vec<Signature> {
        callee.alternatives().iter().filter_map(|part| self.signatures(part).pop()).collect()
    }

    fn forwards_singly(&self, call: ExprRef) -> bool {
        let name = self.world.facts(call.0).last_name(call.1);
        matches!(self.semantics.members.objects,
            ObjectModel::Prototypes { list_forwarder, .. } if name != Some(list_forwarder))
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

    /// Adds what `argument` gives to a slot. If that depends on untyped variables, it becomes a task.
    pub(in crate::syntax) fn add_flows(&mut self, argument: ExprRef, to: Slot, visit: &mut Visit) {
        let expr = &self.world[argument];
        if expr.literal().is_some() || matches!(expr, Expr::Unknown | Expr::Operation(_)) {
            return;
        }
        let (value, used) = self.apart(|this| this.value(argument));
        if !used.is_empty() {
            match self.parameter_named(argument) {
                Some(parameter) => visit.flows.push(Flow::Forward(parameter.into(), to)),
                None => visit.outcomes.push(Outcome {
                    task: Task::Argument(argument.1, to),
                    variables: used.as_slice().to_vec(),
                    edges: Vec::new(),
                }),
            }
        }
        self.add_value(&value, to, visit);
    }

    /// Only a value with something of the project in it can lead to an edge.
    fn add_value(&self, value: &Value, to: Slot, visit: &mut Visit) {
        let parts = value.alternatives().iter().map(Passed::of);
        let own = parts.filter(|it| it.any_file(&|file| self.is_project_file(file)));
        visit.flows.extend(own.map(|it| Flow::Value(it, to)));
    }

    fn is_project_file(&self, file: FileIx) -> bool {
        file.index() < self.world.files.len()
    }
}

fn written_arguments(call: &Expr) -> &[ExprIx] {
    match call {
        Expr::Call { arguments, .. } | Expr::New { arguments, .. } => arguments,
        _ => &[],
    }
}
