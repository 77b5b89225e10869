//! What tells overloads apart where types match exactly: generic arguments, closures, conversions.

use kg_languages::modules::{ExprRef, In};
use kg_model::facts::{Expr, ParameterKind, protocol};

use super::Engine;
use super::fit::Fit;
use crate::syntax::value::{Head, Signature, Value};

/// The standard type that a function without a result returns.
const NOTHING: &str = "void";

impl Engine<'_> {
    /// Whether the call writes all of the callee's generic arguments, or has something to infer from.
    pub(super) fn takes_generics(&self, signature: &Signature, call: ExprRef) -> bool {
        let Expr::Call { callee, ref arguments, .. } = self.world[call] else { return true };
        let callable = &self.world[signature.callable];
        match &self.world[In(call.0, callee)] {
            Expr::Apply { arguments: written, .. } => {
                written.len() == callable.generics.len()
                    || signature.symbol.is_none_or(|symbol| !self.world.is_project(symbol))
            }
            _ => {
                callable.generics.is_empty() || callable.extends.is_some() || !arguments.is_empty()
            }
        }
    }

    /// Whether `value` needs no conversion at all to be passed to `signature` for `ty`.
    pub(super) fn is_exact(&mut self, value: &Value, ty: &Value, signature: &Signature) -> bool {
        match (value.plain(), ty.plain()) {
            (Value::Function(_), _) => {
                self.gives_result(value) == Some(true) && self.gives_result(ty) == Some(true)
            }
            (Value::Instance(..) | Value::Parameter(_), Value::Parameter(In(file, generic)))
                if *file == signature.callable.0
                    && self.world[signature.callable].generics.contains(generic) =>
            {
                true
            }
            (Value::Instance(given, inner), Value::Instance(wanted, outer)) => {
                let is_default = |this: &mut Self| {
                    let literal = (this.rules.literal)(kg_model::facts::Literal::Integer);
                    this.outside_name(value) == Some(literal)
                        && this.ancestry(value).get(1).and_then(Value::head) == Some(wanted)
                };
                let mut pairs = inner.iter().zip(outer.iter());
                given == wanted && pairs.all(|(a, b)| self.is_exact(a, b, signature))
                    || is_default(self)
            }
            (given @ Value::Parameter(_), wanted) => given == wanted,
            _ => false,
        }
    }

    /// Whether a generic argument of `given` is known not to be what `wanted` has in its place.
    pub(super) fn differs_in_arguments(&mut self, given: &Value, wanted: &Value) -> bool {
        given.arguments().iter().zip(wanted.arguments()).any(|(given, wanted)| {
            let is_settled = |it: &Value| matches!(it.head(), Some(Head::Symbol(_)));
            (is_settled(given) || matches!(given, Value::Parameter(_)))
                && is_settled(wanted)
                && self.fit(given, wanted) == Fit::No
                // A parameter may be contravariant.
                && (!is_settled(given) || self.fit(wanted, given) == Fit::No)
        })
    }

    /// Whether a closure or a group of methods is known not to have the shape of `ty`.
    pub(super) fn differs_in_shape(&mut self, function: &Value, ty: &Value) -> bool {
        let Some(wanted) = self.signatures(ty).into_iter().next() else { return false };
        let count = self.world[wanted.callable].parameters.len();
        let given = self.signatures(function);
        let takes_count = |it: &Signature| {
            let parameters = &self.world[it.callable].parameters;
            parameters.len() == count
                || parameters.iter().any(|it| it.kind == ParameterKind::Variadic)
        };
        !given.iter().any(takes_count)
            || self.gives_result(function) == Some(false) && self.gives_result(ty) == Some(true)
    }

    /// Whether either type declares a conversion from `value` to `ty`.
    pub(super) fn has_conversion(&mut self, value: &Value, ty: &Value) -> bool {
        let is_project = |it: &&Value| it.symbol().is_some_and(|it| self.world.is_project(it));
        let owners: Vec<_> = [value, ty].into_iter().filter(is_project).collect();
        owners.into_iter().any(|owner| {
            self.protocol_signatures(owner, protocol::CONVERT).iter().any(|conversion| {
                let function = Value::Function([conversion.clone()].into());
                let from = self.parameter_of(&function, 0);
                let to = self.result(conversion, &conversion.substitution);
                (from.head().is_none() || self.is_subtype(value, &from)) && self.is_subtype(&to, ty)
            })
        })
    }

    /// `None` where that is not known, or waits for the choice of an overload.
    fn gives_result(&mut self, function: &Value) -> Option<bool> {
        let [signature] = &self.signatures(function)[..] else { return None };
        let callable = &self.world[signature.callable];
        if callable.returns.is_none() && !callable.is_async {
            if callable.results.is_empty() {
                return Some(false);
            }
            if !callable.parameters.is_empty() {
                return None;
            }
        }
        if callable.is_async {
            return Some(true);
        }
        let result = self.result(signature, &Default::default());
        result.is_known().then(|| self.outside_name(&result) != Some(NOTHING))
    }
}
