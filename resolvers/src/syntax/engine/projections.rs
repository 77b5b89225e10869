//! Getting one value out of another: awaiting, iterating, indexing and destructuring.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{Awaiting, Want};
use kg_model::facts::{Expr, ExprIx, Projection, protocol};

use super::Engine;
use crate::syntax::value::{Named, Substitution, Value};

impl Engine<'_> {
    pub fn project(&mut self, of: &Value, how: Projection) -> Value {
        if let Value::Either(parts) = of {
            return Value::either(
                parts.iter().map(|part| self.project(part, how)).collect::<Vec<_>>(),
            );
        }
        let name = match (how, of) {
            (_, Value::Unknown | Value::Opaque | Value::Null | Value::Unexplained(None)) => {
                return of.clone();
            }
            (Projection::Item(index), Value::Tuple(items)) => {
                return items.get(index as usize).cloned().unwrap_or(Value::Unknown);
            }
            (Projection::Result | Projection::Guarded | Projection::Receiver, _) => {
                let Some(signature) = self.signatures(of).into_iter().next() else {
                    return Value::Unknown;
                };
                return match (how, self.world[signature.callable].guards) {
                    (Projection::Result, _) => self.result(&signature, &signature.substitution),
                    (_, guarded) => {
                        let receiver = self.world[signature.callable].extends;
                        let ty = if how == Projection::Receiver { receiver } else { guarded };
                        let ty = self.ty(In(signature.callable.0, ty.unwrap_or(ExprIx::UNKNOWN)));
                        self.substitute(&ty, &signature.substitution)
                    }
                };
            }
            // References are not modelled, so `*x` is `x` for any type with members of its own.
            (Projection::Deref, _) if self.outside_name(of).is_none() => return of.plain().clone(),
            (Projection::Deref | Projection::DerefTwice, _) => protocol::DEREF,
            (Projection::Await, _) => protocol::AWAIT,
            (Projection::Try, _) => protocol::TRY,
            (Projection::Element | Projection::Item(_), _) => protocol::ELEMENT,
            (Projection::Key, _) => protocol::KEY,
            (Projection::Enter, _) => protocol::ENTER,
            (Projection::Index, _) => protocol::INDEX,
        };
        let mut current = of.clone();
        loop {
            if let Some(value) = self.through_protocol(&current, name) {
                return value;
            }
            if name == protocol::DEREF {
                break;
            }
            match self.nested(|this| this.auto_deref(&current)).flatten() {
                Some(inner) if inner.is_known() => current = inner,
                _ => break,
            }
        }
        let awaits_any_value = self.semantics.expressions.awaiting != Awaiting::FuturesOnly;
        match how {
            Projection::Key | Projection::Element if !self.signatures(of).is_empty() => {
                // A function is iterated by handing its items to a callback: `func(yield func(K, V))`.
                let callback = self.parameter_of(of, 0);
                self.parameter_of(&callback, usize::from(how == Projection::Element))
            }
            Projection::Await if awaits_any_value => of.clone(),
            Projection::Await if self.outside_name(of).is_none() => Value::Unknown,
            Projection::DerefTwice if let Some(pointee) = self.behind_unknown_pointer(of) => {
                pointee
            }
            Projection::Deref | Projection::DerefTwice => of.plain().clone(),
            _ if of.is_unexplained() => Value::Unexplained(None),
            _ if self.outside_name(of).is_some() => Value::Opaque,
            _ => Value::Unknown,
        }
    }

    pub fn subscript(&mut self, at: ExprRef, container: &Value) -> Value {
        match (container, &self.world[at]) {
            (Value::Tuple(_), Expr::Apply { .. }) => self.project(container, Projection::Element),
            _ => self.project(container, Projection::Index),
        }
    }

    /// The field of `subject` that a pattern of this `shape` binds.
    pub fn destructure(&mut self, subject: ExprRef, shape: ExprRef, field: &str) -> Value {
        let subject = self.value(subject);
        let is_positional = field.starts_with(|first: char| first.is_ascii_digit());
        let named =
            if is_positional { self.named(shape, Want::Value) } else { self.named_type(shape) };
        let signature = match &named {
            Named::Symbols(found) => self.signatures_of(&found.candidates[0]).into_iter().next(),
            _ => None,
        };
        let Some(signature) = signature else {
            let member = self.member(&subject, field, Want::Data);
            return self.value_of(&member);
        };
        let In(file, _) = signature.callable;
        let callable = &self.world[signature.callable];
        let by_name = callable.parameters.iter().find(|parameter| parameter.name == field);
        let parameter = by_name.or_else(|| callable.parameters.get(field.parse::<usize>().ok()?));
        let (Some(ty), Some(whole)) =
            (parameter.and_then(|parameter| parameter.ty), callable.returns)
        else {
            return Value::Unknown;
        };
        let (ty, whole) = (self.ty(In(file, ty)), self.ty(In(file, whole)));
        let mut substitution = Substitution::default();
        let unknown = if subject.is_known() || subject == Value::Null {
            Value::Unknown
        } else {
            subject.clone()
        };
        self.unify(&whole, &subject, &mut substitution);
        for argument in whole.arguments() {
            if let Value::Parameter(generic) = argument {
                substitution.infer(*generic, unknown.clone());
            }
        }
        self.substitute(&ty, &substitution)
    }
}
