//! Which parameter takes each argument, and whether their numbers agree.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::ArgumentMatching;
use kg_model::facts::{Expr, ExprIx, ParameterKind, Receiver, protocol};

use super::Argument;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Signature, Value};

impl Engine<'_> {
    pub fn arguments(&self, signature: &Signature, call: ExprRef, via_type: bool) -> Vec<Argument> {
        let (Expr::Call { arguments, .. } | Expr::New { arguments, .. }) = &self.world[call] else {
            return Vec::new();
        };
        let matching = self.semantics.overloads.arguments;
        if matching == ArgumentMatching::Labels {
            return self.labelled_arguments(signature, In(call.0, arguments));
        }
        let parameters = &self.world[signature.callable].parameters;
        let variadic =
            parameters.iter().position(|parameter| parameter.kind == ParameterKind::Variadic);
        // A variadic parameter that is given by name takes no more arguments.
        let is_named = |place: usize, it: ExprIx| match &self.world[In(call.0, it)] {
            Expr::Keyword { name, .. } => *name == parameters[place].name,
            _ => false,
        };
        let variadic = variadic.filter(|&place| {
            matching != ArgumentMatching::EachOnce
                || !arguments.iter().take(place + 1).any(|&it| is_named(place, it))
        });
        let skipped = usize::from(self.passed_receiver(signature, call, via_type).is_some());
        let argument = |(index, &expr): (usize, &ExprIx)| match self.world[In(call.0, expr)] {
            Expr::Keyword { ref name, value, .. } if name == protocol::TRAILING => {
                Argument { index, expr: value, parameter: parameters.len().checked_sub(1) }
            }
            Expr::Keyword { ref name, value, .. } => {
                let by_name = parameters.iter().position(|parameter| parameter.name == *name);
                let rest = parameters
                    .iter()
                    .rposition(|parameter| parameter.kind == ParameterKind::Variadic);
                Argument { index, expr: value, parameter: by_name.or(rest) }
            }
            _ => {
                let place = (index - skipped).min(variadic.unwrap_or(usize::MAX));
                Argument { index, expr, parameter: (place < parameters.len()).then_some(place) }
            }
        };
        arguments.iter().enumerate().skip(skipped).map(argument).collect()
    }

    pub fn has_arity(&self, signature: &Signature, arguments: &[Argument]) -> bool {
        let mut parameters = self.world[signature.callable].parameters.iter().enumerate();
        arguments.iter().all(|argument| argument.parameter.is_some())
            && parameters.all(|(index, parameter)| {
                let given = arguments.iter().filter(|it| it.parameter == Some(index)).count();
                match parameter.kind {
                    ParameterKind::Variadic => true,
                    _ if given > 1
                        && self.semantics.overloads.arguments == ArgumentMatching::EachOnce =>
                    {
                        false
                    }
                    kind => given > 0 || kind == ParameterKind::Optional,
                }
            })
    }

    pub fn passed_receiver(
        &self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Option<ExprRef> {
        let Expr::Call { callee, arguments, .. } = &self.world[call] else { return None };
        let name = match self.world[In(call.0, *callee)] {
            Expr::Apply { base, .. } => base,
            _ => *callee,
        };
        let callable = &self.world[signature.callable];
        // An extension that is called by its bare name has no other way to get a receiver.
        let is_bare =
            callable.extends.is_some() && matches!(self.world[In(call.0, name)], Expr::Name { .. });
        let is_passed = (via_type || is_bare) && callable.receiver != Receiver::Implicit;
        arguments.first().filter(|_| is_passed).map(|&first| In(call.0, first))
    }

    /// The first argument of an extension that is called as a plain function, and the type for it.
    pub fn passed_to_extension(
        &mut self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Option<(Value, Value)> {
        let extended = self.world[signature.callable].extends?;
        let receiver = self.passed_receiver(signature, call, via_type)?;
        Some((self.value(receiver), self.ty(In(signature.callable.0, extended))))
    }
}
