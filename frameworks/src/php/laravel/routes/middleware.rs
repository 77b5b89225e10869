//! The project's middleware that runs for a route: the global one, that of its groups, and its
//! controller's.

use kg_model::SymbolRef;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, ExprRef, In, Provisions, lists};

use super::groups::Attributes;
use crate::php::laravel::application::folder_of;
use crate::php::spelling::{chain, class_at, is_new, listed_texts, method, property};

/// The name under which the middleware of every route is provided.
const GLOBAL: &str = "";
/// How deep groups of middleware may hold one another.
const MAX_NESTING: usize = 3;

/// Provides what each alias and each group stands for.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let mut named = Vec::new();
    for call in
        code.calls().filter(|it| lists("withMiddleware *Middleware *MiddlewareToGroup", it.name))
    {
        if call.name == "withMiddleware" {
            for inner in code.calls().filter(|it| call.encloses(it.at)) {
                named.extend(configured_by(code, &inner));
            }
        } else if let ("aliasMiddleware" | "pushMiddlewareToGroup", Some(name), Some(value)) =
            (call.name, call.nth(0), call.nth(1))
        {
            named.push((code.partial_text(name).into(), value));
        }
    }
    for kernel in code.symbols() {
        if code.symbol(kernel).name.ends_with("Kernel") && code.derives_from(kernel, "Kernel") {
            named.extend(property(code, kernel, "middleware").map(|it| (GLOBAL.into(), it)));
            for name in ["middlewareGroups", "routeMiddleware", "middlewareAliases"] {
                named.extend(
                    property(code, kernel, name).map(|it| code.entries(it)).unwrap_or_default(),
                );
            }
        }
    }
    for (name, value) in named {
        provisions.add(("middleware", folder_of(code, code.file()), name.as_str()), value);
    }
}

/// `controller` comes with the name of the action.
pub(super) fn of_route(
    code: &mut Code,
    attributes: &Attributes,
    controller: Option<&(SymbolRef, String)>,
) -> Vec<SymbolRef> {
    let (mut own, mut excluded, mut all) = (Vec::new(), Vec::new(), Vec::new());
    attributes.middleware_group.into_iter().for_each(|it| add_named(code, it, 0, &mut own));
    let declared = controller.map(|(class, action)| of_controller(code, *class, action));
    for &given in attributes.middleware.iter().chain(declared.iter().flatten()) {
        add(code, given, 0, &mut own);
    }
    attributes.excluded.iter().for_each(|&it| add(code, it, 0, &mut excluded));
    add_named(code, GLOBAL, 0, &mut all);
    all.extend(own.into_iter().filter(|it| !excluded.contains(it)));
    all
}

/// What a call within `withMiddleware` registers.
fn configured_by(code: &mut Code, call: &Call) -> Vec<(kg_model::Name, ExprRef)> {
    match (call.name, call.nth(0)) {
        ("alias", Some(array)) => code.entries(array),
        ("use" | "append" | "prepend", Some(listed)) => vec![(GLOBAL.into(), listed)],
        ("web" | "api", _) => {
            let given = [call.argument(1, "prepend"), call.argument(0, "append")];
            given.into_iter().flatten().map(|it| (call.name.into(), it)).collect()
        }
        ("group" | "appendToGroup" | "prependToGroup", Some(name)) => {
            Vec::from_iter(call.nth(1).map(|it| (code.partial_text(name).into(), it)))
        }
        _ => Vec::new(),
    }
}

/// Adds what `Admin::class`, `'role:admin'`, `Role::class . ':admin'` or a list of them means.
fn add(code: &mut Code, given: ExprRef, depth: usize, found: &mut Vec<SymbolRef>) {
    for item in code.items(given) {
        let end = code.follow(item);
        let class = match code.expr(end) {
            Expr::Template(parts) => parts.first().and_then(|&it| class_at(code, In(end.0, it))),
            _ => class_at(code, end),
        };
        if let Some(class) = class {
            found.push(method(code, class, "handle").unwrap_or(class));
        } else if let Some(name) =
            code.partial_text(end).split(':').next().filter(|it| *it != GLOBAL)
        {
            add_named(code, name, depth + 1, found);
        }
    }
}

fn add_named(code: &mut Code, name: &str, depth: usize, found: &mut Vec<SymbolRef>) {
    let provided = code.provided(("middleware", folder_of(code, code.file()), name));
    for given in provided.iter().filter(|_| depth <= MAX_NESTING).filter_map(|it| it.expr) {
        add(code, given, depth, found);
    }
}

/// From `$this->middleware('auth')->only('edit')` in a constructor, or from the static `middleware()`.
fn of_controller(code: &mut Code, class: SymbolRef, action: &str) -> Vec<ExprRef> {
    let mut entries = Vec::new();
    if let Some(constructor) = method(code, class, "__construct") {
        let calls =
            code.calls_in(constructor.file).filter(|it| lists("middleware only except", it.name));
        let calls = Vec::from_iter(calls.filter(|it| code.spot(it.at).from == constructor));
        let ends = calls.iter().filter(|call| calls.iter().all(|it| it.receiver != Some(call.at)));
        entries.extend(ends.map(|it| it.at));
    }
    let listed = method(code, class, "middleware").map(|it| code.results(it)).unwrap_or_default();
    entries.extend(listed.into_iter().flat_map(|it| code.items(it)));
    entries.into_iter().filter_map(|it| given_for(code, it, action)).collect()
}

fn given_for(code: &mut Code, entry: ExprRef, action: &str) -> Option<ExprRef> {
    let Some(last) = code.call(entry) else { return Some(entry) };
    let calls = chain(code, last);
    let first = calls.last().filter(|it| it.name.eq_ignore_ascii_case("middleware"))?;
    for (place, option) in [(1, "only"), (2, "except")] {
        let given = match is_new(code, first) {
            true => first.argument(place, option),
            false => first.nth(1).and_then(|it| code.entry(it, option)),
        };
        let chained = calls.iter().find(|it| it.name == option).map(|it| listed_texts(code, it));
        let actions =
            chained.or_else(|| given.map(|it| code.texts(it))).filter(|it| !it.is_empty());
        if actions.is_some_and(|all| all.iter().any(|it| it == action) != (option == "only")) {
            return None;
        }
    }
    first.argument(0, "middleware")
}
