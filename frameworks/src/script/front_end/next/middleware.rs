//! Which routes `middleware.ts` runs for.

use kg_model::routes::{PathPattern, UNKNOWN, Url};
use kg_model::{RepoPath, SymbolRef};
use kg_resolvers::framework::Code;

use crate::notation::{from_colons, split_at_closing};
use crate::script::front_end::exports::{exported, exports_of};
use crate::script::front_end::site::{from_brackets, module_at};

/// The middleware in `top`, if it may run for the route with this path of files.
pub(super) fn before(code: &mut Code, top: &RepoPath, path: &str) -> Option<SymbolRef> {
    let file = ["proxy", "middleware"].iter().find_map(|it| module_at(code, top, it))?;
    let export =
        ["proxy", "middleware", "default"].iter().find_map(|it| exported(code, file, it))?;
    let config = exports_of(code, file).into_iter().find(|it| it.0 == "config");
    let Some(matchers) = config.and_then(|it| code.entry(it.1, "matcher")) else {
        return Some(export.function);
    };
    let path = PathPattern::joined([from_brackets(path).as_str()]).shown();
    let fits = code.items(matchers).into_iter().any(|item| {
        let source = code.entry(item, "source").unwrap_or(item);
        matches(&code.partial_text(source), &path)
    });
    fits.then_some(export.function)
}

/// A regular expression that is not understood may match, and so counts.
fn matches(matcher: &str, path: &str) -> bool {
    // `/((?!api|_next/static).*)` takes all paths but those that start so.
    if let Some((start, rest)) = matcher.split_once("((?!") {
        let mut excluded = split_at_closing(rest, '(', ')').0.split('|');
        return path
            .strip_prefix(start)
            .is_some_and(|path| !excluded.any(|it| path.starts_with(it)));
    }
    // `/(api|trpc)(.*)`
    if let Some((start, rest)) = matcher.split_once('(').filter(|it| !it.0.contains(':')) {
        let mut choices = split_at_closing(rest, '(', ')').0.split('|');
        let fits =
            |path: &str| choices.any(|it| it.contains(['.', '[', '?']) || path.starts_with(it));
        return path.strip_prefix(start).is_some_and(fits);
    }
    matcher.contains(UNKNOWN)
        || PathPattern::joined([from_colons(matcher).as_str()]).fit(&Url::parse(path)).is_some()
}
