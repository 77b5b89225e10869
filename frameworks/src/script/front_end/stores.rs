//! The stores of zustand, Pinia and Redux Toolkit. A call of an action reaches the function in the
//! store's definition.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolKind};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, Meaning, Output, Type};

use super::is_from;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "store",
    families: &["typescript"],
    // React's contexts are states too.
    packages: &["zustand", "pinia", "@pinia/nuxt", "@reduxjs/toolkit", "react", "preact"],
    types: include_str!("stores.types"),
    link,
    member: Some(member),
    result: Some(result),
    ..Framework::BLANK
};

/// How many wrappers such as `devtools(persist(…))` are looked through.
const MAX_MIDDLEWARE: usize = 8;

/// A value that has the members of all `parts`. Of these, the first that has a symbol counts.
pub(super) fn state(code: &mut Code, parts: impl IntoIterator<Item = Type>) -> Type {
    code.outside_type("StoreState", parts)
}

fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    code.outside_class_of(receiver).filter(|it| it == "StoreState")?;
    let found = Vec::from_iter(receiver.arguments().iter().map(|part| code.member(part, name)));
    let symbol = found.iter().find_map(|it| it.0).map(Meaning::symbol);
    symbol.or_else(|| found.into_iter().map(|it| it.1).find(Type::is_known).map(Meaning::value))
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    match call.name {
        "defineStore" if code.target(call.callee).is_none() => pinia_store(code, call),
        "storeToRefs" if code.target(call.callee).is_none() => Some(code.type_of(call.nth(0)?)),
        "createSlice" if is_from(code, call, "@reduxjs/toolkit") => {
            let parts = ["reducers", "selectors"].map(|it| option(code, call.nth(0), it));
            Some(code.outside_type("ReduxSlice", parts))
        }
        "create" | "createStore" | "createWithEqualityFn" => zustand_store(code, call, call),
        // `create<State>()(…)`
        "" => zustand_store(code, &code.call(call.callee)?, call),
        _ => None,
    }
}

/// `create` is the call that names the function, and `call` the one that is given the definition.
fn zustand_store(code: &mut Code, create: &Call, call: &Call) -> Option<Type> {
    let mut definition = call.nth(0).filter(|_| is_from(code, create, "zustand"))?;
    for _ in 0..MAX_MIDDLEWARE {
        let Some(inner) = code
            .call(definition)
            .and_then(|it| it.positional().find(|&it| !matches!(code.expr(it), Expr::Object(_))))
        else {
            break;
        };
        definition = inner;
    }
    let function = code.type_of(definition);
    let written = code.result_of(&function);
    let declared = create.type_arguments().next().map(|it| code.spelled_type(it));
    let state = state(code, [written].into_iter().chain(declared));
    Some(code.outside_type("ZustandStore", [state]))
}

fn pinia_store(code: &mut Code, call: &Call) -> Option<Type> {
    let definition = call.nth(1).or(call.nth(0))?;
    let parts = if code.callable(definition).is_some() {
        let setup = code.type_of(definition);
        vec![code.result_of(&setup)]
    } else {
        let [actions, getters, state] =
            ["actions", "getters", "state"].map(|it| option(code, Some(definition), it));
        vec![actions, getters, code.result_of(&state)]
    };
    let state = state(code, parts);
    Some(code.outside_type("PiniaStore", [state]))
}

fn option(code: &mut Code, options: Option<ExprRef>, name: &str) -> Type {
    let options = options.map_or(Type::UNKNOWN, |it| code.type_of(it));
    code.member(&options, name).1
}

/// After `export const { add } = slice.actions`, the variable `add` depends on the reducer.
fn link(code: &mut Code, out: &mut Output) {
    for symbol in code.symbols() {
        if code.symbol(symbol).kind == SymbolKind::Variable
            && let Some(value) = code.initialiser(symbol)
            && let Expr::Member { object, .. } = code.expr(value)
            && matches!(code.facts().spelled_name(*object), Some("actions" | "selectors"))
            && let Some(reducer) = code.target(value)
        {
            out.reference(code.spot_of(symbol), reducer, ReferenceKind::Value);
        }
    }
}
