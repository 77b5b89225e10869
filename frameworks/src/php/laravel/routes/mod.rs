//! The routes that `Route::get()` and its kin declare.

mod actions;
mod groups;
mod middleware;
mod requests;
mod resources;

use kg_model::routes::{ANY_METHOD, PathPattern, UNKNOWN};
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provisions, Route, Spot, lists};
use rustc_hash::FxHashMap;

use self::groups::Attributes;
use super::views;
use crate::notation::{from_braces, kind_of_regex, method_named};
use crate::php::spelling::{chain, is_on, listed_texts};

const DECLARERS: &str = "get post put patch delete options any match view redirect permanentRedirect \
    fallback resource apiResource resources apiResources singleton apiSingleton";

/// One call that declares routes.
struct Declaration<'w> {
    call: Call<'w>,
    /// The calls on its result, as in `->name('home')`.
    options: Vec<Call<'w>>,
    /// What its groups and its own chain of calls give it.
    attributes: Attributes,
}

/// A route, without what the groups around it add.
struct Action {
    method: String,
    path: String,
    name: String,
    /// The controller, and the name of its method.
    controller: Option<(SymbolRef, String)>,
    handler: Option<SymbolRef>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    groups::provide(code, provisions);
    middleware::provide(code, provisions);
    requests::provide(code, provisions);
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    requests::link(code, out);
    let mut declarers = Vec::new();
    for call in code.calls().filter(|it| it.nth(0).is_some()) {
        if lists(DECLARERS, call.name) && is_on_router(code, call) {
            declarers.push(call);
        }
    }
    link_health_check(code, out);
    if declarers.is_empty() {
        return;
    }
    let next = FxHashMap::from_iter(code.calls().filter_map(|it| Some((it.receiver?, it))));
    let groups = groups::in_file(code, code.file());
    for call in declarers {
        let later = std::iter::successors(next.get(&call.at), |it| next.get(&it.at));
        let options = Vec::from_iter(later.copied());
        for mut attributes in groups::around(code, call.at, &groups, 0) {
            attributes.add_chain(code, call);
            let mut declaration = Declaration { call, options: options.clone(), attributes };
            match lists("*esource *esources *ingleton", call.name) {
                true => resources::link(code, &mut declaration, out),
                false => link_single(code, &mut declaration, out),
            }
        }
    }
}

/// Whether the chain that ends in `call` starts at the facade `Route`, or at a router.
fn is_on_router<'w>(code: &mut Code<'_, 'w>, call: Call<'w>) -> bool {
    let chain = chain(code, call);
    let Some(first) = chain.last() else { return false };
    // `Route::current()->get('a')` declares nothing.
    let sets_attribute = |it: &Call| lists(groups::ATTRIBUTES, it.name);
    chain[1..].iter().all(sets_attribute)
        && (is_on(code, first, "Route")
            || first.receiver.is_some_and(|it| {
                let ty = code.type_of(it);
                let is_named = code.facts_of(it.0).spelled_name(it.1) == Some("$router");
                code.outside_class_of(&ty).map_or(is_named && !ty.is_known(), |it| it == "Router")
            }))
}

