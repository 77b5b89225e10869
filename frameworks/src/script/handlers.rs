//! What stands behind the values that a server is given: handlers, middleware and packages.

use kg_languages::modules::shared_folders;
use kg_model::facts::Expr;
use kg_model::{FileIx, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In};

/// How many calls and names may stand around a handler.
const MAX_WRAPPERS: usize = 8;

/// The project's code that runs when `at` is given as a handler or as middleware.
pub(super) fn handler(code: &mut Code, mut at: ExprRef) -> Option<SymbolRef> {
    let mut factory = None;
    for _ in 0..MAX_WRAPPERS {
        if let Some(call) = code.call(at) {
            if call.name == "bind" {
                at = call.receiver?;
                continue;
            }
            // `catching(list)` runs `list`, while `allow("admin")` runs what `allow` makes.
            factory = code.target(call.callee).or(factory);
            let wrapped = call.nth(0).filter(|&it| call.nth(1).is_none() && is_code(code, it));
            let Some(wrapped) = wrapped else { break };
            at = wrapped;
        } else if let Some(function) = code.function(at) {
            return Some(function);
        } else if let Some(holder) = code.target(at).filter(|&it| code.symbol(it).kind.is_data()) {
            // The closure of `const list = catching(async (req, res) => …)` is a part of `list`.
            let wrapped = code.initialiser(holder).and_then(|it| code.call(it)?.nth(0));
            let inline = wrapped.filter(|&it| matches!(code.expr(it), Expr::Symbol(_)));
            return inline.and_then(|it| code.function(it)).or(Some(holder));
        } else if let Some(value) = code.step(at) {
            at = value;
        } else {
            break;
        }
    }
    factory
}

/// Whether `at` is imported from `package` or from a path below it.
pub(super) fn is_from(code: &Code, at: ExprRef, package: &str) -> bool {
    let rest = |path: String| path.strip_prefix(package).map(|it| it.chars().next());
    let path = match code.expr(In(at.0, code.facts_of(at.0).root_of(at.1))) {
        Expr::Name { .. } | Expr::Module(_) => code.import_path(at),
        _ => None,
    };
    matches!(path.and_then(rest), Some(None | Some('.' | '/')))
}

/// Those of `all` whose files share the most folders with `file`.
pub(super) fn nearest<T>(
    code: &Code,
    file: FileIx,
    all: impl IntoIterator<Item = T>,
    file_of: impl Fn(&T) -> FileIx,
) -> Vec<T> {
    let nearness = |it: &T| shared_folders(code.path_of(file), code.path_of(file_of(it)));
    let mut all = Vec::from_iter(all);
    let best = all.iter().map(nearness).max();
    all.retain(|it| Some(nearness(it)) == best);
    all
}

fn is_code(code: &mut Code, at: ExprRef) -> bool {
    let is_function = code.function(at).is_some_and(|it| code.symbol(it).kind.is_function());
    is_function || code.call(at).is_some_and(|it| it.name == "bind")
}
