//! The routes that controllers declare with `@RequestMapping` and its relatives.

use kg_model::routes::{ANY_METHOD, PathPattern, UNKNOWN};
use kg_model::{Flag, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Route, Spot};

use super::application::Application;
use super::filters::Filters;
use super::handlers::Controller;
use super::{beans, prefixes, urls};
use crate::jvm::{annotations, properties};
use crate::notation::method_named;

const MAPPINGS: &str = "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping \
    HttpExchange GetExchange PostExchange PutExchange PatchExchange DeleteExchange";

/// What one annotation maps.
#[derive(Clone)]
pub(super) struct Mapping {
    paths: Vec<String>,
    /// Empty if it takes all.
    methods: Vec<&'static str>,
    pub at: Spot,
}

pub(super) fn link(code: &mut Code, application: &Application, class: SymbolRef, out: &mut Output) {
    let symbol = code.symbol(class);
    if symbol.kind != SymbolKind::Class
        || symbol.flags.has(Flag::Abstract)
        || !beans::is_component(code, class)
    {
        return;
    }
    let lineage = code.lineage(class);
    if !lineage.iter().any(|&it| annotations::has(code, it, "Controller RestController")) {
        return;
    }
    let prefix = lineage.iter().find_map(|&it| Mapping::of(code, application, it));
    let (controller, filters) =
        (Controller::of(code, application, class), Filters::of(code, application));
    let base = prefixes::of(code, application, class);
    for (handler, declared, mapping) in mapped_methods(code, application, class) {
        controller.link_handler(code, handler, declared, out);
        for (method, path) in mapping.below(prefix.as_ref()) {
            let path = if path == "/" && !base.is_empty() {
                base.clone()
            } else {
                [&base, &path].map(String::as_str).concat()
            };
            let route = Route::new(method, urls::route_path(&path), mapping.at, Some(handler));
            application.serve(Route { middleware: filters.before(&route.path), ..route }, out);
        }
    }
}

/// `registry.addViewController("/login")` serves a page without a handler of its own.
pub(super) fn link_views(code: &mut Code, application: &Application, out: &mut Output) {
    for call in code
        .calls()
        .filter(|it| matches!(it.name, "addViewController" | "addRedirectViewController"))
    {
        if let Some(given) = call.nth(0) {
            let (path, at) = (urls::route_path(&code.partial_text(given)), code.spot(call.at));
            application.serve(Route::new("GET", path, at, Some(at.from)), out);
        }
    }
}

impl Mapping {
    pub fn of(code: &mut Code, application: &Application, on: SymbolRef) -> Option<Self> {
        let merged = annotations::merged(code, on, MAPPINGS)?;
        let paths = merged.values(code, "value path url").into_iter();
        let mut paths = Vec::from_iter(paths.map(|it| application.expand(&code.partial_text(it))));
        paths.resize(paths.len().max(1), String::new());
        let verb = merged.found.call.name.trim_end_matches("Mapping").trim_end_matches("Exchange");
        let mut methods = Vec::from_iter(method_named(verb));
        for given in merged.values(code, "method") {
            methods.extend(urls::http_method(code, given));
        }
        Some(Self { paths, methods, at: merged.outermost().spot })
    }

    /// Each method with each path, as they are under the mapping of a class.
    pub fn below(&self, class: Option<&Self>) -> Vec<(&'static str, String)> {
        let mut methods = self.methods.clone();
        methods.extend(
            class.iter().flat_map(|it| &it.methods).filter(|it| !self.methods.contains(it)),
        );
        methods.extend(methods.is_empty().then_some(ANY_METHOD));
        let prefixes = class.map_or(vec![String::new()], |it| it.paths.clone());
        let mut all = Vec::new();
        for prefix in &prefixes {
            for path in &self.paths {
                // The `/*` that ends a prefix stands for what the method adds.
                let prefix =
                    prefix.strip_suffix("/*").filter(|_| !path.is_empty()).unwrap_or(prefix);
                let whole = match prefix.contains("://") {
                    true => format!("{prefix}/{path}"),
                    false => PathPattern::joined([prefix, path]).as_str().to_owned(),
                };
                all.extend(methods.iter().map(|&method| (method, whole.clone())));
            }
        }
        all
    }
}

/// The method that runs, the one that has the annotation, and the mapping. An override inherits a
/// mapping unless it has its own.
fn mapped_methods(
    code: &mut Code,
    application: &Application,
    class: SymbolRef,
) -> Vec<(SymbolRef, SymbolRef, Mapping)> {
    let mut methods = properties::members(code, class);
    methods.retain(|&it| code.symbol(it).kind == SymbolKind::Method);
    let mut found = Vec::<(SymbolRef, SymbolRef, Mapping)>::new();
    for (place, &method) in methods.iter().enumerate() {
        let Some(mapping) = Mapping::of(code, application, method) else { continue };
        let handler = overrider(code, &methods[..place], method).unwrap_or(method);
        if found.iter().all(|it| it.0 != handler) {
            found.push((handler, method, mapping));
        }
    }
    // An interface that the build generates from OpenAPI has mappings that cannot be seen.
    if code.derives_from(class, "*Api") {
        for method in code.children(class) {
            if code.symbol(method).flags.has(Flag::Override)
                && found.iter().all(|it| it.0 != method)
            {
                let (paths, at) = (vec![UNKNOWN.to_owned()], code.spot_of(method));
                found.push((method, method, Mapping { paths, methods: Vec::new(), at }));
            }
        }
    }
    found
}

fn overrider(code: &Code, nearer: &[SymbolRef], method: SymbolRef) -> Option<SymbolRef> {
    let spelling = |at: SymbolRef| {
        code.symbol(at).callables.last().map(|&it| code.facts_of(at.file)[it].spelling)
    };
    let mut alike = nearer.iter().copied().filter(|&it| {
        code.symbol(it).name == code.symbol(method).name
            && code.parent(it) != code.parent(method)
            && properties::arity(code, it) == properties::arity(code, method)
    });
    // `create(Cart)` overrides the `create(T)` of a generic base.
    let same = alike.clone().find(|&it| spelling(it) == spelling(method));
    same.or_else(|| alike.find(|&it| code.symbol(it).flags.has(Flag::Override)))
}
