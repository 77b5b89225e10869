//! What a call runs, and what it gives.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::Want;
use kg_model::facts::{Expr, ExprIx, Meaning, ParameterKind, Receiver, protocol};
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef};

use super::Engine;
use super::generics::is_open;
use super::overloads::Argument;
use crate::syntax::value::{Candidate, Found, Named, Signature, Substitution, Value};

/// A function without a declared return type is typed by this many of its `return`s.
const MAX_RESULTS_SAMPLED: usize = 8;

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
    generics: Vec<Value>,
    via_type: bool,
}

impl Engine<'_> {
    pub fn plan(&mut self, call: ExprRef) -> Option<Rc<Plan>> {
        self.memoised(|memos| &mut memos.plans, call, |this| this.make_plan(call).map(Rc::new))?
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
        let mut named = match is_new && !self.rules.extends_values {
            true => self.named_type(name),
            false => self.named(name, self.want(name, true)),
        };
        if let Named::Value(Value::Module(module)) = named {
            named = self.whole_module(module).unwrap_or(named);
        }
        named = self.implementation_for(call, name).unwrap_or(named);
        if self.rules.tries_further_callees && !is_new && !self.may_take(&named, call) {
            let mut further = self.further_callees(name).into_iter();
            named = match further.find(|it| it.first().is_some() && self.may_take(it, call)) {
                Some(further) => further,
                None if self.rules.has_implicit_receivers => self.doubted(named),
                None => named,
            };
        }
        named = self.method_or_accessor(&named, call).unwrap_or(named);
        let mut callee = self.value_of(&named);
        // A class may be merged with a namespace or a value.
        if let Value::All(parts) = &callee
            && let Some(class) = parts.iter().find(|part| matches!(part, Value::Class(_)))
        {
            callee = class.clone();
        }
        let is_indexed = !generics.is_empty()
            && self.rules.brackets_index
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
            _ if is_new && !self.rules.extends_values => Some(self.ty(In(file, whole))),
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
        let chosen = self.choose_overload(signatures, call, via_type);
        let generics = if is_indexed { Vec::new() } else { self.types(file, generics) };
        Some(Plan { named, is_indexed, constructs, chosen, callee, generics, via_type })
    }

    /// What does not take the arguments may hide a member or an extension from outside.
    fn doubted(&mut self, callee: Named) -> Named {
        let value = self.value_of(&callee);
        let is_unfit = callee.first().is_some_and(|it| match self.world[it].kind {
            kind if kind.is_data() => value.head().is_some() && self.signatures(&value).is_empty(),
            kind => kind.is_function(),
        });
        if is_unfit { callee.by(Rule::Ambiguous) } else { callee }
    }

    /// Where a property's accessor has the name of methods, the arguments tell which is meant.
    fn method_or_accessor(&mut self, callee: &Named, call: ExprRef) -> Option<Named> {
        let (world, Named::Symbols(found)) = (self.world, callee) else { return None };
        let is_accessor =
            |it: &Candidate| world[it.symbol].is_property && world[it.symbol].kind.is_data();
        if !self.rules.inherits_overloads || !found.candidates.iter().any(is_accessor) {
            return None;
        }
        let (accessors, methods): (Vec<_>, _) =
            found.candidates.iter().cloned().partition(is_accessor);
        let only = |candidates| Named::Symbols(Rc::new(Found { candidates, ..(**found).clone() }));
        let methods =
            Some(only(methods)).filter(|it| it.first().is_some() && self.may_take(it, call));
        Some(methods.unwrap_or_else(|| only(accessors)))
    }

    /// Whether nothing rules out that the call means `callee`.
    fn may_take(&mut self, callee: &Named, call: ExprRef) -> bool {
        let value = self.value_of(callee);
        let signatures = self.signatures(&value);
        if signatures.is_empty() {
            let is_made = matches!(value, Value::Class(_));
            // Where a receiver need not be written, values and functions often share a name.
            let yields = self.rules.has_implicit_receivers && !callee.is_unknown();
            return is_made || value.symbol().is_none() && !yields;
        }
        let via_type = matches!(callee, Named::Symbols(found) if found.via_type);
        signatures.iter().any(|signature| self.is_applicable(signature, call, via_type))
    }

    /// In `Trait::method(value)` or `Trait::make()`, the method of the type that is passed or expected.
    fn implementation_for(&mut self, call: ExprRef, callee: ExprRef) -> Option<Named> {
        let (world, file) = (self.world, call.0);
        let (Expr::Path { qualifier, name }, Expr::Call { arguments, expected, .. }) =
            (&world[callee], &world[call])
        else {
            return None;
        };
        let interface = self.ty(In(file, *qualifier));
        let is_trait = |symbol: SymbolRef| {
            world[symbol].kind == SymbolKind::Trait || !world.is_project(symbol)
        };
        if !self.rules.has_traits
            || !matches!(interface, Value::Instance(..) | Value::Unexplained(Some(_)))
            || !interface.symbol().is_none_or(is_trait)
        {
            return None;
        }
        let sources = [(arguments.first().copied(), false), (Some(*expected), true)];
        sources.into_iter().find_map(|(source, is_static)| {
            let ty = self.value(In(file, source?));
            ty.symbol().filter(|&symbol| world.is_project(symbol))?;
            let found = self.trait_member(&ty, &interface, name, Want::Value)?;
            (world[found.first()?].is_static == is_static).then(|| found.by(Rule::InferredType))
        })
    }

    pub(super) fn call_result(&mut self, call: ExprRef) -> Value {
        let Some(plan) = self.plan(call) else { return Value::Unknown };
        if let Some(instance) = &plan.constructs {
            return self.constructed(instance, &plan, call);
        }
        if let Some(accessor) = plan
            .named
            .first()
            .filter(|&symbol| self.world[symbol].is_property && self.world[symbol].kind.is_data())
            .filter(|_| !self.rules.has_virtual_properties)
            // Where a property is never read by a call, this one calls what it holds.
            && (plan.chosen.is_empty() || self.want(call, true) != Want::Callable)
        {
            return if self.world.is_project(accessor) {
                plan.callee.clone()
            } else {
                Value::Unknown
            };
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
        let declared = self.result(signature, &Substitution::default());
        let needs_arguments = is_open(&declared);
        let substitution = if needs_arguments {
            self.infer(&plan, signature, call, usize::MAX)
        } else {
            (*signature.substitution).clone()
        };
        self.substitute(&declared, &substitution)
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

    /// The type that a call expects for one of its arguments.
    pub(super) fn expected(&mut self, call: ExprRef, index: usize) -> Value {
        let Some(plan) = self.plan(call) else { return Value::Unknown };
        let Some(signature) = plan.chosen.first() else {
            // `Listener { }` makes an instance of a functional interface from the lambda.
            if let Some(made) =
                plan.constructs.clone().filter(|_| self.rules.has_implicit_receivers)
            {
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

    pub(super) fn parameter_of(&mut self, function: &Value, index: usize) -> Value {
        if function.is_unexplained() {
            return Value::Unexplained(None);
        }
        if *function == Value::Opaque
            || matches!(function.head(), Some(crate::syntax::value::Head::Foreign(_)))
        {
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

    /// What a function returns.
    pub fn result(&mut self, signature: &Signature, substitution: &Substitution) -> Value {
        let (file, callable) = (signature.callable.0, &self.world[signature.callable]);
        let mut result = match callable.returns {
            Some(ty) => self.ty(In(file, ty)),
            None => Value::either(self.values(
                file,
                &callable.results[..callable.results.len().min(MAX_RESULTS_SAMPLED)],
            )),
        };
        if callable.is_async {
            if self.rules.extends_values {
                result = self.project(&result, kg_model::facts::Projection::Await);
            }
            result = self.standard_instance(self.rules.future_type, [result]);
        }
        self.substitute(&result, substitution)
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

    /// The ways to call a value.
    pub(super) fn signatures(&mut self, value: &Value) -> Vec<Signature> {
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
                match self
                    .rules
                    .has_traits
                    .then(|| self.protocol_value(value, protocol::DEREF))
                    .flatten()
                {
                    Some(inner) => self.nested(|this| this.signatures(&inner)).unwrap_or_default(),
                    None => self.protocol_signatures(value, protocol::CALL),
                }
            }
        }
    }

    /// The signatures of a member that syntax calls.
    pub(super) fn protocol_signatures(&mut self, receiver: &Value, name: &str) -> Vec<Signature> {
        let want = if self.rules.extends_values { Want::Value } else { Want::Method };
        match self.declared_member(receiver, name, want, false).map(|member| self.value_of(&member))
        {
            Some(Value::Function(signatures)) => signatures.to_vec(),
            _ => Vec::new(),
        }
    }

    fn constructors(&mut self, instance: &Value) -> Vec<Signature> {
        match instance.symbol() {
            // A Rust struct is its own constructor.
            Some(symbol) if !self.world[symbol].callables.is_empty() => {
                let substitution = Rc::new(self.bind_generics(symbol, instance.arguments()));
                self.signatures_of(&Candidate { symbol, substitution })
            }
            _ => self.protocol_signatures(instance, protocol::CONSTRUCTOR),
        }
    }

    /// The callee's generics, from the arguments. Closures count only before `closures_before`,
    /// since a later one may be waiting for this answer.
    fn infer(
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

    /// In a trait's method for an outside type, a call of its own name is nearly always that type's
    /// own method, and no recursion.
    pub fn forwards_to_namesake(&mut self, method: SymbolRef) -> bool {
        self.rules.has_traits
            && self.receiver_type(method).is_some_and(|owner| self.outside_name(&owner).is_some())
    }

    /// The type whose member `symbol` is.
    fn receiver_type(&mut self, symbol: SymbolRef) -> Option<Value> {
        let is_it = |meaning: &Meaning| *meaning == Meaning::Symbol(symbol.symbol);
        let binding = self
            .world
            .facts(symbol.file)
            .bindings
            .iter()
            .find(|binding| is_it(&binding.meaning))?;
        Some(self.this(In(symbol.file, binding.scope)))
    }

    pub(super) fn passed_receiver(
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
    pub(super) fn passed_to_extension(
        &mut self,
        signature: &Signature,
        call: ExprRef,
        via_type: bool,
    ) -> Option<(Value, Value)> {
        let extended = self.world[signature.callable].extends?;
        let receiver = self.passed_receiver(signature, call, via_type)?;
        Some((self.value(receiver), self.ty(In(signature.callable.0, extended))))
    }

    pub(super) fn parameter_type(&mut self, signature: &Signature, argument: &Argument) -> Value {
        let parameter =
            argument.parameter.map(|index| &self.world[signature.callable].parameters[index]);
        let ty = parameter.and_then(|parameter| parameter.ty).unwrap_or(ExprIx::UNKNOWN);
        self.ty(In(signature.callable.0, ty))
    }

    fn is_contextual(&self, file: FileIx, expr: ExprIx) -> bool {
        matches!(self.world[In(file, expr)], Expr::Function(_) | Expr::Object(_))
    }
}
