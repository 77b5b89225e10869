//! The routes of controllers, with their prefixes and versions.

use kg_model::facts::Expr;
use kg_model::routes::{ANY_METHOD, PathPattern, UNKNOWN, Url};
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Output, Route};

use super::application::{Application, module_paths};
use super::configuration::configured_text;
use super::decorators::{Decorator, classes, decorators_of};
use super::enhancers::Enhancers;
use crate::notation::method_named;
use crate::script::arrays::{self, elements, elements_of};
use crate::script::routers::pattern_of;

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for class in classes(code) {
        let decorators = decorators_of(code, class);
        if let Some(controller) = decorators.iter().find(|it| it.call.name == "Controller") {
            for application in Application::all_with(code, class) {
                link_controller(code, out, class, controller, &application);
            }
        }
    }
}

/// Whether a route is among entries such as `"health"` and `{ path: "users/*", method: RequestMethod.GET }`.
pub(super) fn is_listed(code: &mut Code, entry: ExprRef, method: &str, path: &str) -> bool {
    let wanted =
        code.property(entry, "method").and_then(|it| code.facts_of(it.0).spelled_name(it.1));
    if wanted.and_then(method_named).is_some_and(|it| it != ANY_METHOD && it != method) {
        return false;
    }
    let listed = code.property(entry, "path").unwrap_or(entry);
    let Some(listed) = code.text(listed) else { return false };
    let pattern = PathPattern::joined([pattern_of(&listed.replace("(.*)", "*")).as_str()]);
    // A parameter of the route counts as any one segment.
    let url = PathPattern::joined([path]).shown().replace(['{', '}', '?'], ":");
    pattern.fit(&Url::parse(&url)).is_some()
}

fn link_controller<'w>(
    code: &mut Code<'_, 'w>,
    out: &mut Output,
    class: SymbolRef,
    controller: &Decorator,
    application: &Application<'w>,
) {
    let (mut paths, mut version) = (controller.argument(code, 0), None);
    if let Some(options) = paths.map(|it| code.follow(it))
        && matches!(code.expr(options), Expr::Object(_))
    {
        (paths, version) = (code.property(options, "path"), code.property(options, "version"));
    }
    let bases = joined(&module_paths(code, class), &texts(code, paths));
    let enhancers = Enhancers::of(code, class, application);
    for (handler, decorators) in methods(code, class) {
        let own_version = decorators.iter().find(|it| it.call.name == "Version");
        let version = own_version.and_then(|it| it.argument(code, 0)).or(version);
        let versions = versions(code, application, version);
        for decorator in &decorators {
            let name = if decorator.call.name == "Sse" { "Get" } else { decorator.call.name };
            let Some(method) = method_named(name) else { continue };
            let own = decorator.argument(code, 0);
            // An inherited route is declared by the controller that inherits it.
            let is_own = code.parent(handler) == Some(class);
            let at = if is_own { decorator.spot } else { controller.spot };
            for path in joined(&bases, &texts(code, own)).iter().map(|it| pattern_of(it)) {
                let middleware = enhancers.around(code, &decorators, method, &path);
                let prefix = pattern_of(&global_prefix(code, application, method, &path));
                for version in &versions {
                    let full = format!("{prefix}/{version}/{path}");
                    let route = Route::new(method, full.trim_end_matches('/'), at, Some(handler));
                    out.route(Route { middleware: middleware.clone(), ..route });
                }
            }
        }
    }
}

/// The methods that a class declares or inherits. An override drops the decorators of what it overrides.
fn methods<'w>(code: &mut Code<'_, 'w>, class: SymbolRef) -> Vec<(SymbolRef, Vec<Decorator<'w>>)> {
    let mut found = Vec::<(SymbolRef, _)>::new();
    for holder in code.lineage(class) {
        for member in code.children(holder) {
            let symbol = code.symbol(member);
            let is_new = found.iter().all(|it| code.symbol(it.0).name != symbol.name);
            if symbol.kind == SymbolKind::Method && is_new {
                found.push((member, decorators_of(code, member)));
            }
        }
    }
    found
}

fn global_prefix(code: &mut Code, application: &Application, method: &str, path: &str) -> String {
    let Some(call) = application.setting("setGlobalPrefix") else { return String::new() };
    let excluded = call.nth(1).map_or_else(Vec::new, |it| elements_of(code, it, "exclude"));
    let is_excluded = excluded.into_iter().any(|it| is_listed(code, it, method, path));
    call.nth(0).filter(|_| !is_excluded).map_or_else(String::new, |it| configured_text(code, it))
}

/// The segments such as `v1` that a route is served under.
fn versions(code: &mut Code, application: &Application, own: Option<ExprRef>) -> Vec<String> {
    let spelled =
        |code: &Code, it: ExprRef| code.facts_of(it.0).spelled_name(it.1).map(str::to_owned);
    let Some(call) = application.setting("enableVersioning") else { return vec![String::new()] };
    let mut option = |key| code.property(call.nth(0)?, key);
    let (kind, prefix, default) = (option("type"), option("prefix"), option("defaultVersion"));
    let is_in_path = kind.is_none_or(|it| spelled(code, it).is_none_or(|it| it == "URI"));
    let Some(versions) = own.or(default).filter(|_| is_in_path) else { return vec![String::new()] };
    // The prefix is a string, or `false`.
    let prefix = prefix.map_or("v".to_owned(), |it| match code.expr(it) {
        Expr::Literal(_) => String::new(),
        _ => code.partial_text(it),
    });
    let all = elements(code, versions);
    let segment = |it| match spelled(code, it).as_deref() {
        Some("VERSION_NEUTRAL") => String::new(),
        _ => code.text(it).map_or(UNKNOWN.to_owned(), |it| format!("{prefix}{it}")),
    };
    all.into_iter().map(segment).collect()
}

/// The paths of an argument that is one path, an array of them, or left out.
fn texts(code: &mut Code, given: Option<ExprRef>) -> Vec<String> {
    given.map_or_else(|| vec![String::new()], |it| arrays::texts(code, it))
}

fn joined(starts: &[String], ends: &[String]) -> Vec<String> {
    starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}/{end}"))).collect()
}
