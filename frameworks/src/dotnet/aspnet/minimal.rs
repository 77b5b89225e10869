//! Minimal APIs: `MapGet` and its kin, and the groups that they are called on.
//!
//! A function that is given a builder counts as a router, which each of its callers mounts.

use kg_model::facts::{Expr, Reference};
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Guard, Identity, In, Mount, Output, Provisions, Route, lists,
};
use rustc_hash::FxHashMap;

use super::{filters, server};
use crate::dotnet::attributes;
use crate::dotnet::parameters::parameter_at;
use crate::notation::{from_braces, method_named};

const BUILDERS: &str = "IEndpointRouteBuilder RouteGroupBuilder";
/// How many calls such as `.WithTags("carts")` may stand between a builder and its use.
const MAX_CHAIN: usize = 32;

/// What the calls after `MapGet(…)` add to the route.
#[derive(Default)]
struct Additions {
    name: String,
    middleware: Vec<SymbolRef>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for function in code.symbols().filter(|&it| builder_of(code, it).is_some()) {
        provisions.add(("takes route builder", code.symbol(function).name.as_str()), function);
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let mut additions = additions(code, out);
    for call in code.calls() {
        let verbs = verbs(code, &call);
        if let Some(receiver) = call.receiver.filter(|_| call.name == "MapGroup") {
            let prefix =
                call.argument(0, "prefix").map(|it| code.partial_text(it)).unwrap_or_default();
            let prefix =
                if code.target(call.callee).is_some() { UNKNOWN.to_owned() } else { prefix };
            let parent = router(code, out, receiver);
            out.mount(Mount::new(
                Some(parent),
                Identity::Made(call.at),
                from_braces(&prefix),
                code.spot(call.at),
            ));
        } else if !verbs.is_empty() {
            add_routes(code, out, &call, &verbs, additions.remove(&call.at).unwrap_or_default());
        } else if !code.provided(("takes route builder", call.name)).is_empty() {
            mount_function(code, out, &call);
        }
    }
    for function in code.symbols() {
        let Some((_, ty)) = builder_of(code, function) else { continue };
        // Where nothing calls it, a library finds it and gives it the application.
        if ty == "IEndpointRouteBuilder" {
            out.serve(Identity::Symbol(function));
        }
        for middleware in filters::of_project(code) {
            let router = Identity::Symbol(function);
            out.guard(Guard { router, middleware, prefix: String::new(), after: None });
        }
        let bases = code.parent(function).map(|it| code.lineage(it)).unwrap_or_default();
        for base in bases.into_iter().skip(1) {
            if let Some(overridden) = code.member_of(base, &code.symbol(function).name) {
                let (parent, child) = (Identity::Symbol(overridden), Identity::Symbol(function));
                out.mount(Mount::new(Some(parent), child, "", code.spot_of(function)));
            }
        }
    }
}

fn verbs(code: &mut Code, call: &Call) -> Vec<String> {
    let any = || vec![ANY_METHOD.to_owned()];
    match call.name.strip_prefix("Map") {
        Some("Methods") => Some(call.nth(1).map(|it| code.texts(it)).unwrap_or_default())
            .filter(|it| !it.is_empty())
            .unwrap_or_else(any),
        Some("Hub" | "HealthChecks") => any(),
        // Object mappers have a `Map` too.
        Some("")
            if call.nth(1).is_some_and(|it| handler(code, it).is_some())
                && call.nth(0).is_some_and(|it| code.expr(it).literal().is_some()) =>
        {
            any()
        }
        Some(verb @ ("Get" | "Post" | "Put" | "Patch" | "Delete")) => {
            Vec::from_iter(method_named(verb).map(String::from))
        }
        _ => Vec::new(),
    }
}

fn add_routes(
    code: &mut Code,
    out: &mut Output,
    call: &Call,
    verbs: &[String],
    additions: Additions,
) {
    let (Some(receiver), at) = (call.receiver, code.spot(call.at)) else { return };
    // The project may have a `MapGet` of its own that takes the handler first, and passes both on.
    if code.symbol(at.from).name == call.name {
        return;
    }
    let is_reversed = call.nth(0).is_some_and(|it| handler(code, it).is_some());
    let (path, given) = match is_reversed {
        true => (call.argument(1, "pattern"), call.nth(0)),
        false => (
            call.argument(0, "pattern"),
            call.keyword("handler").or(call.positional().skip(1).last()),
        ),
    };
    let handler = match call.name {
        "MapHub" => attributes::class_given_to(code, call),
        _ => given.and_then(|it| forwarded_to(code, it).or_else(|| handler(code, it))),
    };
    // `app.Map("/admin", branch => branch.Use(…))` branches the pipeline, and is no endpoint.
    if call.name == "Map"
        && given.is_some_and(|it| {
            code.calls().any(|inner| {
                call.encloses(inner.at) && lists("Use* Run", inner.name) && inner.at != it
            })
        })
    {
        return;
    }
    if let Some(hub) = handler.filter(|_| call.name == "MapHub") {
        for method in code.children(hub).into_iter().filter(|&it| code.symbol(it).is_exported()) {
            out.call(code.spot_of(hub), method);
        }
    }
    let path = path.map(|it| code.partial_text(it)).unwrap_or_default();
    let router = Some(router(code, out, receiver));
    for verb in verbs {
        let route = Route::new(verb, from_braces(path.trim_end_matches('/')), at, handler);
        let (name, middleware) = (additions.name.as_str().into(), additions.middleware.clone());
        out.route(Route { router: router.clone(), name, middleware, ..route });
    }
}

fn handler(code: &mut Code, given: ExprRef) -> Option<SymbolRef> {
    let end = code.follow(given);
    let &Expr::Function(callable) = code.expr(end) else {
        return code.target(end).filter(|&it| code.symbol(it).kind.is_function());
    };
    let facts = code.facts_of(end.0);
    let owner = facts[facts[callable].scope?].owner;
    facts[owner].callables.contains(&callable).then_some(SymbolRef { file: end.0, symbol: owner })
}

/// `(int id) => HandleAsync(new Request(id))` only passes the request on to a method of its own class,
/// which is then the handler.
fn forwarded_to(code: &mut Code, lambda: ExprRef) -> Option<SymbolRef> {
    let &Expr::Function(callable) = code.expr(lambda) else { return None };
    let [mut result] = code.results_of(In(lambda.0, callable))[..] else { return None };
    if let Expr::Project { of, .. } = code.expr(result) {
        result.1 = *of;
    }
    let call = code.call(result).filter(|it| it.receiver.is_none())?;
    let (own, facts) = (handler(code, lambda)?, code.facts());
    let is_plain =
        |it: &Reference| it.expr == result.1 || !matches!(facts[it.expr], Expr::Call { .. });
    let only_forwards = facts.references.iter().filter(|it| it.from == own.symbol).all(is_plain);
    code.target(call.callee)
        .filter(|&it| only_forwards && code.symbol(it).kind == SymbolKind::Method)
}

fn additions(code: &mut Code, out: &mut Output) -> FxHashMap<ExprRef, Additions> {
    let mut all = FxHashMap::<_, Additions>::default();
    for call in code.calls().filter(|it| matches!(it.name, "WithName" | "AddEndpointFilter")) {
        let Some(receiver) = call.receiver else { continue };
        let origin = origin(code, receiver);
        if call.name == "WithName" {
            all.entry(origin).or_default().name =
                call.nth(0).and_then(|it| code.text(it)).unwrap_or_default();
        } else if let Some(class) = attributes::class_given_to(code, &call) {
            let middleware = filters::of_filter(code, class);
            if code.call(origin).is_some_and(|it| it.name != "MapGroup") {
                all.entry(origin).or_default().middleware.extend(middleware);
                continue;
            }
            for middleware in middleware {
                let router = router(code, out, receiver);
                out.guard(Guard { router, middleware, prefix: String::new(), after: None });
            }
        }
    }
    all
}

/// `app.MapGroup("/carts").MapCarts()`, or `Carts.Map(group)`.
fn mount_function(code: &mut Code, out: &mut Output, call: &Call) {
    let Some(function) = code.target(call.callee) else { return };
    let given = match builder_of(code, function) {
        Some((Some(place), _)) => call.nth(place),
        Some((None, _))
            if call.receiver.and_then(|it| code.target(it)) == code.parent(function) =>
        {
            call.nth(0)
        }
        Some((None, _)) => call.receiver,
        None => None,
    };
    if let Some(given) = given {
        let parent = router(code, out, given);
        out.mount(Mount::new(Some(parent), Identity::Symbol(function), "", code.spot(call.at)));
    }
}

/// The place and the type of the parameter that is a builder. That of an extension method has no place.
fn builder_of<'w>(code: &Code<'_, 'w>, function: SymbolRef) -> Option<(Option<usize>, &'w str)> {
    let facts = code.facts_of(function.file);
    let callable = &facts[*facts[function.symbol].callables.last()?];
    let own = callable.parameters.iter().enumerate().map(|(place, it)| (Some(place), it.ty));
    [(None, callable.extends)].into_iter().chain(own).find_map(|(place, ty)| {
        Some((place, facts.spelled_name(ty?).filter(|name| lists(BUILDERS, name))?))
    })
}

