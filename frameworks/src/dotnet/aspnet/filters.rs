//! Filters and middleware, and the classes whose methods the host finds by name.

use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Guard, Output, Provisions, lists};

use super::server;
use crate::dotnet::{attributes, projects};

const FILTER_BASES: &str = "*FilterAttribute I*Filter AuthorizeAttribute";
const FILTER_METHODS: &str = "OnAuthorization* OnResource* OnAction* OnResult* OnException* OnPageHandler* Invoke InvokeAsync";
const STARTUP_METHODS: &str = "Configure*";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "UseMiddleware") {
        provisions.add("middleware", call.at);
    }
    for call in code.calls().filter(|it| matches!(it.name, "Add" | "AddService")) {
        // `options.Filters.Add<Audit>()`
        if call.receiver.and_then(|it| code.facts().spelled_name(it.1)) == Some("Filters")
            && let Some(class) = attributes::class_given_to(code, &call)
            && code.derives_from(class, FILTER_BASES)
        {
            provisions.add("global filter", call.at);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls().filter(|it| matches!(it.name, "UseMiddleware" | "UseStartup")) {
        let Some(class) = attributes::class_given_to(code, &call) else { continue };
        let is_startup = call.name == "UseStartup";
        for method in
            methods(code, class, if is_startup { STARTUP_METHODS } else { FILTER_METHODS })
        {
            out.call(code.spot(call.at), method);
            if !is_startup {
                let router = server(code, out);
                out.guard(Guard { router, middleware: method, prefix: String::new(), after: None });
            }
        }
    }
    // `UseMiddleware` may be given a type that kg cannot follow, and an environment picks its own startup class.
    for class in code.symbols() {
        let symbol = code.symbol(class);
        let names = match symbol.name.as_str() {
            _ if symbol.kind != SymbolKind::Class => continue,
            name if name.starts_with("Startup") => STARTUP_METHODS,
            name if name.ends_with("Middleware") || name.ends_with("ViewComponent") => {
                "Invoke InvokeAsync"
            }
            _ => continue,
        };
        if !symbol.name.ends_with("Middleware") {
            out.entry(class);
        }
        methods(code, class, names).into_iter().for_each(|it| out.keep(class, it));
    }
}

/// The middleware of this file's project.
pub(super) fn of_project(code: &mut Code) -> Vec<SymbolRef> {
    let all = projects::in_reach(code, code.provided("middleware"));
    let calls = Vec::from_iter(all.iter().filter_map(|it| code.call(it.expr?)));
    let classes =
        Vec::from_iter(calls.iter().filter_map(|it| attributes::class_given_to(code, it)));
    classes.into_iter().flat_map(|it| methods(code, it, FILTER_METHODS)).collect()
}

/// What runs around an action or a page's handler, outermost first.
pub(super) fn of_action(
    code: &mut Code,
    classes: &[SymbolRef],
    action: &[SymbolRef],
) -> Vec<SymbolRef> {
    let global = projects::in_reach(code, code.provided("global filter"));
    let mut filters = Vec::from_iter(global.iter().filter_map(|it| {
        let call = code.call(it.expr?)?;
        attributes::class_given_to(code, &call)
    }));
    for attribute in
        Vec::from_iter(classes.iter().rev().chain(action).flat_map(|&it| code.annotations_of(it)))
    {
        filters.extend(match attributes::name_of(&attribute) {
            "ServiceFilter" | "TypeFilter" => attributes::class_given_to(code, &attribute.call),
            _ => {
                code.target(attribute.call.callee).filter(|&it| code.derives_from(it, FILTER_BASES))
            }
        });
    }
    let mut all = methods(code, classes[0], "OnActionExecut* OnPageHandler*");
    all.extend(filters.into_iter().flat_map(|it| of_filter(code, it)));
    all
}

/// The methods that the framework runs, or else the class itself.
pub(super) fn of_filter(code: &mut Code, class: SymbolRef) -> Vec<SymbolRef> {
    Some(methods(code, class, FILTER_METHODS))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| vec![class])
}

fn methods(code: &mut Code, class: SymbolRef, names: &str) -> Vec<SymbolRef> {
    let members = code.lineage(class).into_iter().flat_map(|it| code.children(it));
    let is_hook = |it: &kg_model::Symbol| {
        it.kind == SymbolKind::Method && it.is_exported() && lists(names, &it.name)
    };
    members.filter(|&it| is_hook(code.symbol(it))).collect()
}
