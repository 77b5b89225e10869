//! What tells overloads apart where types match exactly: generic arguments, closures, conversions.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::TypeFit;
use kg_model::facts::{Expr, Literal, ParameterKind, protocol};

use super::fit::Fit;
use super::{Applicable, Argument};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Signature, Value};

impl Engine<'_> {
    /// Whether the call writes all of the callee's generic arguments, or has something to infer from.
    pub fn takes_generics(&self, signature: &Signature, call: ExprRef) -> bool {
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

    pub fn mark_exact(
        &mut self,
        overload: &mut Applicable,
        arguments: &[Argument],
        call: ExprRef,
        via_type: bool,
    ) {
        let Applicable { signature, wanted, fits, exact, .. } = overload;
        let mut first = 0;
        if let Some((receiver, taken)) = self.passed_to_extension(signature, call, via_type) {
            exact[0] = self.is_exact(&receiver, &taken, signature);
            first = 1;
        }
        for (place, argument) in (first..).zip(arguments) {
            let value = self.value(In(call.0, argument.expr));
            exact[place] = self.is_exact(&value, &wanted[place], signature);
            // Boxing does not wait for a later phase: any conversion is weighed against any other.
            if fits[place] == Fit::Boxed {
                fits[place] = Fit::Yes;
            }
        }
    }

    /// Whether a generic argument of `given` is known not to be what `wanted` has in its place.
    pub fn differs_in_arguments(&mut self, given: &Value, wanted: &Value) -> bool {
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
    pub fn differs_in_shape(&mut self, function: &Value, ty: &Value) -> bool {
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
    pub fn has_conversion(&mut self, value: &Value, ty: &Value) -> bool {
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

    /// Whether `value` needs no conversion at all to be passed to `signature` for `ty`.
    fn is_exact(&mut self, value: &Value, ty: &Value, signature: &Signature) -> bool {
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
                    let literal = (this.semantics.standard.literal)(Literal::Integer);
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
        let is_void = matches!(self.semantics.overloads.fit, TypeFit::Exact { void_type } if self.outside_name(&result) == Some(void_type));
        result.is_known().then_some(!is_void)
    }
}
