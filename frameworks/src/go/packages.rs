//! Which imported package a name such as `gin.New` comes from.

use kg_model::facts::{Expr, Meaning};
use kg_resolvers::framework::{Code, ExprRef, In};

/// For `chi.NewRouter`, the import path without its major version, and `NewRouter`.
pub(super) fn qualified<'w>(code: &Code<'_, 'w>, at: ExprRef) -> Option<(&'w str, &'w str)> {
    let facts = code.facts_of(at.0);
    let Expr::Member { object, name, .. } = &facts[at.1] else { return None };
    let Expr::Name { name: package, .. } = &facts[*object] else { return None };
    let path_of = |source| match &facts[source] {
        Expr::Module(path) => Some(without_version(path)),
        _ => None,
    };
    let path = match code.binding(In(at.0, *object)).map(|it| &facts[it.1].meaning) {
        Some(Meaning::Alias { target, .. }) => path_of(*target)?,
        Some(_) => return None,
        None => {
            let mut paths = facts.imports.iter().filter_map(|it| path_of(it.source));
            paths.find(|path| path.rsplit('/').next() == Some(package))?
        }
    };
    Some((path, name))
}

fn without_version(path: &str) -> &str {
    match path.rsplit_once("/v") {
        Some((start, version)) if version.parse::<u32>().is_ok() => start,
        _ => path,
    }
}
