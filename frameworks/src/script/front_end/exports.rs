//! What a module exports, and the function that stands behind an export.

use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{FileIx, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output};

/// How many names and wrappers an export is followed through.
const MAX_WRAPPERS: usize = 12;

/// What runs for an export such as `export const GET = withUser(list)`.
pub(super) struct Exported {
    /// A closure has no symbol, so the variable or the module that holds it stands for it.
    pub function: SymbolRef,
    /// The project's functions that wrap it, outermost first.
    pub wrappers: Vec<SymbolRef>,
    /// The variables that lead to it.
    pub variables: Vec<SymbolRef>,
}

/// Each name that the file itself exports, with what it stands for.
pub(super) fn exports_of<'w>(code: &Code<'_, 'w>, file: FileIx) -> Vec<(&'w str, ExprRef)> {
    let facts = code.facts_of(file);
    let own = facts.bindings.iter().filter(|it| it.scope == facts.exports);
    let aliases = own.filter_map(|it| match it.meaning {
        Meaning::Alias { target, .. } => Some((it.name.as_str(), In(file, target))),
        _ => None,
    });
    aliases.collect()
}

/// The symbols that the file exports by name.
pub(super) fn exported_symbols(code: &mut Code, file: FileIx) -> Vec<SymbolRef> {
    exports_of(code, file).into_iter().filter_map(|it| code.target(it.1)).collect()
}

pub(super) fn exported(code: &mut Code, file: FileIx, name: &str) -> Option<Exported> {
    if let Some(&(_, value)) = exports_of(code, file).iter().find(|it| it.0 == name) {
        return Some(unwrapped(code, value));
    }
    // Only `export * from` and `module.exports =` can still give it.
    let facts = code.facts_of(file);
    if facts.module_value.is_none() && facts.globs.iter().all(|it| it.scope != facts.exports) {
        return None;
    }
    let function = code.member_of(SymbolRef::module_of(file), name)?;
    Some(Exported { function, wrappers: Vec::new(), variables: Vec::new() })
}

/// Makes entries of this file's exports with these names, and returns their functions.
pub(super) fn enter(code: &mut Code, out: &mut Output, names: &str) -> Vec<SymbolRef> {
    let found = names.split_ascii_whitespace().filter_map(|it| exported(code, code.file(), it));
    let functions = found.map(|it| {
        it.variables.iter().chain([&it.function]).for_each(|&it| out.entry(it));
        it.function
    });
    functions.collect()
}

pub(super) fn enter_all(code: &mut Code, out: &mut Output) {
    exported_symbols(code, code.file()).into_iter().for_each(|it| out.entry(it));
}

pub(super) fn unwrapped(code: &mut Code, mut at: ExprRef) -> Exported {
    let (wrappers, variables) = Default::default();
    let mut found = Exported { function: SymbolRef::module_of(at.0), wrappers, variables };
    for _ in 0..MAX_WRAPPERS {
        let next = if let Some(call) = code.call(at) {
            if at.0 != found.function.file {
                found.function = SymbolRef::module_of(at.0);
            }
            let inner = wrapped_by(code, &call);
            found.wrappers.extend(inner.and_then(|_| wrapper_of(code, &call)));
            inner
        } else if let Some(symbol) = code.target(at) {
            found.function = symbol;
            let is_data = code.symbol(symbol).kind.is_data();
            found.variables.extend(is_data.then_some(symbol));
            code.initialiser(symbol).filter(|_| is_data)
        } else {
            code.step(at)
        };
        let Some(next) = next else { break };
        at = next;
    }
    found
}

/// The last argument that is a function, or that wraps one.
fn wrapped_by(code: &mut Code, call: &Call) -> Option<ExprRef> {
    let arguments = Vec::from_iter(call.positional());
    arguments.into_iter().rev().find(|&it| holds_function(code, it))
}

fn holds_function(code: &mut Code, mut at: ExprRef) -> bool {
    for _ in 0..MAX_WRAPPERS {
        let next = match (code.expr(at), code.target(at)) {
            (Expr::Function(_), _) => return true,
            (Expr::Call { arguments, .. }, _) => arguments.first().map(|&it| In(at.0, it)),
            (_, Some(it)) if code.symbol(it).kind.is_data() => code.initialiser(it),
            (_, Some(it)) => {
                return matches!(code.symbol(it).kind, SymbolKind::Function | SymbolKind::Class);
            }
            _ => None,
        };
        let Some(next) = next.filter(|it| it.1 != ExprIx::UNKNOWN) else { break };
        at = next;
    }
    false
}

/// The `withRole` of `withRole(handler)` and of `withRole("admin")(handler)`.
fn wrapper_of(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let callee = code.call(call.callee).map_or(call.callee, |it| it.callee);
    code.target(callee)
}
