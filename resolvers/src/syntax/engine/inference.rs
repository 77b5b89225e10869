//! What a call's arguments say about its generics, and what the call expects of them.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::TypeCall;
use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{FileIx, SymbolRef};

use super::generics::is_open;
use super::{Engine, Plan};
use crate::syntax::value::{Signature, Substitution, Value};

impl Engine<'_> {
    /// The type that a call expects for one of its arguments.
    pub fn expected(&mut self, call: ExprRef, index: usize) -> Value {
        let Some(plan) = self.plan(call) else { return Value::Unknown };
        let Some(signature) = plan.chosen.first() else {
            // `Listener { }` makes an instance of a functional interface from the lambda.
            if let Some(made) = plan.constructs.clone().filter(|_| {
                self.semantics.expressions.type_call == TypeCall::ConstructsOrWrapsLambda
            }) {
                return made;
            }
            return if plan.callee.is_unexplained() {
                Value::Unexplained(None)
            } else if plan.callee == Value::Opaque || plan.callee.is_outside() {
                Value::Opaque
            } else {
                Value::Unknown
            };
        };
        let arguments = self.arguments(signature, call, plan.via_type);
        let Some(argument) = arguments.iter().find(|argument| argument.index == index) else {
            return Value::Unknown;
        };
        let mut wanted = self.parameter_type(signature, argument);
        if let Value::Parameter(generic) = wanted
            && !signature.substitution.get(generic).is_some_and(Value::is_known)
        {
            wanted = Value::all(self.bounds(generic));
        }
        let substitution = self.infer(&plan, signature, call, index);
        self.substitute(&wanted, &substitution)
    }

    /// The callee's generics, from the arguments. Closures count only before `closures_before`,
    /// since a later one may be waiting for this answer.
    pub fn infer(
        &mut self,
        plan: &Plan,
        signature: &Signature,
        call: ExprRef,
        closures_before: usize,
    ) -> Substitution {
        let (world, file) = (self.world, signature.callable.0);
        let mut substitution = (*signature.substitution).clone();
        let written = plan.generics.iter().cloned().chain(std::iter::repeat(Value::Unknown));
        for (&generic, mut value) in world[signature.callable].generics.iter().zip(written) {
            // The receiver of an extension function has already said something.
            if world[signature.callable].extends.is_some() && !value.is_known() {
                value = substitution.get(In(file, generic)).cloned().unwrap_or(value);
            }
            substitution.parameters.retain(|(known, _)| *known != In(file, generic));
            substitution.infer(In(file, generic), value);
        }
        if let Some((receiver, taken)) = self.passed_to_extension(signature, call, plan.via_type) {
            self.unify(&taken, &receiver, &mut substitution);
        }
        let mut arguments = self.arguments(signature, call, plan.via_type);
        arguments.sort_by_key(|argument| self.is_contextual(call.0, argument.expr));
        let mut context = match world[call] {
            Expr::Call { expected, .. } if expected != ExprIx::UNKNOWN => {
                Some(In(call.0, expected))
            }
            _ => None,
        };
        for argument in arguments {
            // What the result must be says less than plain arguments, and more than closures.
            if let Some(expected) = context.take_if(|_| self.is_contextual(call.0, argument.expr)) {
                let (result, expected) =
                    (self.result(signature, &Substitution::default()), self.value(expected));
                self.unify(&result, &expected, &mut substitution);
            }
            if argument.index < closures_before || !self.is_contextual(call.0, argument.expr) {
                let pattern = self.parameter_type(signature, &argument);
                if is_open(&pattern) {
                    let actual = self.value(In(call.0, argument.expr));
                    self.unify(&pattern, &actual, &mut substitution);
                }
            }
        }
        // A receiver that is passed first says what `Self` is.
        if let Some(receiver) = self.passed_receiver(signature, call, plan.via_type) {
            let receiver = self.value(receiver);
            if let Some(owner) = signature.symbol.and_then(|symbol| self.receiver_type(symbol)) {
                self.unify(&owner, &receiver, &mut substitution);
            }
        }
        substitution
    }

    /// The type whose member `symbol` is.
    pub fn receiver_type(&mut self, symbol: SymbolRef) -> Option<Value> {
        let is_it = |meaning: &Meaning| *meaning == Meaning::Symbol(symbol.symbol);
        let binding = self
            .world
            .facts(symbol.file)
            .bindings
            .iter()
            .find(|binding| is_it(&binding.meaning))?;
        Some(self.this(In(symbol.file, binding.scope)))
    }

    fn is_contextual(&self, file: FileIx, expr: ExprIx) -> bool {
        matches!(self.world[In(file, expr)], Expr::Function(_) | Expr::Object(_))
    }
}
