//! URL patterns.
//!
//! Each call of `path` is a router of its own. It holds the routes of its view, or mounts the items of
//! the list that it includes. A module is a router that mounts the items of its `urlpatterns`.

mod ninja;
mod regex;
mod routers;
mod views;

use kg_model::facts::{Expr, ScopeIx};
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Identity, In, Mount, Output, Provisions, Route, lists,
};

use super::classes::attribute;
use super::values::{default_text, django_name, flag, items, items_of_global, spelled};
use crate::notation::from_angles;

/// The calls whose routes are listed where they stand, or that only serve files.
const PATTERN_MAKERS: &str =
    "path re_path url i18n_patterns NinjaAPI static staticfiles_urlpatterns";

/// The second argument of a `path` that has routes below it.
struct Included {
    /// A list, a module, or the dotted path of one.
    patterns: ExprRef,
    namespace: Option<String>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    if code.role() == Role::Test {
        return;
    }
    for call in code.calls().filter(|it| it.name == "include") {
        if let Some(module) = included(code, call.at).and_then(|it| module_at(code, it.patterns)) {
            provisions.add(("django include", module), code.module());
        }
    }
}

pub(super) fn link_module(code: &mut Code, out: &mut Output) {
    ninja::link_operations(code, out);
    let module = code.module();
    if !code.facts().bindings.iter().any(|it| it.scope == ScopeIx::FILE && it.name == "urlpatterns")
    {
        return;
    }
    // Where nothing includes a reusable app, its own code still expects its `app_name`.
    let namespace = app_name(code, module).filter(|_| !is_included(code, module));
    let mount = Mount {
        name_prefix: name_prefix(namespace),
        ..Mount::new(
            Some(Identity::Symbol(module)),
            Identity::Symbol(module),
            "",
            code.spot_of(module),
        )
    };
    for item in items_of_global(code, "urlpatterns") {
        // A test that extends the application's patterns adds no second copy of them.
        if code.role() != Role::Test || item.0 == module.file {
            out.mount(Mount { child: router_of(code, item), ..mount.clone() });
        }
    }
}

pub(super) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    match call.name {
        "path" | "re_path" | "url" => _ = link_pattern(code, call, out),
        "i18n_patterns" => {
            let is_prefixed = flag(code, call.keyword("prefix_default_language")) != Some(false);
            let (own, at) = (Identity::Made(call.at), code.spot(call.at));
            for item in Vec::from_iter(call.positional().flat_map(|it| items(code, it))) {
                let prefix = if is_prefixed { "{language}/" } else { "" };
                out.mount(Mount::new(Some(own.clone()), router_of(code, item), prefix, at));
            }
        }
        // Channels serves these beside Django's own patterns.
        "URLRouter" => {
            for item in call.nth(0).map_or_else(Vec::new, |it| items(code, it)) {
                out.mount(Mount::new(None, router_of(code, item), "", code.spot(call.at)));
            }
        }
        "add_router" => _ = ninja::link_added_router(code, call, out),
        "register" => _ = routers::link_registration(code, call, out),
        "DefaultRouter" => routers::link_root_view(code, call, out),
        _ => {}
    }
}

fn link_pattern(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let function = django_name(code, call)?;
    let written = call.argument(0, "route").or(call.keyword("regex"))?;
    let (text, view) = (default_text(code, written), call.argument(1, "view")?);
    let paths = if function == "path" { vec![from_angles(&text)] } else { regex::paths(&text) };
    let (router, at) = (Identity::Made(call.at), code.spot(call.at));
    if let Some(included) = included(code, view) {
        for path in paths {
            link_included(
                code,
                &included,
                Mount::new(Some(router.clone()), router.clone(), path, at),
                out,
            );
        }
        return Some(());
    }
    let name = call.argument(3, "name").map(|it| default_text(code, it)).unwrap_or_default();
    for handling in views::handlings(code, view, out) {
        for path in &paths {
            out.route(Route {
                router: Some(router.clone()),
                name: name.as_str().into(),
                ..handling.route(path, at)
            });
        }
    }
    Some(())
}