/// The `Map…` call or the name at which a chain of calls starts.
fn origin(code: &mut Code, mut at: ExprRef) -> ExprRef {
    for _ in 0..MAX_CHAIN {
        let call = code.call(at);
        let is_made_here = call.is_some_and(|it| {
            it.name == "MapGroup" || it.name == "Build" || !verbs(code, &it).is_empty()
        });
        // An extension that returns its own parameter gives this call's receiver, and not that of every caller.
        let passes_on = |code: &mut Code| {
            let end = code.follow(at);
            end == at || parameter_at(code, end).is_some()
        };
        let next = match call.and_then(|it| it.receiver) {
            _ if is_made_here => None,
            Some(receiver) if passes_on(code) => Some(receiver),
            _ => code.step(at),
        };
        let Some(next) = next else { break };
        at = next;
    }
    at
}

fn router(code: &mut Code, out: &mut Output, receiver: ExprRef) -> Identity {
    let mut start = origin(code, receiver);
    // A project's own `MapGet` may return the builder, so that calls of it form a chain.
    for _ in 0..MAX_CHAIN {
        let call = code.call(start).filter(|it| !verbs(code, it).is_empty());
        let Some(receiver) = call.and_then(|it| it.receiver) else { break };
        start = origin(code, receiver);
    }
    let origin = start;
    out.ignore_case_of_paths();
    if code.call(origin).is_some_and(|it| it.name == "MapGroup") {
        return Identity::Made(origin);
    }
    if let Some(parameter) = parameter_at(code, origin).filter(|it| lists(BUILDERS, it.type_name)) {
        return Identity::Symbol(parameter.function);
    }
    let ty = code.type_of(origin);
    // A group that is kept in a field has a prefix that kg cannot see.
    if code.outside_class_of(&ty).is_some_and(|it| it == "RouteGroupBuilder") {
        return Identity::Made(origin);
    }
    server(code, out)
}
