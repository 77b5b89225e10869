//! Express, Fastify and Hono, whose routes are calls on a router: `app.get("/users", list)`.

mod application;
mod autoload;
pub(crate) mod express;
pub(crate) mod fastify;
pub(crate) mod hono;
mod router;

use kg_model::facts::{Expr, ExprIx};
use kg_model::routes::UNKNOWN;
use kg_model::{ReferenceKind, Role, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Guard, Identity, In, Mount, Output, Provisions, Route, Spot, lists,
};

use self::router::Kind;
pub(super) use self::router::Router;
use super::arrays::{elements, texts};
use super::handlers::handler;
use crate::notation::{from_colons, split_at_closing};

/// Converts `/users/:id`, `/files/*`, Express's `/files{/*rest}` and Hono's `/:id{[0-9]+}`.
pub(super) fn pattern_of(path: &str) -> String {
    let (mut plain, mut rest) = (String::new(), path);
    while let Some((before, after)) = rest.split_once('{') {
        let (inside, after) = split_at_closing(after, '{', '}');
        plain += before;
        plain += &match inside {
            "?" => UNKNOWN.to_owned(),
            _ if inside.starts_with("/:") => format!("{inside}?"),
            _ if inside.starts_with(['/', '*']) => inside.to_owned(),
            // What is optional within a segment, as in `/:file{.:type}`, is left out.
            _ if inside.starts_with(".:") => String::new(),
            regex => format!("({regex})"),
        };
        rest = after;
    }
    from_colons(&(plain + rest))
}

/// Notes each parameter that is given something like a router, as in `addRoutes(app)`.
fn provide_parameters(code: &mut Code, provisions: &mut Provisions, kind: Kind) {
    for (call, place, argument) in named_like_routers(code) {
        if let Some(parameter) = code.callable(call.callee).and_then(|it| code.parameter(it, place))
        {
            provisions.add(("router parameter", kind, parameter), argument);
        }
    }
}

/// A function that is given a router adds its routes to that router.
fn link_parameters(code: &mut Code, out: &mut Output, kind: Kind) {
    for (call, place, argument) in named_like_routers(code) {
        if let Some(parameter) = code.callable(call.callee).and_then(|it| code.parameter(it, place))
            && let Some(router) = Router::of_kind(code, argument, kind)
        {
            let at = code.spot(argument);
            mount(code, out, Mount::new(Some(router.identity), parameter, router.base, at));
        }
    }
}

fn named_like_routers<'w>(code: &Code<'_, 'w>) -> Vec<(Call<'w>, usize, ExprRef)> {
    let facts = code.facts();
    // `require("./routes")(app)` calls nothing with a name, so `Code::calls` does not list it.
    let mut found = Vec::new();
    for (at, expr) in facts.exprs.iter().enumerate() {
        let (Expr::Call { arguments, .. } | Expr::New { arguments, .. }) = expr else { continue };
        for (place, &argument) in arguments.iter().enumerate() {
            if facts.spelled_name(argument).is_some_and(is_router_name) {
                let call = code.call(In(code.file(), ExprIx::new(at)));
                found.extend(call.map(|it| (it, place, In(code.file(), argument))));
            }
        }
    }
    found
}

/// Only a value with such a name is looked at as a router that a function is given.
fn is_router_name(name: &str) -> bool {
    matches!(
        name,
        "api" | "route" | "routes" | "server" | "fastify" | "instance" | "hono" | "express"
    ) || name.starts_with("app")
        || name.starts_with("router")
        || ["App", "Api", "Router", "Routes", "Server"].iter().any(|it| name.ends_with(it))
}

/// A test may put a router of the application under any prefix, which is not where it is served.
fn mount(code: &Code, out: &mut Output, mount: Mount) {
    use Identity::{Local, Made, Named, Symbol};
    let home = match &mount.child {
        Made(In(file, _)) | Local(In(file, _)) => *file,
        Symbol(symbol) => symbol.file,
        Named(_) => code.file(),
    };
    if code.role() != Role::Test || home == code.file() {
        out.mount(mount);
    }
}

/// Adds a route for each of `paths`. The last of `given` is its handler, and the others are middleware.
fn add_routes(
    code: &mut Code,
    out: &mut Output,
    (router, at): (&Router, Spot),
    method: &str,
    paths: &[String],
    given: &[ExprRef],
) {
    let mut given = Vec::from_iter(given.iter().flat_map(|&it| elements(code, it)));
    let handler = given.pop().and_then(|it| runner(code, out, it, at));
    let middleware = Vec::from_iter(given.into_iter().filter_map(|it| runner(code, out, it, at)));
    for path in paths {
        let route = Route::new(method, router.path_to(path), at, handler);
        let (router, middleware) = (Some(router.identity.clone()), middleware.clone());
        out.route(Route { router, middleware, ..route });
    }
}

/// Makes `given` the middleware of the routes below `prefix` that are added after `at`.
fn add_guard(
    code: &mut Code,
    out: &mut Output,
    (router, at): (&Router, Spot),
    prefix: &str,
    given: ExprRef,
) {
    if let Some(middleware) = runner(code, out, given, at) {
        let (prefix, router) = (router.path_to(prefix), router.identity.clone());
        out.guard(Guard { router, middleware, prefix, after: Some(at) });
    }
}

/// As [`handler`]. No name leads to an inline handler, so the code that registers it gets an edge to it.
fn runner(code: &mut Code, out: &mut Output, given: ExprRef, at: Spot) -> Option<SymbolRef> {
    let found = handler(code, given)?;
    if code.symbol(found).name.starts_with('<') {
        out.reference(at, found, ReferenceKind::Value);
    }
    Some(found)
}

/// The patterns of one path, or of an array of them.
fn paths_of(code: &mut Code, given: ExprRef) -> Vec<String> {
    texts(code, given).iter().map(|it| pattern_of(it)).collect()
}

/// Whether an argument is a path, where it could also be a handler or a router.
fn is_path(code: &mut Code, given: ExprRef) -> bool {
    let Some(first) = elements(code, given).last().map(|&it| code.follow(it)) else { return false };
    let ty = code.type_of(first);
    matches!(code.expr(first), Expr::Text { .. } | Expr::Template(_) | Expr::Operation(_))
        || code.outside_class_of(&ty).is_some_and(|it| it == "string" || it == "RegExp")
        || code.facts_of(given.0).spelled_name(given.1).is_some_and(|name| {
            lists("*prefix *path *url *base", &name.to_ascii_lowercase())
                && code.function(given).is_none()
        })
}
