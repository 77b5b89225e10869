//! Fastify: routes, plugins and their prefixes, hooks and `inject`.

use kg_model::facts::Expr;
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Guard, Identity, Mount, Output, Provisions, Request,
    Route, Spot, lists,
};

use super::{
    Kind, Router, application, autoload, is_router_name, link_parameters, mount, paths_of,
    provide_parameters, runner,
};
use crate::notation::method_named;
use crate::script::arrays::{elements, turns};
use crate::script::handlers::is_from;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "fastify",
    families: &["typescript"],
    packages: &["fastify", "fastify-plugin"],
    provide,
    link,
    ..Framework::BLANK
};

/// The hooks that run for a request before its handler.
const HOOKS: &str = "onRequest preParsing preValidation preHandler";

pub(super) struct Plugin {
    /// Its first parameter, to which it adds its routes.
    pub router: Identity,
    /// Whether `fastify-plugin` wraps it. It then has no prefix of its own.
    pub is_shared: bool,
}

impl Plugin {
    pub fn at(code: &mut Code, given: ExprRef) -> Option<Self> {
        let mut value = code.follow(given);
        let wrapper = code.call(value).filter(|it| is_from(code, it.callee, "fastify-plugin"));
        if let Some(wrapper) = wrapper {
            value = wrapper.nth(0)?;
        }
        // `register(import("./users.js"))` takes the default export.
        let imported = autoload::imported_plugin(code, value);
        let callable = imported.or_else(|| code.callable(value))?;
        Some(Self { router: code.parameter(callable, 0)?, is_shared: wrapper.is_some() })
    }
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    provide_parameters(code, provisions, Kind::Fastify);
    for call in code.calls() {
        let is_wrapper = call.receiver.is_none() && is_from(code, call.callee, "fastify-plugin");
        let Some(given) = call.nth(0).filter(|_| is_wrapper || call.name == "register") else {
            continue;
        };
        let mut routers =
            Vec::from_iter(autoload::plugins(code, &call).into_iter().map(|it| it.plugin.router));
        // Other things are registered too, but not on something of this name.
        let owner = call.receiver.and_then(|it| code.facts().spelled_name(it.1)).unwrap_or("app");
        if is_router_name(owner) || call.receiver.is_some_and(|it| Router::at(code, it).is_some()) {
            for turn in turns(code, &[given]) {
                routers.extend(Plugin::at(code, turn[0]).map(|it| it.router));
            }
        }
        routers.iter().for_each(|it| provisions.add(("fastify plugin", it), call.at));
    }
}

fn link(code: &mut Code, out: &mut Output) {
    link_parameters(code, out, Kind::Fastify);
    application::link(code, out, Kind::Fastify);
    for call in code.calls() {
        let method = method_named(call.name);
        if method.is_none()
            && !matches!(call.name, "route" | "register" | "addHook" | "inject" | "listen")
        {
            continue;
        }
        let router = call.receiver.and_then(|it| Router::of_kind(code, it, Kind::Fastify));
        let at = code.spot(call.at);
        if call.name == "inject" {
            link_request(code, out, router, &call);
            continue;
        }
        let Some(router) = router else { continue };
        if router.is_application || call.name == "listen" {
            out.serve(router.identity.clone());
        }
        for arguments in turns(code, &Vec::from_iter(call.positional())) {
            match (call.name, &arguments[..]) {
                ("register", &[plugin, ref options @ ..]) => {
                    link_plugin(code, out, (&router, at), plugin, options.first().copied());
                    autoload::link(code, out, (&router, at), &call);
                }
                ("addHook", &[name, hook])
                    if code.text(name).is_some_and(|it| lists(HOOKS, &it)) =>
                {
                    // A hook also applies to the routes that its plugin added before it.
                    if let Some(middleware) = runner(code, out, hook, at) {
                        let router = router.identity.clone();
                        out.guard(Guard { router, middleware, prefix: String::new(), after: None });
                    }
                }
                ("route", &[options]) => {
                    let methods =
                        code.property(options, "method").map_or_else(Vec::new, |it| code.texts(it));
                    let url =
                        code.property(options, "url").or_else(|| code.property(options, "path"));
                    let methods =
                        if methods.is_empty() { vec![ANY_METHOD.to_owned()] } else { methods };
                    for method in methods {
                        link_route(code, out, (&router, at), &method, url, &[options]);
                    }
                }
                (_, [url, given @ ..])
                    if let Some(method) = method.filter(|_| !given.is_empty()) =>
                {
                    link_route(code, out, (&router, at), method, Some(*url), given);
                }
                _ => {}
            }
        }
    }
}

/// `given` is a handler, options that may hold one, or options and then a handler.
fn link_route(
    code: &mut Code,
    out: &mut Output,
    (router, at): (&Router, Spot),
    method: &str,
    url: Option<ExprRef>,
    given: &[ExprRef],
) {
    let (mut handler, mut middleware) = (None, Vec::new());
    for property in code.properties(given[0]) {
        if property.name == "handler" || lists(HOOKS, property.name) {
            let values = property.value.map_or_else(Vec::new, |it| elements(code, it));
            let mut all = values
                .into_iter()
                .filter_map(|it| runner(code, out, it, at))
                .chain(property.method);
            match property.name {
                "handler" => handler = all.next(),
                _ => middleware.extend(all),
            }
        }
    }
    let handler = handler.or_else(|| runner(code, out, *given.last()?, at));
    for path in url.map_or(vec![UNKNOWN.to_owned()], |it| paths_of(code, it)) {
        let route = Route::new(method, router.path_to(&path), at, handler);
        let (router, middleware) = (Some(router.identity.clone()), middleware.clone());
        out.route(Route { router, middleware, ..route });
    }
}

fn link_plugin(
    code: &mut Code,
    out: &mut Output,
    (router, at): (&Router, Spot),
    given: ExprRef,
    options: Option<ExprRef>,
) -> Option<()> {
    let plugin = Plugin::at(code, given)?;
    let prefix = options.filter(|_| !plugin.is_shared).and_then(|it| code.property(it, "prefix"));
    let prefix = prefix.map_or_else(String::new, |it| router.path_to(&paths_of(code, it).concat()));
    mount(code, out, Mount::new(Some(router.identity.clone()), plugin.router, prefix, at));
    Some(())
}

/// `app.inject("/users")` or `app.inject({ method: "POST", url: "/users" })`. A test's application often comes
/// from a helper that kg cannot see through, so a `url` that starts with a slash is enough.
fn link_request(
    code: &mut Code,
    out: &mut Output,
    router: Option<Router>,
    call: &Call,
) -> Option<()> {
    let given = code.follow(call.nth(0)?);
    let url = match code.expr(given) {
        Expr::Object(_) => code.property(given, "url").or_else(|| code.property(given, "path"))?,
        _ => router.as_ref().and(Some(given))?,
    };
    let url = Some(code.partial_text(url)).filter(|it| router.is_some() || it.starts_with('/'))?;
    let method = code.property(given, "method").map_or(Some("GET".to_owned()), |it| code.text(it));
    out.request(Request::new(method.as_deref(), Address::Url(url), code.spot(call.at)));
    Some(())
}
