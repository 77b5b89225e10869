//! React: components behind wrappers, contexts, and the hooks that give back what they were given.

use kg_model::facts::Expr;
use kg_model::{Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Framework, In, Output, Provisions, Type, lists};

use super::exports::unwrapped;
use super::is_from;
use super::stores::state;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "react",
    families: &["typescript"],
    packages: &["react", "preact"],
    provide,
    link,
    result: Some(result),
    ..Framework::BLANK
};

const PACKAGES: &str = "react. preact";
/// Calling one of these does nothing but make a component or a context.
const INERT: &str = "memo forwardRef lazy createContext dynamic observer cva";
/// The functions of these packages only make a schema, a styled component or a store.
const INERT_PACKAGES: &str = "zod.z. styled-components.default @emotion/styled. zustand.create";

/// The `value` of `<Theme.Provider value={…}>`, under the symbol of `Theme`.
fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "Provider" || it.name.ends_with("Context")) {
        let context = if call.name == "Provider" { call.receiver } else { Some(call.callee) };
        let is_tag = call.name.starts_with(char::is_uppercase) && call.nth(0).is_none();
        let Some(context) = context.filter(|_| is_tag).and_then(|it| code.target(it)) else {
            continue;
        };
        let mut later = code.facts().exprs[call.at.1.index()..].iter();
        if let Some(Expr::Keyword { name, value, .. }) =
            later.find(|it| matches!(it, Expr::Keyword { .. }))
            && name == "value"
            && code.role() != Role::Test
        {
            provisions.add(("context", context), In(code.file(), *value));
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for symbol in code.symbols() {
        let is_constant = code.symbol(symbol).kind == SymbolKind::Constant;
        let call = is_constant.then(|| code.call(code.initialiser(symbol)?)).flatten();
        if call.is_some_and(|it| is_inert(code, it)) {
            out.inert(symbol);
        }
    }
    for call in code.calls().filter(|it| it.name.starts_with(char::is_uppercase)) {
        if let Some(component) = wrapped_default(code, &call) {
            out.call(code.spot(call.at), component);
        }
    }
}

fn is_inert<'w>(code: &mut Code<'_, 'w>, mut call: Call<'w>) -> bool {
    // The first call of a chain, as in `z.string().min(1)` and `create<State>()(…)`.
    while let Some(inner) =
        code.call(call.receiver.unwrap_or(call.callee)).filter(|it| it.at.1 < call.at.1)
    {
        call = inner;
    }
    let is_listed = lists(INERT, call.name) || is_from(code, &call, INERT_PACKAGES);
    is_listed && code.target(call.callee).is_none()
}

/// The `Row` behind a tag, where its module says `export default memo(Row)`. No symbol stands for that
/// export, so the language finds none.
fn wrapped_default(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    code.import_path(call.callee).filter(|_| call.receiver.is_none())?;
    if code.target(call.callee).is_some() {
        return None;
    }
    let function = unwrapped(code, call.callee).function;
    (function.file != code.file()).then_some(function)
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let is_known = matches!(call.name, "useContext" | "use" | "useCallback" | "useMemo");
    let given = call.nth(0).filter(|_| is_known && is_from(code, call, PACKAGES))?;
    let ty = match call.name {
        "useCallback" => code.type_of(given),
        "useMemo" => {
            let function = code.type_of(given);
            code.result_of(&function)
        }
        _ => {
            let (context, made) = (code.target(given)?, code.follow(given));
            let made = code.call(made).filter(|it| it.name == "createContext")?;
            let declared = made.type_arguments().next().map(|it| code.spelled_type(it));
            match code.provided(("context", context)) {
                [only] => {
                    let value = code.type_of(only.expr?);
                    // Where the value is an instance of a class, its declared type says it all.
                    match declared {
                        Some(declared) if code.class_of(&value).is_none() => {
                            state(code, [value, declared])
                        }
                        declared => declared.unwrap_or(value),
                    }
                }
                _ => declared?,
            }
        }
    };
    ty.is_known().then_some(ty)
}
