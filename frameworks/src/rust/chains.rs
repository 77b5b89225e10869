//! Follows a chain of builder calls to its start, and reads the paths and functions in it.

use kg_model::facts::{CallableIx, Expr};
use kg_model::routes::UNKNOWN;
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Identity, In, lists};

use crate::locals::{self, MAX_STEPS};

/// How many expressions are looked at for one question. A chain may have hundreds of routes.
const MAX_WORK: usize = 4096;

/// What tells one framework's chains from other calls.
pub(super) struct Builder {
    /// Whether the call, which is not the project's, makes a new router.
    pub is_start: fn(&Code, &Call) -> bool,
    /// The methods that put a new router around their receiver.
    pub wrapping: &'static str,
    /// The last names of the types that a parameter for a router has.
    pub types: &'static str,
}

impl Builder {
    /// The routers that `at` may be. Routes are added to the first.
    pub fn routers(&self, code: &mut Code, at: ExprRef) -> Vec<Identity> {
        self.search(code, at, &mut 0, 0)
    }

    pub fn router(&self, code: &mut Code, at: ExprRef) -> Option<Identity> {
        self.routers(code, at).into_iter().next()
    }

    /// The parameters for routers that the callee has, each with its argument.
    pub fn passed(
        &self,
        code: &mut Code,
        call: &Call,
        function: SymbolRef,
    ) -> Vec<(Identity, ExprRef)> {
        let Some(callable) = callable_of(code, function) else { return Vec::new() };
        let is_router = |place: usize| self.takes_router_at(code, callable, place);
        let given = call.positional().enumerate().filter(|it| is_router(it.0));
        given
            .filter_map(|(place, it)| {
                Some((Identity::Local(locals::parameter(code, callable, place)?), it))
            })
            .collect()
    }

    pub fn takes_router(&self, code: &Code, function: SymbolRef) -> bool {
        callable_of(code, function).is_some_and(|callable| {
            let count = code.facts_of(callable.0)[callable.1].parameters.len();
            (0..count).any(|place| self.takes_router_at(code, callable, place))
        })
    }

    fn takes_router_at(
        &self,
        code: &Code,
        In(file, callable): In<CallableIx>,
        place: usize,
    ) -> bool {
        let facts = code.facts_of(file);
        let name = facts[callable].parameters.get(place).and_then(|it| facts.spelled_name(it.ty?));
        name.is_some_and(|it| lists(self.types, it))
    }

    fn search(
        &self,
        code: &mut Code,
        mut at: ExprRef,
        work: &mut usize,
        depth: usize,
    ) -> Vec<Identity> {
        while *work < MAX_WORK && depth < MAX_STEPS {
            *work += 1;
            let mut all = |code: &mut Code, choices: Vec<ExprRef>| {
                Vec::from_iter(
                    choices.into_iter().flat_map(|it| self.search(code, it, work, depth + 1)),
                )
            };
            if let Expr::Either(choices) = code.expr(at) {
                return all(code, choices.iter().map(|&it| In(at.0, it)).collect());
            }
            let Some(call) = code.call(at) else {
                match locals::step(code, at) {
                    Some(next) => at = next,
                    None => return Vec::from_iter(self.parameter(code, at)),
                }
                continue;
            };
            let is_method = matches!(code.expr(call.callee), Expr::Member { .. });
            let is_own =
                is_method && lists("route nest merge service layer wrap app_data to", call.name);
            if let Some(function) = (!is_own).then(|| code.target(call.callee)).flatten() {
                let mut found = all(code, code.results(function));
                // `fn add_routes(app: Router) -> Router` gives back what it is given.
                for (parameter, argument) in self.passed(code, &call, function) {
                    if let Some(place) = found.iter().position(|it| *it == parameter) {
                        found.splice(place..=place, all(code, vec![argument]));
                    }
                }
                return found;
            }
            if (self.is_start)(code, &call) {
                return vec![Identity::Made(at)];
            }
            let next = if is_method {
                call.receiver
            } else {
                call.nth(0).filter(|_| lists("Ok Some", call.name))
            };
            let Some(next) = next else { break };
            if lists(self.wrapping, call.name) {
                let inner = all(code, vec![next]);
                // Each caller passes another router, so no one router stands for the result.
                let is_passed = inner.iter().all(|it| matches!(it, Identity::Local(_)));
                return if is_passed { inner } else { vec![Identity::Made(at)] };
            }
            at = next;
        }
        Vec::new()
    }

    fn parameter(&self, code: &Code, at: ExprRef) -> Option<Identity> {
        let (binding, value) = locals::local(code, at)?;
        let is_router = match code.expr(value) {
            Expr::Instance(ty) => {
                code.facts_of(at.0).spelled_name(*ty).is_some_and(|it| lists(self.types, it))
            }
            // The `cfg` of `.configure(|cfg| …)`.
            Expr::ParameterOf { function, .. } => matches!(code.facts_of(at.0)[*function],
                Expr::Expected { call, .. } if code.facts_of(at.0).last_name(call) == Some("configure")),
            _ => false,
        };
        is_router.then_some(Identity::Local(binding))
    }
}

