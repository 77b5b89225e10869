//! What a call runs, and what it gives.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{Brackets, ObjectModel, PropertyCall, Want};
use kg_model::facts::{Expr, protocol};
use kg_model::{SymbolKind, UnresolvedReason};

use super::Engine;
use super::generics::is_open;
use crate::syntax::lookup::overloads::MAX_OVERLOADS;
use crate::syntax::value::{Named, Signature, Value};

/// How one call site resolves.
pub(in crate::syntax) struct Plan {
    /// What the callee's name means.
    pub named: Named,
    /// The callee is an element of what the name means, as in `handlers[i](…)`.
    pub is_indexed: bool,
    /// What the call makes an instance of.
    pub constructs: Option<Value>,
    /// The overload that runs, then any that the known types cannot rule out.
    pub chosen: Vec<Signature>,
    /// The value that is called, where no signature is known.
    pub callee: Value,
    pub(super) generics: Vec<Value>,
    pub via_type: bool,
}

impl Engine<'_> {
    pub fn plan(&mut self, call: ExprRef) -> Option<Rc<Plan>> {
        self.memoised(|memos| &mut memos.plans, call, |this| this.make_plan(call).map(Rc::new))?
    }

    pub fn call_result(&mut self, call: ExprRef) -> Value {
        let Some(plan) = self.plan(call) else { return Value::Unknown };
        if let Named::Symbols(found) = &plan.named
            && let Some(value) = &found.gives
        {
            return value.clone();
        }
        if let Some(instance) = &plan.constructs {
            return self
                .returned_object(&plan)
                .unwrap_or_else(|| self.constructed(instance, &plan, call));
        }
        if let Some(function) = self.forwarded_to(call) {
            let function = self.value(function);
            let signature = self.signatures(&function).into_iter().next();
            let result = signature.map(|it| self.result(&it, &it.substitution));
            return result.filter(|it| !is_open(it)).unwrap_or(Value::Unknown);
        }
        if let Some(accessor) = plan
            .named
            .first()
            .filter(|&symbol| self.world[symbol].is_property && self.world[symbol].kind.is_data())
            .filter(|_| self.semantics.expressions.property_call == PropertyCall::MayRead)
            // Where a property is never read by a call, this one calls what it holds.
            && (plan.chosen.is_empty() || self.want(call, true) != Want::Callable)
        {
            return if self.world.is_project(accessor) {
                plan.callee.clone()
            } else {
                Value::Unknown
            };
        }
        if let Some(result) = self.result_of_any(&plan, call) {
            return result;
        }
        let Some(signature) = plan.chosen.first() else {
            if plan.callee.is_unexplained() {
                return Value::Unexplained(None);
            }
            let is_external = plan.callee == Value::Opaque
                || plan.callee.is_outside()
                || self.outside_name(&plan.callee).is_some();
            return if is_external { Value::Opaque } else { Value::Unknown };
        };
        let declared = self.result_at(signature, call, plan.via_type);
        let needs_arguments = is_open(&declared);
        let substitution = if needs_arguments {
            self.infer(&plan, signature, call, usize::MAX)
        } else {
            (*signature.substitution).clone()
        };
        self.substitute(&declared, &substitution)
    }

    /// The `area` of `area.call(disc)`, where `call` is the member that every function has.
    pub fn forwarded_to(&mut self, call: ExprRef) -> Option<ExprRef> {
        let function = self.may_forward_call(call)?;
        self.plan(call)?.named.first().filter(|&it| !self.world.is_project(it)).map(|_| function)
    }

    /// As [`Self::forwarded_to`], going by the spelling alone.
    pub fn may_forward_call(&self, call: ExprRef) -> Option<ExprRef> {
        let ObjectModel::Prototypes { forwarders, .. } = self.semantics.members.objects else {
            return None;
        };
        let Expr::Call { callee, .. } = self.world[call] else { return None };
        let Expr::Member { object, ref name, .. } = self.world[In(call.0, callee)] else {
            return None;
        };
        forwarders.contains(&name.as_str()).then_some(In(call.0, object))
    }

    /// `new Router()` gives what the function returns, if that is an object of its own making.
    fn returned_object(&mut self, plan: &Plan) -> Option<Value> {
        let is_function = matches!(plan.callee, Value::Function(_))
            && self.semantics.members.objects != ObjectModel::Classes;
        let signature = plan.chosen.first().filter(|_| is_function)?;
        Some(self.result(signature, &signature.substitution))
            .filter(|it| matches!(it, Value::Function(_) | Value::Object(..)))
    }

    fn make_plan(&mut self, call: ExprRef) -> Option<Plan> {
        let (world, file) = (self.world, call.0);
        let (Expr::Call { callee: whole, .. } | Expr::New { class: whole, .. }) = world[call]
        else {
            return None;
        };
        let is_new = matches!(world[call], Expr::New { .. });
        let whole = match world[In(file, whole)] {
            Expr::Narrow { subject, .. } => subject,
            _ => whole,
        };
        let (name, generics) = match &world[In(file, whole)] {
            Expr::Apply { base, arguments } => (In(file, *base), &arguments[..]),
            _ => (In(file, whole), &[][..]),
        };
        let names_type = is_new && self.semantics.members.objects == ObjectModel::Classes;
        let mut named = match names_type {
            true => self.named_type(name),
            false => self.named_for(name, self.want(name, true), Some(call)),
        };
        if let Named::Value(Value::Module(module)) = named {
            named = self.whole_module(module).unwrap_or(named);
        }
        let mut named = self.choose_callee(named, call, name);
        let mut callee = self.value_of(&named);
        // After `var Route = require("shop").Route`, the variable holds a module that is a class.
        if let Value::Module(module) = callee
            && let Some(whole) = self.whole_module(module)
        {
            callee = self.value_of(&whole);
        }
        // A class may be merged with a namespace or a value.
        if let Value::All(parts) = &callee
            && let Some(class) = parts.iter().find(|part| matches!(part, Value::Class(_)))
        {
            callee = class.clone();
        }
        let is_indexed = !generics.is_empty()
            && self.semantics.expressions.brackets == Brackets::IndexOrTypeArguments
            && !matches!(callee, Value::Class(_) | Value::Function(_));
        if is_indexed || (!generics.is_empty() && matches!(callee, Value::Class(_))) {
            callee = self.value(In(file, whole));
        }
        let is_variant =
            named.first().is_some_and(|symbol| world[symbol].kind == SymbolKind::Variant);
        let constructs = match &callee {
            _ if is_variant => None,
            Value::Class(_) if callee.is_outside() && !is_new => None,
            Value::Class(instance) => Some((**instance).clone()),
            _ if names_type => Some(self.ty(In(file, whole))),
            Value::Function(_) if is_new => Some(self.instance_of(&callee)),
            _ => None,
        };
        let signatures = match (&constructs, &named) {
            (Some(_), _) if matches!(callee, Value::Function(_)) => self.signatures(&callee),
            (Some(instance), _) => self.constructors(instance),
            (None, Named::Symbols(found)) if is_variant => self.signatures_of(&found.candidates[0]),
            (None, _) if is_new => self.protocol_signatures(&callee, protocol::CONSTRUCTOR),
            (None, _) => self.signatures(&callee),
        };
        let via_type = matches!(&named, Named::Symbols(found) if found.via_type);
        let mut chosen = self.choose_overload(signatures, call, via_type);
        if chosen.len() > MAX_OVERLOADS && constructs.is_none() {
            (named, chosen) = (Named::Unknown(UnresolvedReason::TooComplex), Vec::new());
        }
        let generics = if is_indexed { Vec::new() } else { self.types(file, generics) };
        Some(Plan { named, is_indexed, constructs, chosen, callee, generics, via_type })
    }

    /// An instance, with the generic arguments that its constructor's arguments show.
    fn constructed(&mut self, instance: &Value, plan: &Plan, call: ExprRef) -> Value {
        let unapplied = instance.symbol().filter(|_| instance.arguments().is_empty());
        match (unapplied, plan.chosen.first()) {
            (Some(symbol), Some(constructor)) if !self.generics(symbol).is_empty() => {
                let inferred = self.infer(plan, constructor, call, usize::MAX);
                let argument = |&generic| inferred.get(generic).cloned().unwrap_or(Value::Unknown);
                Value::instance(symbol, self.generics(symbol).iter().map(argument))
            }
            _ => instance.clone(),
        }
    }
}
