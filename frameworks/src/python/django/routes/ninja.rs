//! Django Ninja: decorated functions on an API or a router, which a URL pattern then includes.

use kg_model::SymbolRef;
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Call, Code, ExprRef, Mount, Output, Route};

use crate::notation::{from_angles, method_named};
use crate::python::django::values::{default_text, first_value, items};

pub(super) fn link_operations(code: &mut Code, out: &mut Output) {
    for annotation in code.annotations() {
        let call = annotation.call;
        let (methods, place) = match (method_named(call.name), call.name) {
            (Some(method), _) => (vec![method.to_owned()], 0),
            (None, "api_operation") => {
                (call.argument(0, "methods").map_or_else(Vec::new, |it| code.texts(it)), 1)
            }
            _ => continue,
        };
        let (Some(receiver), Some(written)) = (call.receiver, call.argument(place, "path")) else {
            continue;
        };
        let Some(made) = made_by_ninja(code, receiver) else { continue };
        let given = call.keyword("url_name").and_then(|it| code.text(it));
        let name = given.unwrap_or_else(|| code.symbol(annotation.on).name.to_string());
        let name = namespace(code, &made) + &name;
        let middleware = authenticators(code, call.keyword("auth").or(made.keyword("auth")));
        for method in methods {
            let route =
                Route::new(&method, path(code, written), annotation.spot, Some(annotation.on));
            let (router, middleware) = (Some(code.identity(receiver)), middleware.clone());
            out.route(Route { router, middleware, name: name.as_str().into(), ..route });
        }
    }
}

/// For `api.add_router("/shops/", router)`, where the router may be given by its dotted path.
pub(super) fn link_added_router(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let (parent, mut child) = (call.receiver?, call.argument(1, "router")?);
    let made = made_by_ninja(code, parent)?;
    if let Some(dotted) = code.text(child) {
        child = code.symbol_named(&dotted).and_then(|it| first_value(code, it))?;
    }
    let prefix = path(code, call.argument(0, "prefix")?);
    let mount =
        Mount::new(Some(code.identity(parent)), code.identity(child), prefix, code.spot(call.at));
    let middleware = authenticators(code, call.keyword("auth").or(made.keyword("auth")));
    out.mount(Mount { name_prefix: namespace(code, &made).into(), middleware, ..mount });
    Some(())
}

fn made_by_ninja<'w>(code: &mut Code<'_, 'w>, value: ExprRef) -> Option<Call<'w>> {
    let origin = code.follow(value);
    code.call(origin)
        .filter(|it| code.import_path(it.callee).is_some_and(|it| it.starts_with("ninja")))
}

/// What the names of an API's routes start with. A router adds nothing.
fn namespace(code: &mut Code, made: &Call) -> String {
    let mut text_of = |keyword| made.keyword(keyword).and_then(|it| code.text(it));
    match text_of("urls_namespace") {
        _ if !made.name.ends_with("API") => String::new(),
        Some(namespace) => format!("{namespace}:"),
        None => format!("api-{}:", text_of("version").as_deref().unwrap_or("1.0.0")),
    }
}

/// Ninja writes Django's converters in braces: `{int:id}`.
fn path(code: &mut Code, written: ExprRef) -> String {
    let text = default_text(code, written);
    let parts = text.split(UNKNOWN).map(|it| from_angles(&it.replace('{', "<").replace('}', ">")));
    Vec::from_iter(parts).join(UNKNOWN)
}

fn authenticators(code: &mut Code, given: Option<ExprRef>) -> Vec<SymbolRef> {
    let all = given.map_or_else(Vec::new, |it| items(code, it));
    all.into_iter().filter_map(|it| code.target(code.call(it).map_or(it, |it| it.callee))).collect()
}
