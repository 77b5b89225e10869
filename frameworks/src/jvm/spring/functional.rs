//! Functional routers: `route().GET("/a", handler::show)`, and Kotlin's `router { GET("/a") { … } }`.

use kg_model::SymbolRef;
use kg_model::facts::{Expr, Projection, protocol};
use kg_model::routes::{ANY_METHOD, PathPattern, UNKNOWN};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Route, lists};

use super::application::Application;
use super::urls;
use crate::notation::method_named;

const PACKAGES: &[&str] = &[
    "org.springframework.web.reactive.function.server",
    "org.springframework.web.servlet.function",
];
/// How many calls of a predicate such as `GET("/a").and(accept(JSON))` are read.
const MAX_PREDICATE_PARTS: usize = 16;

#[derive(Default)]
struct Predicate {
    method: Option<&'static str>,
    path: String,
}

pub(super) fn link(code: &mut Code, application: &Application, out: &mut Output) {
    let is_route = |it: &Call| verb(it.name).is_some() || lists("route andRoute", it.name);
    let calls = Vec::from_iter(code.calls().filter(is_route));
    if calls.is_empty() || !PACKAGES.iter().any(|it| code.imports(it)) {
        return;
    }
    let nests = Vec::from_iter(code.calls().filter(|it| lists("nest andNest path", it.name)));
    for call in calls {
        let mut arguments =
            Vec::from_iter(call.positional().chain(call.keyword(protocol::TRAILING)));
        // `GET("/a")` alone is a predicate, and `GET(handler::show)` is a route without a path.
        let Some(last) =
            arguments.pop().filter(|&it| !arguments.is_empty() || is_function(code, it))
        else {
            continue;
        };
        if code.target(call.callee).is_some() {
            continue;
        }
        let mut parts = Vec::new();
        for nest in nests.iter().filter(|it| it.encloses(call.at)) {
            let is_on_receiver = nest.nth(0).is_none();
            parts.extend(
                (if is_on_receiver { nest.receiver } else { nest.nth(0) })
                    .map(|it| predicate(code, it)),
            );
        }
        parts.extend(arguments.into_iter().map(|it| predicate(code, it)));
        let method = verb(call.name).or(parts.iter().rev().find_map(|it| it.method));
        let at = code.spot(call.at);
        // What is no bean may be nested under a prefix elsewhere.
        let prefix = if code.annotation(at.from, "Bean").is_some() { "" } else { UNKNOWN };
        let path = PathPattern::joined(
            [prefix].into_iter().chain(parts.iter().map(|it| it.path.as_str())),
        );
        let path = urls::route_path(&application.expand(path.as_str()));
        let handler = handler(code, last).unwrap_or(at.from);
        application.serve(Route::new(method.unwrap_or(ANY_METHOD), path, at, Some(handler)), out);
    }
}

fn verb(name: &str) -> Option<&'static str> {
    method_named(name).filter(|&it| it == name)
}

fn is_function(code: &Code, given: ExprRef) -> bool {
    matches!(code.expr(given), Expr::Function(_) | Expr::Path { .. } | Expr::Keyword { .. })
}

fn predicate(code: &mut Code, given: ExprRef) -> Predicate {
    let (mut found, mut pending) = (Predicate::default(), vec![given]);
    for _ in 0..MAX_PREDICATE_PARTS {
        let Some(part) = pending.pop().map(|it| code.follow(it)) else { break };
        let Some(call) = code.call(part) else {
            found.path += &code.partial_text(part);
            continue;
        };
        match call.name {
            "and" => pending.extend(call.nth(0).into_iter().chain(call.receiver)),
            "method" => found.method = call.nth(0).and_then(|it| urls::http_method(code, it)),
            name if name == "path" || verb(name).is_some() => {
                found.method = verb(name).or(found.method);
                pending.extend(call.nth(0));
            }
            name if lists("accept contentType headers param queryParam all", name) => {}
            _ => found.path += UNKNOWN,
        }
    }
    found
}

/// The method that is referred to, or the one that a lambda only hands its request to.
fn handler(code: &mut Code, given: ExprRef) -> Option<SymbolRef> {
    let given = code.follow(given);
    let &Expr::Function(lambda) = code.expr(given) else { return code.function(given) };
    let [result] = code.results_of(In(given.0, lambda))[..] else { return None };
    match *code.expr(result) {
        Expr::Project { of, how: Projection::Result } => code.target(In(given.0, of)),
        _ => code.target(code.call(result)?.callee),
    }
}
