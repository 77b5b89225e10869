//! Follows the locals of Go and Rust, whose walks record assignments, and chains of calls.

use kg_languages::modules::BindingRef;
use kg_model::SymbolRef;
use kg_model::facts::{BindingIx, CallableIx, Expr, Meaning};
use kg_resolvers::framework::{Call, Code, ExprRef, In};
use rustc_hash::FxHashMap;

/// How many steps one value is followed through.
pub(crate) const MAX_STEPS: usize = 32;
/// How many of the assignments before a name are searched for one to that name.
const MAX_ASSIGNMENTS: usize = 512;

/// As [`Code::step`], but a local holds what it was last assigned above `at`.
pub(crate) fn step(code: &mut Code, at: ExprRef) -> Option<ExprRef> {
    match code.expr(at) {
        // Rust's walk notes later assignments beside the first value.
        Expr::Refine { value, .. } => Some(In(at.0, *value)),
        _ => assigned_above(code, at).first().copied().or_else(|| code.step(at)),
    }
}

/// `at`, and each expression that it is followed through.
pub(crate) fn trail(code: &mut Code, at: ExprRef) -> Vec<ExprRef> {
    std::iter::successors(Some(at), |&it| step(code, it)).take(MAX_STEPS).collect()
}

/// The values that are recorded for the target of an assignment, or for a declared type.
pub(crate) fn assigned(code: &Code, In(file, target): ExprRef) -> Vec<ExprRef> {
    let all = &code.facts_of(file).initialisers;
    let later = all[all.partition_point(|it| it.0 < target)..].iter();
    later.take_while(|it| it.0 == target).map(|it| In(file, it.1)).collect()
}

/// The local or the parameter that a bare name means, and what it starts out as.
pub(crate) fn local(code: &Code, at: ExprRef) -> Option<(BindingRef, ExprRef)> {
    let binding = code.binding(at)?;
    match code.facts_of(at.0)[binding.1].meaning {
        Meaning::Local(value) => Some((binding, In(at.0, value))),
        _ => None,
    }
}

/// The `T` of a value that is declared as a `T`.
pub(crate) fn declared_type(code: &Code, value: ExprRef) -> Option<ExprRef> {
    match code.expr(value) {
        Expr::Instance(ty) => Some(In(value.0, *ty)),
        _ => None,
    }
}

/// The type that a literal has, or that a field, a variable or a local is declared with.
pub(crate) fn type_as_written(code: &mut Code, at: ExprRef) -> Option<ExprRef> {
    let slot = code.target(at).and_then(|it| Some(In(it.file, code.symbol(it).value?)));
    declared_type(code, slot.or_else(|| Some(local(code, at)?.1)).unwrap_or(at))
}

/// The function that a closure is the whole of, as an inline handler is.
pub(crate) fn symbol_of_closure(code: &Code, In(file, at): ExprRef) -> Option<SymbolRef> {
    let facts = code.facts_of(file);
    let Expr::Function(callable) = facts[at] else { return None };
    let symbol = facts[facts[callable].scope?].owner;
    facts[symbol].callables.contains(&callable).then_some(SymbolRef { file, symbol })
}

/// The binding of the nth parameter. Rust's parameters have no names in the facts.
pub(crate) fn parameter(
    code: &Code,
    In(file, at): In<CallableIx>,
    place: usize,
) -> Option<BindingRef> {
    let facts = code.facts_of(file);
    let (scope, wanted) = (facts[at].scope?, facts[at].parameters.get(place)?);
    let mut all = facts.bindings.iter().enumerate().filter(|it| it.1.scope == scope);
    let found = all.find(|(_, it)| match it.meaning {
        _ if !wanted.name.is_empty() => it.name == wanted.name,
        Meaning::Local(value) => match (&facts[value], wanted.ty) {
            (Expr::Instance(ty), Some(wanted)) => *ty == wanted,
            (Expr::ParameterOf { index, .. }, None) => *index as usize == place,
            _ => false,
        },
        _ => false,
    });
    found.map(|it| In(file, BindingIx::new(it.0)))
}

/// For each call of this file that another is chained to, that other: `b()` for the `a()` of `a().b()`.
pub(crate) fn chained_calls<'w>(code: &Code<'_, 'w>) -> FxHashMap<ExprRef, Call<'w>> {
    let is_call = |it: &ExprRef| code.call(*it).is_some();
    code.calls().filter_map(|call| Some((call.receiver.filter(is_call)?, call))).collect()
}

/// What a local is assigned above `at`, latest first.
pub(crate) fn assigned_above(code: &Code, at @ In(file, used): ExprRef) -> Vec<ExprRef> {
    let (Expr::Name { name, .. }, Some((binding, _))) = (code.expr(at), local(code, at)) else {
        return Vec::new();
    };
    let facts = code.facts_of(file);
    let earlier = &facts.initialisers[..facts.initialisers.partition_point(|it| it.0 < used)];
    let found = earlier.iter().rev().take(MAX_ASSIGNMENTS).filter(|it| {
        matches!(&facts[it.0], Expr::Name { name: other, .. } if other == name)
            && code.binding(In(file, it.0)) == Some(binding)
    });
    found.map(|it| In(file, it.1)).collect()
}
