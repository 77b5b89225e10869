//! axum: routes, nested and merged routers, and layers.

use kg_model::SymbolRef;
use kg_model::routes::ANY_METHOD;
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, Identity, Mount, Output, Provisions, Request, Route, lists,
};

use super::chains::{
    Builder, calls_of, function, is_borrowed_by_test, middleware, qualifier, text,
};
use super::requests;
use crate::notation::{from_braces, from_colons, method_named};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "axum",
    families: &["rust"],
    packages: &["axum"],
    provide,
    link,
    ..Framework::BLANK
};

const LAYERS: &str = "layer route_layer";
/// A layer covers only the routes that were added before it, so it counts as a router around those.
const ROUTERS: Builder = Builder {
    is_start: |code, call| {
        lists("new default", call.name) && qualifier(code, call) == Some("Router")
    },
    wrapping: LAYERS,
    types: "Router",
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for function in code.symbols().filter(|&it| ROUTERS.takes_router(code, it)) {
        provisions.add(("axum takes router", &code.symbol(function).name), function);
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        match call.name {
            "route" | "route_service" | "nest" | "nest_service" | "merge" | "layer"
            | "route_layer" => {
                link_step(code, &call, out);
            }
            "uri" | "get" | "post" | "put" | "patch" | "delete" => {
                _ = link_request(code, &call, out)
            }
            _ if (ROUTERS.is_start)(code, &call) => out.serve(Identity::Made(call.at)),
            name if !code.provided(("axum takes router", name)).is_empty() => {
                _ = link_passed(code, &call, out)
            }
            _ => {}
        }
    }
}

/// `Request::builder().uri("/carts")` or `Request::post("/carts")`, for the router that the test calls.
fn link_request(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    (call.name == "uri" || qualifier(code, call) == Some("Request")).then_some(())?;
    let request = requests::built(code, call, "Request")?;
    let sending =
        code.calls().filter(|it| it.name == "oneshot" && code.spot(it.at).from == request.at.from);
    let server = match Vec::from_iter(sending)[..] {
        [only] => only.receiver.and_then(|it| ROUTERS.router(code, it)),
        _ => None,
    };
    // A layer that the test puts around the router leads to no route.
    let server = server.filter(|it| is_borrowed_by_test(code, call, it));
    out.request(Request { server, ..request });
    Some(())
}

fn link_step(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let (receiver, first, at) = (call.receiver?, call.nth(0)?, code.spot(call.at));
    let router = ROUTERS.router(code, receiver)?;
    let (parent, prefix, children, middleware) = match call.name {
        "route" | "route_service" => {
            let path = path(code, first);
            for (method, handler, middleware) in handlers(code, call.nth(1)?) {
                out.route(Route {
                    router: Some(router.clone()),
                    middleware,
                    ..Route::new(method, &path, at, handler)
                });
            }
            return Some(());
        }
        "merge" => (router, String::new(), ROUTERS.routers(code, first), Vec::new()),
        "nest" | "nest_service" => {
            (router, path(code, first), ROUTERS.routers(code, call.nth(1)?), Vec::new())
        }
        _ if matches!(router, Identity::Local(_)) => return None,
        _ => {
            out.serve(Identity::Made(call.at));
            (
                Identity::Made(call.at),
                String::new(),
                ROUTERS.routers(code, receiver),
                middleware(code, first),
            )
        }
    };
    if call.name == "nest_service" && children.is_empty() {
        let route = Route::new(ANY_METHOD, format!("{prefix}/{{path:*}}"), at, None);
        out.route(Route { router: Some(parent.clone()), ..route });
    }
    for child in children.into_iter().filter(|it| !is_borrowed_by_test(code, call, it)) {
        let mount = Mount::new(Some(parent.clone()), child, prefix.trim_end_matches('/'), at);
        out.mount(Mount { middleware: middleware.clone(), ..mount });
    }
    Some(())
}

/// A function that gives its router back adds routes to it. Any other puts it somewhere, or serves it.
fn link_passed(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let (function, at) = (code.target(call.callee)?, code.spot(call.at));
    let results =
        Vec::from_iter(code.results(function).into_iter().flat_map(|it| ROUTERS.routers(code, it)));
    for (parameter, argument) in ROUTERS.passed(code, call, function) {
        for given in ROUTERS.routers(code, argument) {
            if results.contains(&parameter) {
                if !is_borrowed_by_test(code, call, &parameter) {
                    out.mount(Mount::new(Some(given), parameter.clone(), "", at));
                }
            } else if !is_borrowed_by_test(code, call, &given) {
                out.serve(parameter.clone());
                out.mount(Mount::new(Some(parameter.clone()), given, "", at));
            }
        }
    }
    Some(())
}

/// Each method of `get(list).post(create).layer(…)`, with its handler and its middleware.
fn handlers(
    code: &mut Code,
    at: ExprRef,
) -> Vec<(&'static str, Option<SymbolRef>, Vec<SymbolRef>)> {
    let mut all: Vec<(_, _, Vec<_>)> = Vec::new();
    for call in calls_of(code, at) {
        let Some(given) = call.positional().last() else { continue };
        let method = match call.name.trim_end_matches("_service") {
            "on" => call.nth(0).map(|it| {
                code.facts_of(it.0).spelled_name(it.1).and_then(method_named).unwrap_or(ANY_METHOD)
            }),
            name => method_named(name),
        };
        if let Some(method) = method {
            // `create.layer(…).with_state(…)` wraps one handler.
            let (mut inner, mut around) = (given, Vec::new());
            while let Some(outer) = code.call(inner).filter(|it| lists("layer with_state", it.name))
                && let (Some(receiver), Some(argument)) = (outer.receiver, outer.nth(0))
            {
                if outer.name == "layer" {
                    around.extend(middleware(code, argument));
                }
                inner = receiver;
            }
            all.push((method, function(code, inner), around));
        } else if lists(LAYERS, call.name) {
            let layers = middleware(code, given);
            all.iter_mut().for_each(|it| _ = it.2.splice(..0, layers.clone()));
        }
    }
    if all.is_empty() { vec![(ANY_METHOD, None, Vec::new())] } else { all }
}

/// axum 0.8 writes `{id}`, and earlier versions `:id`. A nested `/` is the prefix itself.
fn path(code: &mut Code, at: ExprRef) -> String {
    let segment =
        |it: &str| if it.starts_with([':', '*']) { from_colons(it) } else { from_braces(it) };
    let path = Vec::from_iter(text(code, at).split('/').map(segment)).join("/");
    if path == "/" { String::new() } else { path }
}
