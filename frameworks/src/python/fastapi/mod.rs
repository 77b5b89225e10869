//! FastAPI: routers and their routes, middleware, and the test client.

mod dependencies;

use kg_model::SymbolRef;
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Guard, Mount, Output, Request, Route, Spot, lists,
};

use super::http_clients::{Client, URL_BUILDERS, link_request};
use super::origins::{self, Origin, class_among};
use super::routers::{Classes, Router, applied_by_hand, methods, text};
use crate::notation::{from_braces, method_named};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "fastapi",
    families: &["python"],
    packages: &["fastapi"],
    provide: origins::provide_calls,
    link,
    bare_name: Some(dependencies::injected_value),
    ..Framework::BLANK
};

const CLASSES: Classes =
    Classes { applications: "FastAPI Starlette", routers: "APIRouter InferringRouter" };

fn link(code: &mut Code, out: &mut Output) {
    dependencies::link(code, out);
    for annotation in code.annotations().filter(|it| it.parameter.is_none()) {
        match annotation.call.name {
            "middleware" => guard(code, out, &annotation.call, Some(annotation.on)),
            _ => _ = route(code, out, &annotation.call, Some(annotation.on), annotation.spot),
        }
    }
    for (decorator, function) in applied_by_hand(code) {
        let handler = code.function(function);
        route(code, out, &decorator, handler, code.spot(decorator.at));
    }
    for call in code.calls() {
        match call.name {
            "include_router" | "mount" => _ = mount(code, out, &call),
            "add_api_route" | "add_route" | "add_api_websocket_route" | "add_websocket_route" => {
                let handler = call.argument(1, "endpoint").and_then(|it| code.function(it));
                route(code, out, &call, handler, code.spot(call.at));
            }
            "add_middleware" => {
                let middleware = call.nth(0).and_then(|it| middleware_class(code, it));
                let function = call.keyword("dispatch").and_then(|it| code.function(it));
                guard(code, out, &call, middleware.or(function));
            }
            name if lists(URL_BUILDERS, name) => _ = named_url(code, out, &call),
            _ if CLASSES.serve(code, out, &call) => {}
            _ => _ = link_request(code, out, &call, test_client),
        }
    }
}

fn route(
    code: &mut Code,
    out: &mut Output,
    call: &Call,
    handler: Option<SymbolRef>,
    at: Spot,
) -> Option<()> {
    let (receiver, path) = (call.receiver?, call.argument(0, "path")?);
    let methods = match call.name {
        "api_route" | "add_api_route" | "route" | "add_route" => {
            methods(code, call.keyword("methods"))
        }
        // The handshake of a WebSocket is a `GET`.
        name if lists("websocket *websocket_route", name) => vec!["GET".to_owned()],
        name => vec![method_named(name)?.to_owned()],
    };
    let path = text(code, Some(path));
    let is_likely = !lists("route add_route", call.name)
        && path.starts_with('/')
        && !code.type_of(receiver).is_known()
        && code.imports("fastapi");
    let routers =
        if is_likely { CLASSES.assumed(code, receiver) } else { CLASSES.routers(code, receiver) };
    let own_name = handler.map(|it| code.symbol(it).name.clone());
    let name = call.keyword("name").and_then(|it| code.text(it)).map(Into::into).or(own_name);
    for router in routers {
        let mut middleware = dependencies::of_router(code, &router);
        middleware.extend(dependencies::listed(code, call.keyword("dependencies")));
        middleware.extend(handler.into_iter().flat_map(|it| dependencies::of_function(code, it)));
        let path = below(code, &router, &path);
        for method in &methods {
            let (router, middleware) = (Some(router.extended(out)), middleware.clone());
            let name = name.clone().unwrap_or_default();
            out.route(Route { router, middleware, name, ..Route::new(method, &path, at, handler) });
        }
    }
    Some(())
}

/// `include_router(users, prefix="/users")`, or `mount("/admin", admin)`.
fn mount(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let is_included = call.name == "include_router";
    let (children, prefix) = match is_included {
        true => (CLASSES.assumed(code, call.argument(0, "router")?), call.keyword("prefix")),
        false => (CLASSES.routers(code, call.argument(1, "app")?), call.argument(0, "path")),
    };
    let (prefix, at) = (text(code, prefix), code.spot(call.at));
    let name = call.keyword("name").and_then(|it| code.text(it));
    for parent in CLASSES.assumed(code, call.receiver?) {
        let (mut middleware, mut prefix) = (Vec::new(), from_braces(&prefix));
        if is_included {
            middleware = dependencies::of_router(code, &parent);
            middleware.extend(dependencies::listed(code, call.keyword("dependencies")));
            prefix = below(code, &parent, &prefix);
        }
        for child in &children {
            let mount = Mount::new(Some(parent.extended(out)), child.identity.clone(), &prefix, at);
            let name_prefix = name.as_ref().map_or_else(String::new, |it| format!("{it}:")).into();
            child.mount(out, Mount { middleware: middleware.clone(), name_prefix, ..mount });
        }
    }
    Some(())
}

/// The path with the router's own prefix. An f-string keeps the doubled braces of `{{id}}`.
fn below(code: &mut Code, router: &Router, path: &str) -> String {
    let whole = router.text_or(code, None, "prefix") + path;
    from_braces(&whole.replace("{{", "{").replace("}}", "}"))
}

fn guard(code: &mut Code, out: &mut Output, call: &Call, middleware: Option<SymbolRef>) {
    let (Some(receiver), Some(middleware)) = (call.receiver, middleware) else { return };
    for router in CLASSES.routers(code, receiver) {
        let router = router.extended(out);
        out.guard(Guard { router, middleware, prefix: String::new(), after: None });
    }
}

/// The method of a middleware class that runs for each request.
fn middleware_class(code: &mut Code, class: ExprRef) -> Option<SymbolRef> {
    let class = code.function(class)?;
    ["dispatch", "__call__"].into_iter().find_map(|it| code.member_of(class, it)).or(Some(class))
}

/// `request.url_for("read_user")`. A mount of static files has a name too, but no endpoint.
fn named_url(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let name = call.receiver.and(call.nth(0))?;
    let text = code.text(name).filter(|it| it != "static" && !it.contains('.'))?;
    out.request(Request::new(None, Address::Name(text.into()), code.spot(name)));
    Some(())
}

fn test_client(code: &mut Code, Origin { at, .. }: Origin) -> Option<Client> {
    class_among(code, at, "TestClient")?;
    let argument = |code: &Code, place, keyword| code.call(at)?.argument(place, keyword);
    let (application, base) = (argument(code, 0, "app"), argument(code, 1, "base_url"));
    Some(Client::for_tests(code, application, base))
}
