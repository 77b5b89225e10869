//! What a call gives, once parameters hold what is passed for them.

use kg_languages::modules::{ExprRef, In};

use super::passed::Passed;
use super::table::PassedTable;
use super::variables::{ParameterRef, Variable};
use crate::syntax::engine::{Engine, Plan};
use crate::syntax::value::{Signature, Substitution, Value};

impl Engine<'_> {
    /// In `def build(kind): return kind()`, the result is that of any class or function that is passed.
    pub fn result_of_any(&mut self, plan: &Plan, call: ExprRef) -> Option<Value> {
        let (Some(_), Value::Either(callees)) = (self.passed, &plan.callee) else { return None };
        let results = callees.iter().map(|callee| match callee {
            Value::Class(instance) if !callee.is_outside() => (**instance).clone(),
            _ => self.signatures(callee).pop().map_or(Value::Unknown, |signature| {
                let result = self.result_at(&signature, call, plan.via_type);
                self.substitute(&result, &signature.substitution)
            }),
        });
        Some(Value::either(results))
    }

    /// What a function returns to one call. After `def keep(x): return x`, `keep(cart)` is a cart,
    /// whatever others pass.
    pub fn result_at(&mut self, signature: &Signature, call: ExprRef, via_type: bool) -> Value {
        let none = Substitution::default();
        let Some(table) = self.passed else { return self.result(signature, &none) };
        let (result, used) = self.apart(|this| this.result(signature, &none));
        let mut own = used.as_slice().iter().filter_map(|it| match it {
            Variable::Parameter(it) if it.callable == signature.callable => Some(it),
            _ => None,
        });
        let arguments = self.placed_arguments(signature, call, via_type);
        let argument = |parameter: ParameterRef| {
            let given = arguments.iter().find(|(place, _)| *place == parameter.place);
            given.map(|&(_, expr)| In(call.0, expr))
        };
        if own.all(|&it| self.passes_all(table, it, argument(it))) {
            self.used_variables().extend(&used);
            return result;
        }
        let (file, callable) = (signature.callable.0, &self.world[signature.callable]);
        let returned = callable.results.iter().filter_map(|&it| self.parameter_named(In(file, it)));
        let returned =
            returned.filter(|it| it.callable == signature.callable && !callable.is_async);
        let given = Vec::from_iter(returned.filter_map(argument));
        Value::either(given.into_iter().map(|it| self.value(it)))
    }

    /// Whether no other call passes anything for `parameter` that `argument` is not.
    fn passes_all(
        &mut self,
        table: &PassedTable,
        parameter: ParameterRef,
        argument: Option<ExprRef>,
    ) -> bool {
        let declared = &self.world[parameter.callable].parameters[parameter.place as usize];
        let argument = argument.or(declared.default.map(|it| In(parameter.callable.0, it)));
        let given = argument.map_or(Value::Unknown, |it| self.value(it));
        let given = Vec::from_iter(given.alternatives().iter().map(|it| Passed::of(it).value()));
        table.values(Variable::Parameter(parameter)).all(|value| given.contains(&value))
    }
}
