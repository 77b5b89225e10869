//! The untyped parameters and fields, what they hold, and which of them an evaluation depends on.

use std::rc::Rc;

use kg_languages::modules::{BindingRef, ExprRef, In};
use kg_model::facts::{
    Binding, BindingIx, Callable, CallableIx, Expr, ExprIx, Meaning, Parameter, ParameterKind,
};
use kg_model::{FileIx, SymbolRef};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::syntax::engine::Engine;
use crate::syntax::value::Value;

/// An evaluation remembers this many of the variables that it depends on.
const MAX_VARIABLES_USED: usize = 8;

/// Something without a type, to which other code gives its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Variable {
    Parameter(ParameterRef),
    /// A field, or a variable of a module, that starts out empty: `self.plugins = []`.
    Field(SymbolRef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ParameterRef {
    pub callable: In<CallableIx>,
    pub place: u32,
}

/// The untyped parameters of one file, by the binding that the function's body sees.
pub struct ParameterIndex(FxHashMap<BindingIx, ParameterRef>);

/// The variables that an evaluation depends on. For nearly all, there are none.
#[derive(Clone, Default)]
pub struct UsedVariables(Option<Rc<Used>>);

#[derive(Clone, Default)]
struct Used {
    variables: Vec<Variable>,
    meets_outside: bool,
}

impl ParameterIndex {
    /// Of the parameters among these bindings, which are either all of the interface or all others.
    pub fn of<'f>(
        file: FileIx,
        callables: impl Iterator<Item = (usize, &'f Callable)>,
        bindings: impl Iterator<Item = (usize, &'f Binding)>,
    ) -> Self {
        let mut untyped = FxHashMap::default();
        for (index, callable) in callables {
            for (place, parameter) in (0..).zip(&callable.parameters) {
                if let Some(scope) = callable.scope.filter(|_| takes_arguments(parameter)) {
                    let callable = In(file, CallableIx::new(index));
                    untyped.insert((scope, &*parameter.name), ParameterRef { callable, place });
                }
            }
        }
        // A parameter is bound before any local of its name.
        let bindings = bindings.filter(|(_, it)| it.from == 0);
        let found = bindings.filter_map(|(index, binding)| {
            // A variable may have a sigil that the name of its parameter lacks, as `$cart` does.
            let mut names = [Some(&*binding.name), binding.name.strip_prefix('$')].into_iter();
            let parameter = names.find_map(|name| untyped.remove(&(binding.scope, name?)))?;
            Some((BindingIx::new(index), parameter))
        });
        Self(found.collect())
    }
}

impl UsedVariables {
    pub fn as_slice(&self) -> &[Variable] {
        self.0.as_deref().map_or(&[], |it| &it.variables)
    }

    /// Whether a value from outside the project may take the place of what is passed, as it does
    /// after `stream = stream or io.BytesIO()`.
    pub fn meets_outside(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.meets_outside)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn extend(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (None, Some(_)) => self.0 = other.0.clone(),
            (Some(_), Some(other)) => {
                other.variables.iter().for_each(|&it| self.add(it));
                if other.meets_outside {
                    self.note_outside();
                }
            }
        }
    }

    pub fn add(&mut self, variable: Variable) {
        let known = self.as_slice();
        if known.len() < MAX_VARIABLES_USED && !known.contains(&variable) {
            Rc::make_mut(self.0.get_or_insert_default()).variables.push(variable);
        }
    }

    fn note_outside(&mut self) {
        Rc::make_mut(self.0.get_or_insert_default()).meets_outside = true;
    }
}

impl Engine<'_> {
    /// What a local holds, where `own` is what it is bound to.
    pub fn local(&mut self, binding: BindingRef, own: ExprIx) -> Value {
        let own = In(binding.0, own);
        let value = self.value(own);
        let Some(parameter) = self.parameter_at(binding) else { return value };
        // In `pets.forEach(pet => …)`, the closure's surroundings say all there is to know.
        if value != Value::Unknown && matches!(self.world[own], Expr::ParameterOf { .. }) {
            return value;
        }
        self.with_passed(Variable::Parameter(parameter), value)
    }

    /// What a symbol holds, where its own file gives it `value`.
    pub fn field(&mut self, symbol: SymbolRef, value: Value) -> Value {
        if !self.follows_arguments {
            return value;
        }
        let is_empty = |part: &Value| match part {
            Value::Object(scope, _) => self.world.bindings_of(*scope).next().is_none(),
            _ => !part.is_known() || part.arguments().iter().any(|it| !it.is_known()),
        };
        match self.takes_stores(symbol) && value.alternatives().iter().any(is_empty) {
            true => self.with_passed(Variable::Field(symbol), value),
            false => value,
        }
    }

    /// Notes a value that a variable may hold in place of another.
    pub fn note_alternative(&mut self, value: &Value) {
        if self.passed.is_some() && (*value == Value::Opaque || value.is_unexplained()) {
            self.used_variables().note_outside();
        }
    }

    /// Whether the symbol is a field or a variable of the project without a declared type.
    pub(super) fn takes_stores(&self, at: SymbolRef) -> bool {
        let is_untyped = |it| !matches!(self.world[In(at.file, it)], Expr::Instance(_));
        self.world.is_project(at)
            && self.world[at].kind.is_data()
            && self.world[at].value.is_some_and(is_untyped)
    }

    /// The parameter that `at` names, unless it has been reassigned or narrowed by then.
    pub(super) fn parameter_named(&self, at: ExprRef) -> Option<ParameterRef> {
        let (world, file) = (self.world, at.0);
        let Expr::Name { name, scope, at } = &world[at] else { return None };
        let scopes = std::iter::successors(Some(*scope), |&scope| world[In(file, scope)].parent);
        let mut bindings = scopes.flat_map(|scope| world.bindings(In(file, scope), name));
        let binding = bindings.find(|&it| (world[it].from..world[it].until).contains(at))?;
        self.parameter_at(binding).filter(|_| matches!(world[binding].meaning, Meaning::Local(_)))
    }

    fn with_passed(&mut self, variable: Variable, own: Value) -> Value {
        self.used_variables().add(variable);
        let Some(table) = self.passed.filter(|it| it.count(variable) > 0) else { return own };
        // A list of cats and a list of dogs make one list of either, whose methods give both.
        let mut parts = Vec::<Value>::new();
        for part in table.values(variable).chain(own.alternatives().iter().cloned()) {
            let is_alike = |it: &&mut Value| {
                let count = part.arguments().len();
                count > 0 && it.head() == part.head() && it.arguments().len() == count
            };
            match parts.iter_mut().find(is_alike) {
                Some(Value::Instance(_, known)) => {
                    let pairs = known.iter().zip(part.arguments());
                    *known = pairs.map(|(a, b)| Value::either([a.clone(), b.clone()])).collect();
                }
                _ => parts.push(part),
            }
        }
        Value::either(parts)
    }

    fn parameter_at(&self, binding: BindingRef) -> Option<ParameterRef> {
        if !self.follows_arguments || self.world[binding].from != 0 {
            return None;
        }
        self.world.parameters(binding).0.get(&binding.1).copied()
    }
}

/// Whether the parameter holds what is passed for it, and not a declared type or a list of arguments.
pub(super) fn takes_arguments(parameter: &Parameter) -> bool {
    parameter.ty.is_none() && parameter.kind != ParameterKind::Variadic
}
