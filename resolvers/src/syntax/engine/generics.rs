//! Type parameters: binding them, inferring them and putting values in their place.

use std::rc::Rc;

use kg_languages::modules::{BindingRef, In};
use kg_languages::semantics::{TypeParameters, Want};
use kg_model::facts::Meaning;
use kg_model::{Name, SymbolKind, SymbolRef};

use super::Engine;
use crate::syntax::value::{Head, Signature, Substitution, Value};

impl Engine<'_> {
    pub fn generics(&mut self, at: SymbolRef) -> Rc<[BindingRef]> {
        let symbol = &self.world[at];
        let ordering = match self.semantics.expressions.type_parameters {
            TypeParameters::FromBases { ordering } if symbol.generics.is_empty() => ordering,
            _ => return symbol.generics.iter().map(|&generic| In(at.file, generic)).collect(),
        };
        let compute = |this: &mut Self| {
            let mut generics = Vec::new();
            // `Generic[K, V]` comes last, and settles their order.
            let bases: Vec<_> =
                symbol.bases.iter().map(|base| this.ty(In(at.file, base.ty))).collect();
            let ordering = bases
                .iter()
                .filter(|base| this.outside_name(base).is_some_and(|it| ordering.contains(&it)));
            for base in ordering.chain(&bases) {
                base.any(&mut |part| {
                    if let Value::Parameter(generic) = part
                        && !generics.contains(generic)
                    {
                        generics.push(*generic);
                    }
                    false
                });
            }
            generics.into()
        };
        self.memoised(|memos| &mut memos.generics, at, compute).unwrap_or_default()
    }

    /// The type as its own members see it.
    pub fn own_instance(&mut self, symbol: SymbolRef) -> Value {
        Value::instance(symbol, self.generics(symbol).iter().copied().map(Value::Parameter))
    }

    pub fn bind_generics(&mut self, symbol: SymbolRef, arguments: &[Value]) -> Substitution {
        let arguments = arguments.iter().cloned().chain(std::iter::repeat(Value::Unknown));
        let mut parameters: Vec<_> =
            self.generics(symbol).iter().copied().zip(arguments.clone()).collect();
        // Each part of a type has type parameters of its own.
        for part in self
            .parts(symbol)
            .take_while(|_| !parameters.is_empty())
            .filter(|&part| part != symbol)
            .collect::<Vec<_>>()
        {
            let generics = self.world[part].generics.iter();
            parameters
                .extend(generics.map(|&generic| In(part.file, generic)).zip(arguments.clone()));
        }
        Substitution { this: None, parameters }
    }

    pub fn bounds(&mut self, parameter: BindingRef) -> Vec<Value> {
        match &self.world[parameter].meaning {
            Meaning::TypeParameter { bounds, .. } => self.types(parameter.0, bounds),
            _ => Vec::new(),
        }
    }

    pub fn is_associated_type(&self, at: SymbolRef) -> bool {
        let in_trait = || {
            self.world.parent(at).is_some_and(|parent| self.world[parent].kind == SymbolKind::Trait)
        };
        self.world[at].kind == SymbolKind::Type && self.world[at].value.is_none() && in_trait()
    }

    pub fn substitute(&mut self, value: &Value, by: &Substitution) -> Value {
        if by.is_empty() {
            return value.clone();
        }
        let mut each = |parts: &[Value]| {
            parts.iter().map(|part| self.substitute(part, by)).collect::<Vec<_>>()
        };
        match value {
            Value::Parameter(parameter) => match by.get(*parameter) {
                Some(Value::Unknown) => {
                    // A default may mention the other parameters, and a bound even this one.
                    let (fallback, mut others) = (self.uninferred(*parameter), by.clone());
                    others.parameters.retain(|(other, _)| other != parameter);
                    self.nested(|this| this.substitute(&fallback, &others).bounded())
                        .unwrap_or(Value::Unknown)
                }
                Some(known) => known.clone(),
                None => value.clone(),
            },
            Value::This(declared) => {
                by.this.clone().unwrap_or_else(|| self.substitute(declared, by))
            }
            Value::Instance(_, arguments) if arguments.is_empty() => value.clone(),
            Value::Instance(head, arguments) => {
                let arguments = each(arguments);
                match *head {
                    Head::Symbol(symbol) if self.is_associated_type(symbol) => {
                        self.associated_type(symbol, arguments)
                    }
                    _ => Value::Instance(head.clone(), arguments.into()),
                }
            }
            Value::Tuple(items) => Value::Tuple(each(items).into()),
            Value::Either(parts) => Value::either(each(parts)),
            Value::All(parts) => Value::all(each(parts)),
            Value::Lookup(of, name) => {
                let of = self.substitute(of, by);
                self.lookup_type(of, name)
            }
            Value::Class(instance) => self.substitute(instance, by).class(),
            Value::Object(scope, inner) => Value::Object(*scope, self.compose(inner, by)),
            Value::Function(signatures) => {
                let composed = signatures.iter().map(|signature| Signature {
                    substitution: self.compose(&signature.substitution, by),
                    ..*signature
                });
                Value::Function(composed.collect())
            }
            Value::Unknown
            | Value::Null
            | Value::Opaque
            | Value::Unexplained(_)
            | Value::Module(_) => value.clone(),
        }
    }

    /// Learns the parameters in `pattern` from a value that was passed for it.
    pub fn unify(&mut self, pattern: &Value, actual: &Value, into: &mut Substitution) {
        if *actual != Value::Unknown && *actual != Value::Null && is_open(pattern) {
            self.nested(|this| this.unify_known(pattern, actual, into));
        }
    }

    /// Fills the generic arguments that `value` leaves open from those of `by`, a collection or
    /// another value of the same type.
    pub fn refine(&mut self, value: &Value, by: &Value) -> Value {
        let Some(symbol) = value.symbol() else {
            return if value.is_known() { value.clone() } else { by.clone() };
        };
        let count = self.generics(symbol).len();
        let sources = match by.arguments() {
            _ if by.head() == value.head() => by.arguments().to_vec(),
            _ if self.world.is_project(symbol) => return value.clone(),
            // Results or options, collected into one that holds a collection.
            [item]
                if item.head() == value.head()
                    && value.arguments().first().is_some_and(Value::is_known) =>
            {
                let inner = by.head().map(|list| {
                    Value::Instance(
                        list.clone(),
                        item.arguments().iter().take(1).cloned().collect(),
                    )
                });
                inner.into_iter().collect()
            }
            [Value::Tuple(pair)] if count == 2 => pair.to_vec(),
            items => items.to_vec(),
        };
        let arguments = (0..count).map(|place| {
            let [own, source] = [value.arguments(), &sources]
                .map(|list| list.get(place).unwrap_or(&Value::Unknown));
            self.refine(own, source)
        });
        Value::instance(symbol, arguments.collect::<Vec<_>>())
    }

    /// The type `of["name"]`. It waits while `of` may still be replaced.
    pub fn lookup_type(&mut self, of: Value, name: &Name) -> Value {
        match of {
            Value::Parameter(_) | Value::This(_) | Value::Lookup(..) => {
                Value::Lookup(Rc::new(of), name.clone())
            }
            _ => self.member_value(&of, name),
        }
    }

    /// What a waiting lookup is known to be so far.
    pub fn settled(&mut self, value: &Value) -> Option<Value> {
        let Value::Lookup(of, name) = value else { return None };
        Some(self.member_value(of, name))
    }

    fn unify_known(&mut self, pattern: &Value, actual: &Value, into: &mut Substitution) {
        match (pattern, actual.plain()) {
            (Value::Parameter(parameter), _)
                if !into.get(*parameter).is_some_and(Value::is_known) =>
            {
                into.infer(*parameter, actual.plain().clone());
                for bound in if actual.is_known() { self.bounds(*parameter) } else { Vec::new() } {
                    self.unify(&bound, actual, into);
                }
            }
            (Value::Parameter(_), _) => {}
            (Value::Either(parts) | Value::All(parts), _) => {
                // In `T | Promise<T>`, a bare `T` would take the promise whole.
                let (bare, shaped): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| matches!(part, Value::Parameter(_)));
                shaped.into_iter().chain(bare).for_each(|part| self.unify(part, actual, into));
            }
            (_, Value::Either(parts)) => {
                parts.iter().for_each(|part| self.unify(pattern, part, into))
            }
            (Value::This(pattern), _) => self.unify(pattern, actual, into),
            (Value::Class(pattern), Value::Class(actual)) => self.unify(pattern, actual, into),
            (Value::Tuple(patterns), Value::Tuple(actuals)) => {
                self.unify_each(patterns, actuals, into)
            }
            (Value::Function(_), _) | (_, Value::Function(_)) => {
                if let (Some(wanted), Some(given)) =
                    (self.signatures(pattern).first(), self.signatures(actual).first())
                {
                    let wanted = self.result(wanted, &wanted.substitution);
                    if is_open(&wanted) {
                        let given = match actual {
                            Value::Class(instance) => (**instance).clone(),
                            _ => self.result(given, &given.substitution),
                        };
                        self.unify(&wanted, &given, into);
                    }
                }
            }
            (Value::Object(..), _) => {
                let constructs = self.instance_of(pattern);
                let given =
                    if is_open(&constructs) { self.instance_of(actual) } else { Value::Unknown };
                self.unify(&constructs, &given, into);
            }
            (Value::Instance(head, patterns), _) => {
                if let Some(ancestor) = self.as_type(actual, head) {
                    self.unify_each(patterns, ancestor.arguments(), into);
                }
            }
            _ => {}
        }
    }

    fn unify_each(&mut self, patterns: &[Value], actuals: &[Value], into: &mut Substitution) {
        patterns
            .iter()
            .zip(actuals)
            .for_each(|(pattern, actual)| self.unify(pattern, actual, into));
    }

    fn member_value(&mut self, of: &Value, name: &str) -> Value {
        let value = self.nested(|this| {
            let member = this.member(of, name, Want::Value);
            let value = this.value_of(&member);
            if matches!(of, Value::Parameter(_) | Value::This(_)) {
                this.settled(&value).unwrap_or(value)
            } else {
                value
            }
        });
        value.unwrap_or(Value::Unknown).bounded()
    }

    /// What a parameter stands for when nothing says.
    fn uninferred(&mut self, parameter: BindingRef) -> Value {
        match self.world[parameter].meaning {
            Meaning::TypeParameter { default: Some(default), .. }
                if self.ty(In(parameter.0, default)).is_known() =>
            {
                self.ty(In(parameter.0, default))
            }
            _ if self.semantics.expressions.type_parameters == TypeParameters::Monomorphised => {
                Value::Unknown
            }
            _ => Value::all(self.bounds(parameter)),
        }
    }

    fn associated_type(&mut self, declared: SymbolRef, owner: Vec<Value>) -> Value {
        let name = &self.world[declared].name;
        let concrete = self.nested(|this| {
            match this.declared_member(owner.first()?, name, Want::Type, true)? {
                named if named.first() == Some(declared) => None,
                named => {
                    let class = this.value_of(&named);
                    Some(this.instance_of(&class))
                }
            }
        });
        match owner.first() {
            Some(owner) if !owner.is_known() => Value::Unknown,
            _ => concrete.flatten().unwrap_or_else(|| Value::instance(declared, owner)),
        }
    }

    fn compose(&mut self, inner: &Substitution, outer: &Substitution) -> Rc<Substitution> {
        let this = inner
            .this
            .as_ref()
            .map(|this| self.substitute(this, outer))
            .or_else(|| outer.this.clone());
        let mut parameters: Vec<_> = inner
            .parameters
            .iter()
            .map(|(parameter, value)| (*parameter, self.substitute(value, outer)))
            .collect();
        parameters.extend(
            outer
                .parameters
                .iter()
                .filter(|(parameter, _)| inner.get(*parameter).is_none())
                .cloned(),
        );
        Rc::new(Substitution { this, parameters })
    }
}

/// Whether a value may mention a type parameter. Functions and objects are not looked into.
pub(super) fn is_open(value: &Value) -> bool {
    value.any(&mut |part| {
        matches!(part, Value::Parameter(_) | Value::Function(_) | Value::Object(..))
    })
}

/// Whether part of a value, or all of it, is not known.
pub(super) fn is_incomplete(value: &Value) -> bool {
    value.arguments().is_empty() || value.any(&mut |part| !part.is_known())
}
