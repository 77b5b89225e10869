//! The ways to call a value, and the types of their parameters and results.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::Awaiting;
use kg_model::SymbolRef;
use kg_model::facts::{Expr, ExprIx, ParameterKind, Projection, protocol};

use super::Engine;
use crate::syntax::lookup::overloads::Argument;
use crate::syntax::value::{Candidate, Head, Signature, Substitution, Value};

/// A function without a declared return type is typed by this many of its `return`s.
const MAX_RESULTS_SAMPLED: usize = 8;

impl Engine<'_> {
    /// The ways to call a value.
    pub fn signatures(&mut self, value: &Value) -> Vec<Signature> {
        match value {
            Value::Function(signatures) => signatures.to_vec(),
            Value::Either(parts) => parts
                .iter()
                .map(|part| self.signatures(part))
                .find(|found| !found.is_empty())
                .unwrap_or_default(),
            Value::Class(instance) => self.constructors(instance),
            Value::Module(module) => {
                let whole = self
                    .whole_module(*module)
                    .map_or(Value::Unknown, |whole| self.value_of(&whole));
                self.nested(|this| this.signatures(&whole)).unwrap_or_default()
            }
            _ if !value.is_known() => Vec::new(),
            _ => {
                let mut functions = Vec::new();
                self.collect_ancestry(value, &mut functions, &mut |ancestor| {
                    matches!(ancestor, Value::Function(_))
                });
                if let Some(Value::Function(signatures)) = functions.first() {
                    return signatures.to_vec();
                }
                match self.auto_deref(value) {
                    Some(inner) => self.nested(|this| this.signatures(&inner)).unwrap_or_default(),
                    None => self.protocol_signatures(value, protocol::CALL),
                }
            }
        }
    }

    /// What a function returns.
    pub fn result(&mut self, signature: &Signature, substitution: &Substitution) -> Value {
        let (file, callable) = (signature.callable.0, &self.world[signature.callable]);
        let mut result = match callable.returns {
            Some(ty) => self.declared_result(In(file, ty)),
            None => Value::either(self.values(
                file,
                &callable.results[..callable.results.len().min(MAX_RESULTS_SAMPLED)],
            )),
        };
        if callable.is_async {
            if self.semantics.expressions.awaiting == Awaiting::Flattening {
                result = self.project(&result, Projection::Await);
            }
            result = self.standard_instance(self.semantics.standard.future_type, [result]);
        }
        self.substitute(&result, substitution)
    }

    pub fn parameter_of(&mut self, function: &Value, index: usize) -> Value {
        if function.is_unexplained() {
            return Value::Unexplained(None);
        }
        if *function == Value::Opaque || matches!(function.head(), Some(Head::Foreign(_))) {
            return Value::Opaque;
        }
        let Some(signature) = self.signatures(function).into_iter().next() else {
            return Value::Unknown;
        };
        let parameters = &self.world[signature.callable].parameters;
        let parameter = parameters
            .get(index)
            .or(parameters.last().filter(|last| last.kind == ParameterKind::Variadic));
        let ty = parameter.and_then(|parameter| parameter.ty).unwrap_or(ExprIx::UNKNOWN);
        let ty = self.ty(In(signature.callable.0, ty));
        self.substitute(&ty, &signature.substitution)
    }

    /// The declared types of the parameters of a function's definition.
    pub fn parameter_types(&mut self, function: SymbolRef) -> Vec<Value> {
        let (world, file) = (self.world, function.file);
        let parameters = world[function]
            .callables
            .last()
            .into_iter()
            .flat_map(|&callable| &world[In(file, callable)].parameters);
        parameters
            .map(|parameter| self.ty(In(file, parameter.ty.unwrap_or(ExprIx::UNKNOWN))))
            .collect()
    }

    pub fn return_type(&mut self, function: SymbolRef) -> Value {
        let (world, file) = (self.world, function.file);
        let declared = world[function]
            .callables
            .last()
            .and_then(|&callable| world[In(file, callable)].returns);
        self.ty(In(file, declared.unwrap_or(ExprIx::UNKNOWN)))
    }

    pub fn parameter_type(&mut self, signature: &Signature, argument: &Argument) -> Value {
        let parameter =
            argument.parameter.map(|index| &self.world[signature.callable].parameters[index]);
        let ty = parameter.and_then(|parameter| parameter.ty).unwrap_or(ExprIx::UNKNOWN);
        self.ty(In(signature.callable.0, ty))
    }

    pub fn constructors(&mut self, instance: &Value) -> Vec<Signature> {
        match instance.symbol() {
            // Some types are their own constructors: `struct Meters(f64)`.
            Some(symbol) if !self.world[symbol].callables.is_empty() => {
                let substitution = Rc::new(self.bind_generics(symbol, instance.arguments()));
                self.signatures_of(&Candidate { symbol, substitution })
            }
            _ => self.protocol_signatures(instance, protocol::CONSTRUCTOR),
        }
    }

    /// Nothing checks a comment, so `@return {Chain}` may name no type that is in scope. What the body
    /// returns counts then.
    fn declared_result(&mut self, ty: ExprRef) -> Value {
        let declared = self.ty(ty);
        if declared != Value::Unknown || !matches!(self.world[ty], Expr::Documented(_)) {
            return declared;
        }
        let all = &self.world.facts(ty.0).initialisers;
        let own = all[all.partition_point(|it| it.0 < ty.1)..].iter().take_while(|it| it.0 == ty.1);
        let returned = Vec::from_iter(own.take(MAX_RESULTS_SAMPLED).map(|it| it.1));
        Value::either(self.values(ty.0, &returned))
    }
}
