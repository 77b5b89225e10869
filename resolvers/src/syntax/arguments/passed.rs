//! The value of an argument, in a form that can be stored and shared between threads.

use std::rc::Rc;

use kg_languages::modules::{In, Module};
use kg_model::facts::{CallableIx, ScopeIx};
use kg_model::{FileIx, Name, SymbolRef};
use serde::{Deserialize, Serialize};

use crate::syntax::value::{Head, Signature, Value};

/// A [`Value`] without the type parameters and the receiver, which mean something only in the caller.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Passed {
    Instance(SymbolRef, Vec<Passed>),
    Class(Box<Passed>),
    Module(FileIx),
    Object(FileIx, ScopeIx),
    Function(FileIx, CallableIx, Option<SymbolRef>),
    Tuple(Vec<Passed>),
    Either(Vec<Passed>),
    All(Vec<Passed>),
    Foreign(Name, Vec<Passed>),
    Unknown,
}

impl Passed {
    pub fn of(value: &Value) -> Self {
        let each = |parts: &[Value]| parts.iter().map(Self::of).collect();
        match value.plain() {
            Value::Instance(Head::Symbol(symbol), parts) => Self::Instance(*symbol, each(parts)),
            Value::Instance(Head::Foreign(name), parts) => Self::Foreign(name.clone(), each(parts)),
            Value::Class(instance) => Self::Class(Box::new(Self::of(instance))),
            Value::Module(Module::File(file)) => Self::Module(*file),
            Value::Object(In(file, scope), _) => Self::Object(*file, *scope),
            Value::Function(signatures) if let Some(last) = signatures.last() => {
                Self::Function(last.callable.0, last.callable.1, last.symbol)
            }
            Value::Tuple(parts) => Self::Tuple(each(parts)),
            Value::Either(parts) => Self::Either(each(parts)),
            Value::All(parts) => Self::All(each(parts)),
            _ => Self::Unknown,
        }
    }

    pub fn value(&self) -> Value {
        let each = |parts: &[Self]| Vec::from_iter(parts.iter().map(Self::value));
        match self {
            Self::Instance(symbol, parts) => Value::instance(*symbol, each(parts)),
            Self::Foreign(name, parts) => {
                Value::Instance(Head::Foreign(name.clone()), each(parts).into())
            }
            Self::Class(instance) => instance.value().class(),
            Self::Module(file) => Value::Module(Module::File(*file)),
            Self::Object(file, scope) => Value::Object(In(*file, *scope), Rc::default()),
            &Self::Function(file, callable, symbol) => {
                let (callable, substitution) = (In(file, callable), Rc::default());
                Value::Function([Signature { callable, symbol, substitution }].into())
            }
            Self::Tuple(parts) => Value::Tuple(each(parts).into()),
            Self::Either(parts) => Value::either(each(parts)),
            Self::All(parts) => Value::all(each(parts)),
            Self::Unknown => Value::Unknown,
        }
    }

    /// Whether `test` holds for a file that declares this value, or one within it.
    pub fn any_file(&self, test: &impl Fn(FileIx) -> bool) -> bool {
        let any = |parts: &[Self]| parts.iter().any(|part| part.any_file(test));
        match self {
            Self::Instance(symbol, parts) => test(symbol.file) || any(parts),
            Self::Class(instance) => instance.any_file(test),
            Self::Module(file) | Self::Object(file, _) | Self::Function(file, ..) => test(*file),
            Self::Tuple(parts) | Self::Either(parts) | Self::All(parts) => any(parts),
            Self::Foreign(_, parts) => any(parts),
            Self::Unknown => false,
        }
    }
}
