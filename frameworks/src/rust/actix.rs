//! Actix Web: routes from attributes and from builders, scopes, resources and `configure`.

use kg_model::SymbolRef;
use kg_model::routes::{ANY_METHOD, UNKNOWN, Url};
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Guard, Identity, Mount, Output, Provisions, Request,
    Route, lists,
};

use super::chains::{
    Builder, calls_of, function, is_borrowed_by_test, middleware, qualifier, text,
};
use super::requests;
use crate::locals;
use crate::notation::{from_braces, method_named};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "actix",
    families: &["rust"],
    packages: &["actix_web"],
    provide,
    link,
    ..Framework::BLANK
};

const ROUTERS: Builder = Builder {
    is_start: |code, call| is_app(code, call) || has_path(code, call),
    wrapping: "",
    types: "ServiceConfig Scope App",
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for function in code.symbols().filter(|&it| ROUTERS.takes_router(code, it)) {
        provisions.add(("actix takes router", &code.symbol(function).name), function);
    }
}

fn link(code: &mut Code, out: &mut Output) {
    link_attributes(code, out);
    let mut guards = Vec::new();
    for call in code.calls() {
        let at = code.spot(call.at);
        if is_app(code, &call) {
            out.serve(Identity::Made(call.at));
        } else if has_path(code, &call) {
            // What is added to a scope goes below its path, and a `service` call mounts what is above it.
            for path in Vec::from_iter(call.nth(0).into_iter().flat_map(|it| code.items(it))) {
                let prefix = notation(&text(code, path));
                out.mount(Mount::new(above(&call), Identity::Made(call.at), prefix, at));
            }
        } else if lists("service route to configure wrap", call.name)
            || method_named(call.name).is_some()
        {
            link_step(code, &call, &mut guards, out);
        } else if lists("uri with_uri", call.name)
            && let Some(request) = requests::built(code, &call, "TestRequest")
        {
            // A test builds its own `App`, which may lack the scopes that the application has above a route.
            let address = match request.address {
                Address::Url(url) if Url::parse(&url).literals().next().is_some() => {
                    Address::Url(format!("{UNKNOWN}{url}"))
                }
                other => other,
            };
            out.request(Request { address, ..request });
        }
        if !code.provided(("actix takes router", call.name)).is_empty()
            && let Some(callee) = code.target(call.callee)
        {
            for (parameter, argument) in ROUTERS.passed(code, &call, callee) {
                if let Some(given) = ROUTERS.router(code, argument)
                    && !is_borrowed_by_test(code, &call, &parameter)
                {
                    out.mount(Mount::new(Some(given), parameter, "", at));
                }
            }
        }
    }
    // The last `wrap` is the outermost.
    guards.into_iter().rev().for_each(|it| out.guard(it));
}

/// A function with `#[get("/carts")]` is a router of its own, which `service` mounts.
fn link_attributes(code: &mut Code, out: &mut Output) {
    for found in code.annotations() {
        let (call, Some(path)) = (found.call, found.call.nth(0)) else { continue };
        let listed =
            call.keywords().filter(|it| it.0 == "method").map(|it| code.partial_text(it.1));
        let methods = match call.name {
            "route" => listed.collect(),
            name => Vec::from_iter(method_named(name).map(str::to_owned)),
        };
        // Other crates have attributes of these names too.
        if code
            .import_path(call.callee)
            .is_some_and(|it| it.contains('.') && lists("rocket* poem* utoipa* ntex*", &it))
        {
            continue;
        }
        let path = notation(&code.partial_text(path));
        let name = call.keyword("name").and_then(|it| code.text(it)).unwrap_or_default();
        for method in methods {
            let route = Route::new(&method, &path, found.spot, Some(found.on));
            out.route(Route {
                router: Some(Identity::Symbol(found.on)),
                name: name.as_str().into(),
                ..route
            });
        }
    }
}

