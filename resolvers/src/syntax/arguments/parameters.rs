//! Which locals are untyped parameters, and which of those an evaluation depends on.

use std::rc::Rc;

use kg_languages::modules::{BindingRef, ExprRef, In};
use kg_languages::semantics::UntypedParameters;
use kg_model::facts::{BindingIx, CallableIx, Expr, ExprIx, Meaning, Parameter, ParameterKind};
use kg_model::{FileFacts, FileIx};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::syntax::engine::Engine;
use crate::syntax::value::Value;

/// An evaluation remembers this many of the parameters that it depends on.
const MAX_PARAMETERS_USED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ParameterRef {
    pub callable: In<CallableIx>,
    pub place: u32,
}

/// The untyped parameters of one file, by the binding that the function's body sees.
pub struct ParameterIndex(FxHashMap<BindingIx, ParameterRef>);

/// The untyped parameters that an evaluation depends on. For nearly all, there are none.
#[derive(Clone, Default)]
pub struct UsedParameters(Option<Rc<Vec<ParameterRef>>>);

impl ParameterIndex {
    pub fn of(file: FileIx, facts: &FileFacts) -> Self {
        let mut untyped = FxHashMap::default();
        for (index, callable) in facts.callables.iter().enumerate() {
            for (place, parameter) in (0..).zip(&callable.parameters) {
                if let Some(scope) = callable.scope.filter(|_| takes_arguments(parameter)) {
                    let callable = In(file, CallableIx::new(index));
                    untyped.insert((scope, &*parameter.name), ParameterRef { callable, place });
                }
            }
        }
        // A parameter is bound before any local of its name.
        let bindings = facts.bindings.iter().enumerate().filter(|(_, it)| it.from == 0);
        let found = bindings.filter_map(|(index, binding)| {
            // A variable may have a sigil that the name of its parameter lacks, as `$cart` does.
            let mut names = [Some(&*binding.name), binding.name.strip_prefix('$')].into_iter();
            let parameter = names.find_map(|name| untyped.remove(&(binding.scope, name?)))?;
            Some((BindingIx::new(index), parameter))
        });
        Self(found.collect())
    }
}

impl UsedParameters {
    pub fn as_slice(&self) -> &[ParameterRef] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn extend(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (None, Some(_)) => self.0 = other.0.clone(),
            (Some(_), Some(others)) => others.iter().for_each(|&it| self.add(it)),
        }
    }

    pub fn add(&mut self, parameter: ParameterRef) {
        let known = self.as_slice();
        if known.len() < MAX_PARAMETERS_USED && !known.contains(&parameter) {
            Rc::make_mut(self.0.get_or_insert_default()).push(parameter);
        }
    }
}

impl Engine<'_> {
    pub fn follows_arguments(&self) -> bool {
        self.semantics.expressions.untyped_parameters == UntypedParameters::FromCallers
    }

    /// What a local holds, where `own` is what it is bound to.
    pub fn local(&mut self, binding: BindingRef, own: ExprIx) -> Value {
        let own = In(binding.0, own);
        let value = self.value(own);
        let Some(parameter) = self.parameter_at(binding) else { return value };
        // In `pets.forEach(pet => …)`, the closure's surroundings say all there is to know.
        if value != Value::Unknown && matches!(self.world[own], Expr::ParameterOf { .. }) {
            return value;
        }
        self.used_parameters().add(parameter);
        match self.passed {
            Some(table) => Value::either(table.values(parameter).chain([value])),
            None => value,
        }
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

    fn parameter_at(&self, binding: BindingRef) -> Option<ParameterRef> {
        if !self.follows_arguments() || self.world[binding].from != 0 {
            return None;
        }
        self.world.parameters(binding.0).0.get(&binding.1).copied()
    }
}

/// Whether the parameter holds what is passed for it, and not a declared type or a list of arguments.
pub(super) fn takes_arguments(parameter: &Parameter) -> bool {
    parameter.ty.is_none() && parameter.kind != ParameterKind::Variadic
}
