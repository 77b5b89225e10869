//! Express: routes, routers and middleware.

use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Framework, Identity, Mount, Output, Spot};

use super::{
    Kind, Router, add_guard, add_routes, application, is_path, link_parameters, mount, paths_of,
    provide_parameters, runner,
};
use crate::notation::method_named;
use crate::script::arrays::{elements, turns};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "express",
    families: &["typescript"],
    packages: &["express"],
    provide: |code, provisions| provide_parameters(code, provisions, Kind::Express),
    link,
    ..Framework::BLANK
};

/// Express tells a handler of errors by its parameters: `(error, req, res, next)`.
const ERROR_HANDLER_PARAMETERS: usize = 4;

fn link(code: &mut Code, out: &mut Output) {
    link_parameters(code, out, Kind::Express);
    application::link(code, out, Kind::Express);
    for field in code.symbols() {
        link_implementation(code, out, field);
    }
    for call in code.calls() {
        let method = method_named(call.name);
        if method.is_none() && !matches!(call.name, "use" | "listen") {
            continue;
        }
        let Some(router) = call.receiver.and_then(|it| Router::of_kind(code, it, Kind::Express))
        else {
            continue;
        };
        if router.is_application || call.name == "listen" {
            out.serve(router.identity.clone());
        }
        let on = (&router, code.spot(call.at));
        for arguments in turns(code, &Vec::from_iter(call.positional())) {
            match (method, &router.chained_paths, &arguments[..]) {
                (Some(method), Some(paths), given) => {
                    add_routes(code, out, on, method, paths, given)
                }
                // With one argument, `app.get("env")` reads a setting.
                (Some(method), None, [path, given @ ..]) if !given.is_empty() => {
                    let paths = paths_of(code, *path);
                    add_routes(code, out, on, method, &paths, given);
                }
                _ if call.name == "use" => link_use(code, out, on, &arguments),
                _ => {}
            }
        }
    }
}

/// In `app.use("/admin", check, router)`, `check` runs before the routes of `router`.
fn link_use(
    code: &mut Code,
    out: &mut Output,
    on @ (router, at): (&Router, Spot),
    arguments: &[ExprRef],
) {
    let (prefixes, given) = match arguments {
        [first, rest @ ..] if !rest.is_empty() && is_prefix(code, *first) => {
            (paths_of(code, *first), rest)
        }
        all => (vec![String::new()], all),
    };
    let mut middleware = Vec::new();
    for item in Vec::from_iter(given.iter().flat_map(|&it| elements(code, it))) {
        if let Some(child) = Router::of_kind(code, item, Kind::Express) {
            let before =
                Vec::from_iter(middleware.iter().filter_map(|&it| runner(code, out, it, at)));
            for prefix in &prefixes {
                let (parent, child) = (router.identity.clone(), child.identity.clone());
                let plain = Mount::new(Some(parent), child, router.path_to(prefix), at);
                mount(code, out, Mount { middleware: before.clone(), ..plain });
            }
        } else if !handles_errors(code, item) {
            middleware.push(item);
        }
    }
    for item in middleware {
        for prefix in &prefixes {
            add_guard(code, out, on, prefix.trim_end_matches("{path:*}"), item);
        }
    }
}

/// `app.use(part.router)`, where `part` has the type `Part`, mounts the `router` of each class that
/// implements `Part`.
fn link_implementation(code: &mut Code, out: &mut Output, field: SymbolRef) -> Option<()> {
    let (symbol, class) = (code.symbol(field), code.parent(field)?);
    if symbol.kind != SymbolKind::Field || code.symbol(class).bases.is_empty() {
        return None;
    }
    let router = Router::of_kind(code, code.initialiser(field)?, Kind::Express)?;
    let mut bases = code.lineage(class).into_iter().skip(1);
    let declared = bases.find_map(|it| code.member_of(it, &symbol.name))?;
    out.mount(Mount::new(
        Some(Identity::Symbol(declared)),
        router.identity,
        "",
        code.spot_of(field),
    ));
    Some(())
}

/// A member of which nothing is known, as in `app.use(route.at, route.router)`, is taken for a path.
fn is_prefix(code: &mut Code, first: ExprRef) -> bool {
    let is_unknown = code.call(first).is_none() && !code.type_of(first).is_known();
    is_path(code, first) || is_unknown && code.target(first).is_none()
}

fn handles_errors(code: &mut Code, given: ExprRef) -> bool {
    let parameters = code.callable(given).map(|it| code.facts_of(it.0)[it.1].parameters.len());
    parameters == Some(ERROR_HANDLER_PARAMETERS)
}