fn link_step(
    code: &mut Code,
    call: &Call,
    guards: &mut Vec<Guard>,
    out: &mut Output,
) -> Option<()> {
    let (receiver, first, at) = (call.receiver?, call.nth(0)?, code.spot(call.at));
    let router = ROUTERS.router(code, receiver)?;
    let mut mount = |code: &Code, child| {
        if !is_borrowed_by_test(code, call, &child) {
            out.mount(Mount::new(Some(router.clone()), child, "", at));
        }
    };
    let (path, (methods, handler)) = match (call.name, call.nth(1)) {
        ("service", _) => {
            services(code, first).into_iter().for_each(|it| mount(code, it));
            let start = *calls_of(code, first).first()?;
            let (method, rest) = match (qualifier(code, &start)?, start.name) {
                ("Files", "new") => ("GET", "/{path:*}"),
                ("web", "redirect") | ("Redirect", "new") => (ANY_METHOD, ""),
                _ => return None,
            };
            (notation(&text(code, start.nth(0)?)) + rest, (Some(method), None))
        }
        ("configure", _) => {
            let callable = code.callable(first)?;
            mount(code, Identity::Local(locals::parameter(code, callable, 0)?));
            return Some(());
        }
        ("wrap", _) => {
            let guard = |middleware| Guard {
                router: router.clone(),
                middleware,
                prefix: String::new(),
                after: None,
            };
            guards.extend(middleware(code, first).into_iter().map(guard));
            return Some(());
        }
        ("route", Some(route)) => (notation(&text(code, first)), route_of(code, route)),
        ("route", None) => (String::new(), route_of(code, first)),
        (name, _) => {
            let guarded = calls_of(code, receiver)
                .iter()
                .find_map(|it| method_of(code, it).filter(|_| it.name == "guard"));
            (String::new(), (method_named(name).or(guarded), function(code, first)))
        }
    };
    let route = Route::new(methods.unwrap_or(ANY_METHOD), path, at, handler);
    out.route(Route { router: Some(router), ..route });
    Some(())
}

/// What `service` is given: a function with an attribute, a scope, a resource, or several.
fn services(code: &mut Code, given: ExprRef) -> Vec<Identity> {
    let listed = code.call(given).filter(|it| it.name == "services!");
    let mut all = Vec::new();
    for item in listed.map_or_else(|| code.items(given), |it| it.positional().collect()) {
        all.extend(function(code, item).map(Identity::Symbol));
        all.extend(ROUTERS.routers(code, item).into_iter().filter_map(|it| match it {
            Identity::Made(start) => above(&code.call(start)?),
            _ => None,
        }));
    }
    all
}

/// A scope or a resource as its parent sees it, which is with its path. The path's expression identifies it.
fn above(start: &Call) -> Option<Identity> {
    start.nth(0).map(Identity::Made)
}

/// The method and the handler of `web::get().to(list)`.
fn route_of(code: &mut Code, at: ExprRef) -> (Option<&'static str>, Option<SymbolRef>) {
    let chain = calls_of(code, at);
    let handler =
        chain.iter().rfind(|it| it.name == "to").and_then(|it| function(code, it.nth(0)?));
    (chain.iter().find_map(|it| method_of(code, it)), handler)
}

/// For `get()`, `method(Method::GET)` and `guard(guard::Get())`.
fn method_of(code: &Code, call: &Call) -> Option<&'static str> {
    match call.name {
        "method" | "guard" => {
            let given = call.nth(0)?;
            method_named(code.facts_of(given.0).last_name(given.1)?).filter(|&it| it != ANY_METHOD)
        }
        name => method_named(name),
    }
}

/// `{rest}*` takes the rest of the path.
fn notation(path: &str) -> String {
    match path.strip_suffix("}*") {
        Some(start) => from_braces(&format!("{start}:.*}}")),
        None => from_braces(path),
    }
}

fn is_app(code: &Code, call: &Call) -> bool {
    call.name == "new" && call.nth(0).is_none() && qualifier(code, call) == Some("App")
}

/// `web::scope("/a")`, `web::resource("/a")`, or the `new` of their types.
fn has_path(code: &Code, call: &Call) -> bool {
    match (qualifier(code, call), call.name) {
        (Some("web"), "scope" | "resource") => true,
        (None, "scope" | "resource") | (Some("Scope" | "Resource"), "new") => {
            code.import_path(call.callee).is_some_and(|it| it.starts_with("actix_web"))
        }
        _ => false,
    }
}
