//! `add_url_rule`, also where a function of the project makes the call for its callers.

use kg_model::routes::UNKNOWN;
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provided, Provisions};

use super::CLASSES;
use super::views::{Rule, given_methods};
use crate::python::origins::{Caller, parameter_at};
use crate::python::routers::is_given;
use crate::python::urls;

/// How many names and decorators may stand between a rule and its view.
const MAX_WRAPPERS: usize = 8;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls() {
        if let Some(function) = registrar(code, &call) {
            provisions.add("flask registrar", Provided { expr: Some(call.at), ..function.into() });
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let registrars = code.provided("flask registrar");
    for call in code.calls() {
        if call.name == "add_url_rule" && registrar(code, &call).is_none() {
            link_rule(code, out, &call, None);
        }
        for &Provided { symbol: function, expr, .. } in registrars {
            if code.symbol(function).name == call.name
                && code.target(call.callee) == Some(function)
                && let Some(rule) = expr.and_then(|it| code.call(it))
            {
                link_rule(code, out, &rule, Some(Caller { function, call }));
            }
        }
    }
}

/// The function around the call, if only its callers know the router and the path, as in
/// `def register(blueprint, path, view): blueprint.add_url_rule(path, view_func=view)`.
fn registrar(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let receiver = call.receiver.filter(|_| call.name == "add_url_rule")?;
    let function = parameter_at(code, receiver)?.function;
    let has_more = code.parameter_types(function).len() > 1;
    let is_open = urls::text(code, call.argument(0, "rule")?).contains(UNKNOWN);
    (has_more && is_open && code.symbol(function).kind == SymbolKind::Function).then_some(function)
}

/// `app.add_url_rule("/users", view_func=Users.as_view("users"))`.
fn link_rule<'w>(
    code: &mut Code<'_, 'w>,
    out: &mut Output,
    call: &Call<'w>,
    caller: Option<Caller<'w>>,
) -> Option<()> {
    let given = |code: &Code, at| caller.and_then(|it| it.argument_for(code, at)).unwrap_or(at);
    // What the rule lacks may come from the caller, through `**options`.
    let argument = |code: &Code, place, keyword| {
        let own = call.argument(place, keyword).map(|it| given(code, it));
        own.filter(|&it| is_given(code, it)).or_else(|| caller?.call.keyword(keyword))
    };
    let (receiver, path) = (given(code, call.receiver?), call.argument(0, "rule")?);
    let paths = caller.map_or_else(|| vec![path], |it| it.values(code, path));
    let paths = paths.into_iter().map(|it| urls::text_for(code, it, caller)).collect();
    let (mut view, mut name) = (argument(code, 2, "view_func"), argument(code, 1, "endpoint"));
    let mut wrappers = Vec::new();
    for _ in 0..MAX_WRAPPERS {
        let Some(at) = view else { break };
        let inner = match code.call(at) {
            Some(made) if made.name == "as_view" => {
                name = name.or(made.argument(0, "name"));
                made.receiver
            }
            Some(made) => made.nth(0).filter(|&it| is_view(code, it)).inspect(|_| {
                wrappers.extend(code.function(made.callee));
            }),
            None => code.step(at),
        };
        let Some(inner) = inner else { break };
        view = Some(given(code, inner));
    }
    let name = name.map_or_else(String::new, |it| urls::text_for(code, it, caller));
    let view = match view {
        Some(view) => code.function(view),
        // A rule without a view is one more path for the view that has its name.
        None => code.member_of(code.module(), &name),
    };
    let own = call.keyword("methods").is_some_and(|it| parameter_at(code, it).is_none());
    let methods = given_methods(code, &caller.filter(|_| !own).map_or(*call, |it| it.call));
    let at = code.spot(caller.map_or(call.at, |it| it.call.at));
    let routers = CLASSES.assumed(code, receiver);
    Rule { paths, view, wrappers, methods, name, at }.add(code, out, &routers);
    Some(())
}

fn is_view(code: &mut Code, at: ExprRef) -> bool {
    let end = code.follow(at);
    code.call(end).is_some_and(|it| it.name == "as_view")
        || code.function(at).is_some_and(|it| code.symbol(it).kind.is_function())
}
