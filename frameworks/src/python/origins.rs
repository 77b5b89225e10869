//! Finds where a router or a client was made, also through `with`, loops, fixtures and parameters.

use kg_model::facts::{Expr, Meaning, Projection, ScopeKind};
use kg_model::{Name, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Provisions};

use super::pytest::fixtures;

/// How many expressions one value is followed through.
const MAX_STEPS: usize = 96;
/// How many calls of a function are asked what they give for a parameter.
const MAX_CALLERS: usize = 6;
/// Only the calls with an argument whose name has one of these are remembered, to keep them few.
const TELLING_WORDS: &[&str] = &["app", "api", "router", "blueprint", "bp", "client", "server"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Origin {
    pub at: ExprRef,
    /// The outermost call of a project's function that the value came out of.
    pub factory: Option<ExprRef>,
}

/// A parameter of a function. Its place does not count the receiver.
#[derive(Clone, Copy)]
pub(super) struct Parameter<'w> {
    pub function: SymbolRef,
    pub place: usize,
    pub name: &'w str,
}

/// One call of a function, which says what its parameters hold.
#[derive(Clone, Copy)]
pub(super) struct Caller<'w> {
    pub function: SymbolRef,
    pub call: Call<'w>,
}

impl Caller<'_> {
    /// The argument, if `at` is a parameter that this call gives one for.
    pub fn argument_for(&self, code: &Code, at: ExprRef) -> Option<ExprRef> {
        let parameter = parameter_at(code, at).filter(|it| it.function == self.function)?;
        self.call.argument(parameter.place, parameter.name)
    }

    /// The values of `at` in this call: the argument, or each item in a loop over the argument.
    pub fn values(&self, code: &mut Code, at: ExprRef) -> Vec<ExprRef> {
        let end = code.follow(at);
        match *code.expr(end) {
            _ if let Some(argument) = self.argument_for(code, at) => vec![argument],
            Expr::Project { of, how: Projection::Element }
                if let Some(list) = self.argument_for(code, In(end.0, of)) =>
            {
                code.items(list)
            }
            _ => vec![at],
        }
    }
}

/// Lets [`origins`] go from the `app` of `def install(app)` to that of `install(app)`.
pub(super) fn provide_calls(code: &mut Code, provisions: &mut Provisions) {
    let facts = code.facts();
    let is_telling = |argument: ExprRef| {
        let name = facts.spelled_name(argument.1).unwrap_or_default().to_ascii_lowercase();
        TELLING_WORDS.iter().any(|word| name.contains(word))
    };
    for call in code.calls() {
        let named = call.keywords().filter_map(|(name, _)| call.keyword(name));
        if call.positional().chain(named).any(is_telling)
            && let Some(function) = function_run_by(code, &call)
        {
            provisions.add(("python call", function), call.at);
        }
    }
}

/// The expressions that may have made the value.
pub(super) fn origins(code: &mut Code, at: ExprRef) -> Vec<Origin> {
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    let mut pending = vec![Origin { at, factory: None }];
    while let Some(origin) = pending.pop().filter(|_| seen.len() < MAX_STEPS) {
        if seen.contains(&origin) {
            continue;
        }
        seen.push(origin);
        let sources = sources(code, origin.at);
        found.extend(sources.is_empty().then_some(origin));
        let factory = origin.factory.or(code.call(origin.at).map(|it| it.at));
        pending.extend(sources.into_iter().rev().map(|at| Origin { at, factory }));
    }
    found
}

/// Which of these outside classes the expression is an instance of, or makes one of.
pub(super) fn class_among(code: &mut Code, at: ExprRef, classes: &str) -> Option<Name> {
    let ty = code.type_of(code.call(at).map_or(at, |call| call.callee));
    let ancestor = ty.alternatives().iter().find_map(|it| code.outside_ancestor(it, classes))?;
    code.outside_class_of(&ancestor)
}

/// What a function yields, or else returns.
pub(super) fn produced(code: &Code, function: SymbolRef) -> Vec<ExprRef> {
    let facts = code.facts_of(function.file);
    let results = code.symbol(function).callables.last().map(|&it| &facts[it].results[..]);
    match results {
        Some(&[only])
            if let Expr::Collection { ty, items } = &facts[only]
                && ty == "Iterator" =>
        {
            items.iter().map(|&it| In(function.file, it)).collect()
        }
        _ => code.results(function),
    }
}

/// The parameter that a bare name means.
pub(super) fn parameter_at<'w>(code: &Code<'_, 'w>, at: ExprRef) -> Option<Parameter<'w>> {
    let In(file, binding) = code.binding(at)?;
    let facts = code.facts_of(file);
    let (binding, scope) = (&facts[binding], &facts[facts[binding].scope]);
    let is_local = matches!(binding.meaning, Meaning::Local(_));
    if !is_local || binding.from != 0 || scope.kind != ScopeKind::Function {
        return None;
    }
    let callable = &facts[*facts[scope.owner].callables.last()?];
    let place = callable.parameters.iter().position(|it| it.name == binding.name)?;
    let function = SymbolRef { file, symbol: scope.owner };
    let parameter = Parameter { function, place, name: &binding.name };
    (callable.scope == Some(binding.scope)).then_some(parameter)
}

fn sources(code: &mut Code, at @ In(file, _): ExprRef) -> Vec<ExprRef> {
    match *code.expr(at) {
        Expr::Project { of, how: Projection::Enter } => vec![In(file, of)],
        Expr::Project { of, how: Projection::Element } => {
            code.items(In(file, of)).into_iter().filter(|&it| it != In(file, of)).collect()
        }
        // In `for router, prefix in [(users, "/users")]`, the name is a part of each item.
        Expr::Project { of, how: Projection::Item(place) }
            if matches!(
                code.expr(In(file, of)),
                Expr::Project { how: Projection::Element, .. }
            ) =>
        {
            let tuples = sources(code, In(file, of)).into_iter();
            tuples.filter_map(|it| code.items(it).get(place as usize).copied()).collect()
        }
        Expr::Either(ref parts) => parts.iter().map(|&it| In(file, it)).collect(),
        Expr::Call { .. } => {
            let function = code.call(at).and_then(|call| code.target(call.callee));
            function.map_or_else(Vec::new, |it| produced(code, it))
        }
        _ => match (code.step(at), parameter_at(code, at)) {
            (_, Some(parameter)) => arguments_for(code, parameter),
            (next, None) => Vec::from_iter(next),
        },
    }
}

fn arguments_for(code: &mut Code, parameter: Parameter) -> Vec<ExprRef> {
    if let Some(fixture) = fixtures::given_for(code, parameter) {
        return produced(code, fixture);
    }
    let calls = code.provided(("python call", parameter.function)).iter().take(MAX_CALLERS);
    let argument = |at| code.call(at)?.argument(parameter.place, parameter.name);
    calls.filter_map(|it| argument(it.expr?)).collect()
}

pub(super) fn function_run_by(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let target = code.target(call.callee)?;
    match code.symbol(target).kind {
        SymbolKind::Class => code.member_of(target, "__init__"),
        kind => kind.is_function().then_some(target),
    }
}