fn link_single(code: &mut Code, declaration: &mut Declaration, out: &mut Output) {
    let call = declaration.call;
    let first = usize::from(call.name == "match");
    let methods = match call.name {
        "match" => call.nth(0).map(|it| code.texts(it)).filter(|it| !it.is_empty()),
        "view" | "fallback" => Some(vec!["GET".into()]),
        name => method_named(name).map(|it| vec![it.into()]),
    };
    let mut methods = methods.unwrap_or_else(|| vec![ANY_METHOD.into()]);
    // Each `GET` route answers `HEAD` too, which is not listed.
    if methods.iter().any(|it| it.eq_ignore_ascii_case("get")) {
        methods.retain(|it| !it.eq_ignore_ascii_case("head"));
    }
    let (path, given) = match call.name {
        "fallback" => ("{path...}".into(), call.nth(0)),
        _ => {
            let path = call.argument(first, "uri").map(|it| code.partial_text(it));
            (path.unwrap_or(UNKNOWN.into()), call.argument(first + 1, "action"))
        }
    };
    let mut name = String::new();
    let mut given = given.filter(|_| !lists("redirect permanentRedirect", call.name));
    if let Some(array) = given.filter(|&it| call.name != "view" && !code.entries(it).is_empty()) {
        name.extend(code.entry(array, "as").map(|it| code.partial_text(it)));
        let listed = code.entry(array, "middleware").map(|it| code.items(it));
        declaration.attributes.middleware.extend(listed.unwrap_or_default());
        given = code.entry(array, "uses");
    }
    for option in &declaration.options {
        match (option.name, option.nth(0)) {
            ("name", Some(part)) => name += &code.partial_text(part),
            ("uses", Some(action)) => given = Some(action),
            _ => {}
        }
    }
    let (controller, handler) = match given {
        Some(view) if call.name == "view" => (None, views::named_at(code, view)),
        Some(action) => actions::resolve(code, action, &declaration.attributes),
        None => (None, None),
    };
    if let Some((given, handler)) = given.zip(handler).filter(|_| controller.is_some()) {
        let word = code.items(given).last().copied().unwrap_or(given);
        out.reference(spot_within(code, word, call.at), handler, ReferenceKind::Value);
    }
    for method in methods {
        let (path, name, controller) = (path.clone(), name.clone(), controller.clone());
        declaration.emit(code, Action { method, path, name, controller, handler }, out);
    }
}

/// `withRouting(health: '/up')`.
fn link_health_check(code: &mut Code, out: &mut Output) {
    for given in
        code.calls().filter(|it| it.name == "withRouting").filter_map(|it| it.keyword("health"))
    {
        if let Some(path) = code.text(given) {
            out.route(Route::new("GET", path, code.spot(given), None));
        }
    }
}

/// The position of `word`, for an edge from the code that holds `call`.
fn spot_within(code: &Code, word: ExprRef, call: ExprRef) -> Spot {
    let (word, call) = (code.spot(word), code.spot(call));
    if word.from.file == call.from.file { Spot { from: call.from, ..word } } else { call }
}

impl Declaration<'_> {
    fn emit(&self, code: &mut Code, action: Action, out: &mut Output) {
        let mut attributes = self.attributes.clone();
        for option in
            self.options.iter().filter(|it| lists("middleware withoutMiddleware", it.name))
        {
            attributes.add_call(code, option);
        }
        let whole = from_braces(&format!("{}/{}", attributes.prefix, action.path));
        let mut path = PathPattern::joined([whole.trim_end_matches('/')]).as_str().to_owned();
        for (parameter, kind) in self.constraints(code) {
            path = path.replace(&format!("{{{parameter}}}"), &format!("{{{parameter}{kind}}}"));
            if kind == ":*" {
                path = path.replace(&format!("{{{parameter}:?}}"), &format!("{{{parameter}:*}}"));
            }
        }
        let mut route = Route::new(&action.method, path, code.spot(self.call.at), action.handler);
        if !action.name.is_empty() {
            route.name = (attributes.name.clone() + &action.name).into();
        }
        route.middleware = middleware::of_route(code, &attributes, action.controller.as_ref());
        out.route(route);
    }

    /// `->where('path', '.*')` and `->whereNumber('id')` give a parameter its kind.
    fn constraints(&self, code: &mut Code) -> Vec<(String, &'static str)> {
        let mut kinds = Vec::new();
        for option in &self.options {
            let patterns = match (option.name, option.nth(0), option.nth(1)) {
                ("where", Some(name), Some(regex)) => vec![(code.partial_text(name).into(), regex)],
                ("where", Some(array), None) => code.entries(array),
                ("whereNumber", ..) => {
                    kinds.extend(listed_texts(code, option).into_iter().map(|it| (it, ":int")));
                    continue;
                }
                _ => continue,
            };
            for (name, regex) in patterns {
                kinds.push((name.into(), kind_of_regex(&code.partial_text(regex))));
            }
        }
        kinds
    }
}
