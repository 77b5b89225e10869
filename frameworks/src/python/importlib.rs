//! Classes and functions that are loaded by their dotted path, as in `import_string("shop.Cart")`.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, In, Output, Type, lists};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "importlib",
    families: &["python"],
    packages: &["importlib", "pkgutil", "pydoc", "django", "werkzeug", "celery", "kombu"],
    link,
    result: Some(result),
    ..Framework::BLANK
};

/// The loaders of the standard library, Django, Werkzeug and Celery.
const LOADERS: &str = "resolve_name locate import_string symbol_by_name";
/// Only the project's functions with such a name are examined, since every call is asked about.
const LIKELY_NAMES: &str = "import_* _import_* load_* _load_* resolve_* get_class* get_callable";
/// How many expressions a path is followed through.
const MAX_STEPS: usize = 16;

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        for symbol in loaded(code, &call) {
            out.reference(code.spot(call.at), symbol, ReferenceKind::Value);
        }
    }
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let symbols = Some(loaded(code, call)).filter(|it| !it.is_empty())?;
    Some(Type::either(symbols.into_iter().map(|it| code.type_of_symbol(it))))
}

fn loaded(code: &mut Code, call: &Call) -> Vec<SymbolRef> {
    let may_load = lists(LOADERS, call.name) || lists(LIKELY_NAMES, call.name);
    let Some(path) = call.nth(0).filter(|_| may_load && is_loader(code, call)) else {
        return Vec::new();
    };
    let paths = paths(code, path).into_iter();
    let symbols = paths.filter_map(|path| code.symbol_named(&path.replace(':', "."))).collect();
    Vec::into_iter(symbols).filter(|&it| code.parent(it).is_some()).collect()
}

/// A loader of the project imports a module and returns an attribute, or returns what another loads.
fn is_loader(code: &mut Code, call: &Call) -> bool {
    let Some(function) = code.target(call.callee) else {
        return lists(LOADERS, call.name) && code.import_path(call.callee).is_some();
    };
    let imports = |code: &Code| {
        let mut calls = code.calls_in(function.file);
        calls.any(|it| {
            lists("import_module __import__", it.name) && code.spot(it.at).from == function
        })
    };
    let results = code.results(function).into_iter();
    let returned = Vec::from_iter(results.flat_map(|it| code.items(it)));
    returned.into_iter().any(|result| {
        let end = code.follow(result);
        code.call(end)
            .is_some_and(|it| lists(LOADERS, it.name) || it.name == "getattr" && imports(code))
    })
}

/// The strings that `at` may be. A setting counts with its default, as in
/// `getattr(settings, "CART", "shop.Cart")`, since what replaces a default class derives from it.
fn paths(code: &mut Code, at: ExprRef) -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), vec![at]);
    for _ in 0..MAX_STEPS {
        let Some(at) = pending.pop() else { break };
        if let Some(default) = code.call(at).and_then(|it| default_of(code, &it)) {
            pending.push(default);
            continue;
        }
        match code.expr(at) {
            Expr::Either(parts) => pending.extend(parts.iter().map(|&it| In(at.0, it))),
            Expr::Text { .. } | Expr::Template(_) | Expr::Operation(_) => {
                found.extend(code.text(at))
            }
            _ => match code.target(at).filter(|&it| code.symbol(it).is_property) {
                Some(getter) => pending.extend(code.results(getter)),
                None => pending.extend(code.step(at)),
            },
        }
    }
    found
}

/// The default in a look-up of a setting, which comes right after the setting's name.
fn default_of(code: &Code, call: &Call) -> Option<ExprRef> {
    let is_lookup = lists("getattr get getenv", call.name) || call.name.contains("setting");
    let place = if call.name == "getattr" { 2 } else { 1 };
    let has_name = matches!(code.expr(call.nth(place - 1)?), Expr::Text { .. });
    call.argument(place, "default").filter(|_| is_lookup && has_name)
}