/// What a test does with the application's router says nothing about where that is served.
pub(super) fn is_borrowed_by_test(code: &Code, call: &Call, router: &Identity) -> bool {
    let is_test = |it: SymbolRef| code.symbol(it).is_test || code.role_of(it.file) == Role::Test;
    let home = match router {
        Identity::Made(at) => code.spot(*at).from,
        Identity::Local(binding) => {
            let facts = code.facts_of(binding.0);
            SymbolRef { file: binding.0, symbol: facts[facts[binding.1].scope].owner }
        }
        Identity::Symbol(symbol) => *symbol,
        Identity::Named(_) => return false,
    };
    is_test(code.spot(call.at).from) && !is_test(home)
}

/// The `Router` of `Router::new()`, or the `web` of `web::get()`.
pub(super) fn qualifier<'w>(code: &Code<'_, 'w>, call: &Call) -> Option<&'w str> {
    match code.expr(call.callee) {
        Expr::Path { qualifier, .. } => code.facts_of(call.at.0).spelled_name(*qualifier),
        _ => None,
    }
}

/// The call that `at` comes from, and the calls before it in its chain, first to last.
pub(super) fn calls_of<'w>(code: &mut Code<'_, 'w>, at: ExprRef) -> Vec<Call<'w>> {
    let (mut chain, mut next) = (Vec::new(), Some(at));
    while let Some(at) = next.filter(|_| chain.len() < MAX_STEPS) {
        let Some(call) = locals::trail(code, at).pop().and_then(|it| code.call(it)) else { break };
        next = call.receiver.filter(|_| matches!(code.expr(call.callee), Expr::Member { .. }));
        chain.push(call);
    }
    chain.reverse();
    chain
}

/// The project's function that `at` names, or the inline handler that it is.
pub(super) fn function(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    locals::trail(code, at).into_iter().find_map(|it| {
        let named = code.target(it).filter(|&it| code.symbol(it).kind.is_function());
        named.or_else(|| locals::symbol_of_closure(code, it))
    })
}

/// The project's middleware in `from_fn(f)`, `Auth`, `Auth::new()` or a `ServiceBuilder`, outermost first.
pub(super) fn middleware(code: &mut Code, at: ExprRef) -> Vec<SymbolRef> {
    let chain = calls_of(code, at);
    let is_stack = chain.first().is_some_and(|it| qualifier(code, it) == Some("ServiceBuilder"));
    let layers = chain.iter().filter(|it| it.name == "layer").filter_map(|it| it.nth(0));
    let layers = if is_stack { layers.collect() } else { vec![at] };
    let one = |at| {
        let calls =
            Vec::from_iter(locals::trail(code, at).into_iter().filter_map(|it| code.call(it)));
        if let Some(call) = calls
            .iter()
            .find(|it| lists("from_fn* map_request* map_response* bearer basic", it.name))
        {
            return function(code, call.positional().last()?);
        }
        let ty = code.type_of(at);
        code.class_of(&ty).or_else(|| code.target(calls.first()?.callee))
    };
    layers.into_iter().filter_map(one).collect()
}

/// A string, through `format!` and `concat!`, with `{?}` for each part that is not known.
pub(super) fn text(code: &mut Code, at: ExprRef) -> String {
    let mut end = code.follow(at);
    if let Some(call) = code.call(end).filter(|it| lists("as_str to_string to_owned into", it.name))
    {
        end = code.follow(call.receiver.unwrap_or(end));
    }
    match code.call(end) {
        Some(call) if call.name == "concat!" && call.nth(0).is_some() => {
            call.positional().map(|it| code.partial_text(it)).collect()
        }
        Some(call) if call.name == "format!" => {
            formatted(code, &call).unwrap_or_else(|| UNKNOWN.to_owned())
        }
        _ => code.partial_text(end),
    }
}

fn formatted(code: &mut Code, call: &Call) -> Option<String> {
    let (format, mut values) = (code.text(call.nth(0)?)?, call.positional().skip(1));
    let (mut text, mut rest) = (String::new(), format.as_str());
    while let Some((before, after)) = rest.split_once('{') {
        text += &before.replace("}}", "}");
        if let Some(after) = after.strip_prefix('{') {
            (text, rest) = (text + "{", after);
            continue;
        }
        let (inside, after) = after.split_once('}')?;
        let value = if inside.is_empty() || inside.starts_with(':') { values.next() } else { None };
        text += &value.map_or_else(|| UNKNOWN.to_owned(), |it| code.partial_text(it));
        rest = after;
    }
    Some(text + &rest.replace("}}", "}"))
}

fn callable_of(code: &Code, function: SymbolRef) -> Option<In<CallableIx>> {
    let symbol = code.symbol(function);
    Some(In(function.file, *symbol.callables.last().filter(|_| symbol.kind.is_function())?))
}
