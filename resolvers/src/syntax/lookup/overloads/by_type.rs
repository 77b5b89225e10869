//! Whether the arguments of a call fit the parameters of one overload.

use kg_languages::modules::standard::ARRAY;
use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::ArgumentMatching;
use kg_model::facts::ParameterKind;

use super::fit::Fit;
use super::{Applicable, Argument};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Signature, Value};

impl Engine<'_> {
    /// Notes in `overload` how well each argument fits. False if one does not fit at all.
    pub fn fit_arguments(
        &mut self,
        overload: &mut Applicable,
        arguments: &[Argument],
        call: ExprRef,
        via_type: bool,
    ) -> bool {
        let (rules, signature) = (&self.semantics.overloads, &overload.signature);
        let parameters = &self.world[signature.callable].parameters;
        let is_variadic = |at: usize| parameters[at].kind == ParameterKind::Variadic;
        overload.packs = parameters.len().checked_sub(1).is_some_and(is_variadic);
        let mut note = |fit: Fit, ty: Value| {
            overload.fits.push(fit);
            overload.exact.push(false);
            overload.wanted.push(ty);
            fit != Fit::No
        };
        if let Some((receiver, taken)) = self.passed_to_extension(signature, call, via_type)
            && !note(self.fit(&receiver, &taken), taken)
        {
            return false;
        }
        arguments.iter().all(|argument| {
            let declared = self.parameter_type(signature, argument);
            let mut ty = self.substitute_known(&declared, signature);
            let value = self.value(In(call.0, argument.expr));
            // An array may be passed in place of the arguments that it would hold: `format(text, values)`.
            if overload.packs
                && arguments.len() == parameters.len()
                && arguments.last().is_some_and(|last| last.index == argument.index)
                && rules.set.are_functions()
            {
                let array = self.standard_instance(ARRAY, [ty.clone()]);
                if self.fit(&value, &array) == Fit::Yes {
                    (ty, overload.packs) = (array, false);
                }
            }
            // A variadic parameter that is given by name takes all its arguments in one array.
            if rules.arguments == ArgumentMatching::EachOnce
                && argument.parameter.is_some_and(is_variadic)
                && self.outside_name(&value) == Some(ARRAY)
                && self.fit(&value, &ty) == Fit::No
            {
                ty = self.standard_instance(ARRAY, [ty]);
            }
            note(self.fit(&value, &ty), ty)
        })
    }

    /// A parameter's type with the receiver's generics, where those are known.
    fn substitute_known(&mut self, declared: &Value, signature: &Signature) -> Value {
        let mut known = (*signature.substitution).clone();
        known.parameters.retain(|(_, value)| value.is_known());
        self.substitute(declared, &known)
    }
}
