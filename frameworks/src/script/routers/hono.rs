//! Hono: routes, `route`, `basePath`, middleware and `app.request`.

use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Mount, Output, Provisions, Request, Spot,
};

use super::{
    Kind, Router, add_guard, add_routes, application, is_path, link_parameters, mount, paths_of,
    pattern_of, provide_parameters,
};
use crate::notation::{from_colons, method_named};
use crate::script::arrays::{elements, elements_of, turns};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "hono",
    families: &["typescript"],
    packages: &["hono", "@hono"],
    provide,
    link,
    ..Framework::BLANK
};

/// Through how many routers a test's request is followed up.
const MAX_MOUNTS: usize = 8;

fn provide(code: &mut Code, provisions: &mut Provisions) {
    provide_parameters(code, provisions, Kind::Hono);
    for call in code.calls().filter(|it| it.name == "route") {
        if let Some(child) = call.nth(1).and_then(|it| Router::of_kind(code, it, Kind::Hono)) {
            provisions.add(("hono mounted", child.identity), call.at);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    link_parameters(code, out, Kind::Hono);
    application::link(code, out, Kind::Hono);
    for call in code.calls() {
        let method = method_named(call.name);
        if method.is_none() && !matches!(call.name, "use" | "route" | "on" | "openapi" | "request")
        {
            continue;
        }
        let Some(router) = call.receiver.and_then(|it| Router::of_kind(code, it, Kind::Hono))
        else {
            continue;
        };
        if router.is_application {
            out.serve(router.identity.clone());
        }
        let on @ (_, at) = (&router, code.spot(call.at));
        for arguments in turns(code, &Vec::from_iter(call.positional())) {
            match (call.name, &arguments[..]) {
                ("request", _) => _ = link_request(code, out, on, &call),
                ("route", &[prefix, child]) => {
                    let Some(child) = Router::of_kind(code, child, Kind::Hono) else { continue };
                    let prefix = router.path_to(&paths_of(code, prefix).concat());
                    mount(
                        code,
                        out,
                        Mount::new(Some(router.identity.clone()), child.identity, prefix, at),
                    );
                }
                ("on", [methods, path, given @ ..]) => {
                    let paths = paths_of(code, *path);
                    for method in code.texts(*methods) {
                        let method = method_named(&method).unwrap_or(&method);
                        add_routes(code, out, on, method, &paths, given);
                    }
                }
                ("openapi", &[route, handler, ..]) => {
                    _ = link_described(code, out, on, route, handler)
                }
                ("use", all) => link_use(code, out, on, all),
                (_, all @ [first, rest @ ..]) if let Some(method) = method => {
                    let (paths, given) = match &router.chained_paths {
                        _ if is_path(code, *first) => (paths_of(code, *first), rest),
                        Some(paths) => (paths.clone(), all),
                        None if rest.is_empty() => (vec![String::new()], all),
                        None => (paths_of(code, *first), rest),
                    };
                    add_routes(code, out, on, method, &paths, given);
                }
                _ => {}
            }
        }
    }
}

/// Only a path with a star, as in `app.use("/admin/*", check)`, covers what is below it.
fn link_use(code: &mut Code, out: &mut Output, on: (&Router, Spot), arguments: &[ExprRef]) {
    let (path, given) = match arguments {
        [first, rest @ ..] if is_path(code, *first) => (code.partial_text(*first), rest),
        all => ("*".to_owned(), all),
    };
    let Some(prefix) = path.strip_suffix('*').map(pattern_of) else { return };
    for item in Vec::from_iter(given.iter().flat_map(|&it| elements(code, it))) {
        add_guard(code, out, on, &prefix, item);
    }
}

/// `app.openapi(createRoute({ method: "get", path: "/users/{id}" }), handler)`.
fn link_described(
    code: &mut Code,
    out: &mut Output,
    on: (&Router, Spot),
    route: ExprRef,
    handler: ExprRef,
) -> Option<()> {
    let route = code.follow(route);
    let options = code.call(route).and_then(|it| it.nth(0)).unwrap_or(route);
    let method = code.property(options, "method").and_then(|it| code.text(it));
    let path = code.property(options, "path").map(|it| code.partial_text(it));
    let path = from_colons(path.as_deref().unwrap_or(UNKNOWN));
    let mut given = elements_of(code, options, "middleware");
    given.push(handler);
    add_routes(code, out, on, method_named(method.as_deref().unwrap_or("all"))?, &[path], &given);
    Some(())
}

fn link_request(
    code: &mut Code,
    out: &mut Output,
    (router, at): (&Router, Spot),
    call: &Call,
) -> Option<()> {
    let first = code.follow(call.nth(0)?);
    let call = code.call(first).filter(|it| it.name == "Request").unwrap_or(*call);
    let method = match call.nth(1).and_then(|it| code.property(it, "method")) {
        Some(given) => code.text(given),
        None => Some("GET".to_owned()),
    };
    let mut url = code.partial_text(call.nth(0)?);
    if url.starts_with('/') {
        url.insert_str(0, &mounted_at(code, router));
    }
    let request = Request::new(method.as_deref(), Address::Url(url), at);
    out.request(Request { server: Some(router.identity.clone()), ..request });
    Some(())
}

/// Where a router's routes are listed. A test that asks the router directly leaves that out.
fn mounted_at(code: &mut Code, router: &Router) -> String {
    let (mut prefix, mut child) = (String::new(), router.identity.clone());
    for _ in 0..MAX_MOUNTS {
        let mount =
            code.provided(("hono mounted", &child)).first().and_then(|it| code.call(it.expr?));
        let Some((parent, path)) = mount.and_then(|it| it.receiver.zip(it.nth(0))) else { break };
        let Some(parent) = Router::at(code, parent) else { break };
        prefix.insert_str(0, &parent.path_to(&code.partial_text(path)));
        child = parent.identity;
    }
    prefix
}
