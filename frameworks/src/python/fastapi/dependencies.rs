//! `Depends` and `Security`, which name what FastAPI runs before a handler.

use kg_model::SymbolRef;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, ExprRef, In, Meaning, Output, Spot, Type, lists};

use crate::python::origins::parameter_at;
use crate::python::pytest::fixtures::value_of;
use crate::python::routers::Router;

const MARKERS: &str = "Depends Security";
/// How many aliases of an alias are followed.
const MAX_ALIASES: usize = 8;

/// A function calls what its parameters and its decorators depend on.
pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls().filter(|it| lists(MARKERS, it.name)) {
        if let Some(given) = call.argument(0, "dependency")
            && let Some(dependency) = run_for(code, &call, None)
        {
            out.call(code.spot(given), dependency);
        }
    }
    for function in code.symbols() {
        for (at, dependency) in injected(code, function) {
            out.call(at, dependency);
        }
    }
}

/// What runs for the parameters of a function.
pub(super) fn of_function(code: &mut Code, function: SymbolRef) -> Vec<SymbolRef> {
    injected(code, function).into_iter().map(|it| it.1).collect()
}

/// What runs for every route of a router.
pub(super) fn of_router(code: &mut Code, router: &Router) -> Vec<SymbolRef> {
    let list = router.option(code, "dependencies");
    listed(code, list)
}

/// What runs for `dependencies=[Depends(check)]`.
pub(super) fn listed(code: &mut Code, list: Option<ExprRef>) -> Vec<SymbolRef> {
    let items = list.map_or_else(Vec::new, |it| code.items(it)).into_iter();
    items.filter_map(|it| marker(code, it).and_then(|it| run_for(code, &it, None))).collect()
}

/// In `def read(db=Depends(connect))`, `db` has what `connect` returns or yields.
pub(super) fn injected_value(code: &mut Code, at: ExprRef, _: &str) -> Option<Meaning> {
    let parameter = parameter_at(code, at)?;
    let mut own = code.annotations_of(parameter.function);
    let default = own.find(|it| it.parameter == Some(parameter.place))?;
    let marker = marker(code, default.call.at)?;
    let dependency = run_for(code, &marker, None)?;
    let value = match code.parent(dependency) {
        Some(class) if code.symbol(dependency).name == "__init__" => Type::instance_of(class),
        _ => value_of(code, dependency),
    };
    value.is_known().then(|| Meaning::value(value))
}

fn injected(code: &mut Code, function: SymbolRef) -> Vec<(Spot, SymbolRef)> {
    let (facts, mut found) = (code.facts_of(function.file), Vec::new());
    let callable = code.symbol(function).callables.last();
    for (place, parameter) in callable.iter().flat_map(|&&it| &facts[it].parameters).enumerate() {
        let ty = parameter.ty.map(|it| In(function.file, it));
        let own = code.annotations_of(function).filter(|it| it.parameter == Some(place));
        let own = Vec::from_iter(own.map(|it| it.call.at));
        let written = own.into_iter().find_map(|it| Some((it, marker(code, it)?)));
        let Some((at, marker)) = written.or_else(|| Some((ty?, marker_of_alias(code, ty?)?)))
        else {
            continue;
        };
        let at = marker.argument(0, "dependency").filter(|_| marker.at == at).unwrap_or(at);
        found.extend(run_for(code, &marker, ty).map(|it| (code.spot(at), it)));
    }
    found
}

fn marker<'w>(code: &mut Code<'_, 'w>, at: ExprRef) -> Option<Call<'w>> {
    let end = code.follow(at);
    code.call(end).filter(|it| lists(MARKERS, it.name))
}

/// The marker behind `db: Db`, after `Db = Annotated[Session, Depends(connect)]`.
fn marker_of_alias<'w>(code: &mut Code<'_, 'w>, mut ty: ExprRef) -> Option<Call<'w>> {
    for _ in 0..MAX_ALIASES {
        if !matches!(code.expr(ty), Expr::Name { .. } | Expr::Member { .. }) {
            break;
        }
        let alias = code.target(ty)?;
        ty = In(alias.file, code.symbol(alias).value?);
        if let Some(found) = code.annotations_of(alias).find_map(|it| marker(code, it.call.at)) {
            return Some(found);
        }
    }
    None
}

/// The function, the constructor or the `__call__` that runs. A bare `Depends()` means the type.
fn run_for(code: &mut Code, marker: &Call, ty: Option<ExprRef>) -> Option<SymbolRef> {
    let given = marker.argument(0, "dependency").or(ty)?;
    match code.function(given) {
        Some(class) if code.symbol(class).kind.is_type() => {
            code.member_of(class, "__init__").or(Some(class))
        }
        Some(function) => Some(function),
        None => {
            let instance = code.type_of(given);
            code.member(&instance, "__call__").0
        }
    }
}