/// `mount` lacks its child and its namespace.
fn link_included(code: &mut Code, included: &Included, mut mount: Mount, out: &mut Output) {
    let module = module_at(code, included.patterns);
    let namespace = included.namespace.clone().or_else(|| app_name(code, module?));
    mount.name_prefix = name_prefix(namespace);
    if let Some(module) = module {
        // A test's own patterns do not move the application's routes.
        if code.role() != Role::Test || !is_included(code, module) {
            out.mount(Mount { child: Identity::Symbol(module), ..mount });
        }
        return;
    }
    let mut is_partly_unknown = false;
    for item in items(code, included.patterns) {
        let child = router_of(code, item);
        let is_pattern = matches!(child, Identity::Made(made) if code.call(made).is_some_and(|it| {
            lists(PATTERN_MAKERS, it.name) || it.name.contains("Router")
        }));
        is_partly_unknown |= !is_pattern;
        out.mount(Mount { child, ..mount.clone() });
        for added in added_to_site(code, item).unwrap_or_default() {
            out.mount(Mount { child: router_of(code, added), ..mount.clone() });
        }
    }
    // The routes of the admin, or of another package, are not in the checkout.
    if is_partly_unknown {
        let path = format!("{}{UNKNOWN}", mount.prefix);
        out.route(Route { router: mount.parent, ..Route::new(ANY_METHOD, path, mount.at, None) });
    }
}

/// The patterns that the project's own admin site, or its own router, adds to its `urls`.
fn added_to_site(code: &mut Code, urls: ExprRef) -> Option<Vec<ExprRef>> {
    let &Expr::Member { object, .. } = code.expr(urls) else { return None };
    let site = code.type_of(In(urls.0, object));
    let class = code.class_of(&site)?;
    let getters = ["urls", "get_urls"].map(|it| code.member_of(class, it));
    let lists = Vec::from_iter(getters.into_iter().flatten().flat_map(|it| code.results(it)));
    Some(lists.into_iter().flat_map(|it| items(code, it)).collect())
}

/// Reads `include(x)`, `include((x, "app"), namespace="n")`, `(x, "app", "n")` and `site.urls`.
fn included(code: &mut Code, view: ExprRef) -> Option<Included> {
    if spelled(code, view) == "urls" {
        return Some(Included { patterns: view, namespace: None });
    }
    let end = code.follow(view);
    let (given, namespace) = match code.call(end) {
        Some(call) if call.name == "include" => {
            (call.argument(0, "arg")?, call.argument(1, "namespace"))
        }
        None if matches!(code.expr(end), Expr::Tuple(_)) => (end, None),
        _ => return None,
    };
    let end @ In(file, _) = code.follow(given);
    let (patterns, last) = match code.expr(end) {
        Expr::Tuple(parts) if parts.len() > 1 && code.call(In(file, parts[1])).is_none() => {
            (In(file, parts[0]), parts.last().map(|&it| In(file, it)))
        }
        _ => (given, None),
    };
    Some(Included { patterns, namespace: namespace.or(last).and_then(|it| code.text(it)) })
}

fn module_at(code: &mut Code, patterns: ExprRef) -> Option<SymbolRef> {
    match code.text(patterns) {
        Some(dotted) => code.module_named(&dotted),
        None => code.target(patterns).filter(|it| *it == SymbolRef::module_of(it.file)),
    }
}

/// The router that an item of a list of patterns stands for.
fn router_of(code: &mut Code, item: ExprRef) -> Identity {
    match code.expr(item) {
        Expr::Member { object, name, .. } if name == "urls" => code.identity(In(item.0, *object)),
        _ => code.identity(item),
    }
}

fn is_included(code: &Code, module: SymbolRef) -> bool {
    !code.provided(("django include", module)).is_empty()
}

fn app_name(code: &mut Code, module: SymbolRef) -> Option<String> {
    attribute(code, module, "app_name").and_then(|it| code.text(it))
}

fn name_prefix(namespace: Option<String>) -> kg_model::Name {
    namespace.map(|it| it + ":").unwrap_or_default().into()
}
