//! The elements of arrays, and the values that a loop over one gives its variable.

use kg_model::facts::{Expr, Meaning, Projection};
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Code, ExprRef, In};

/// How many arrays may be spread into one.
const MAX_SPREADS: usize = 64;
/// How many names and members may stand between a loop's variable and its use.
const MAX_HOPS: usize = 8;

/// The elements of an array, with those of `[...others]`. Anything else is its own only element.
pub(super) fn elements(code: &mut Code, at: ExprRef) -> Vec<ExprRef> {
    let (mut found, mut pending, mut spreads) = (Vec::new(), vec![at], 0);
    while let Some(written) = pending.pop() {
        let value @ In(file, _) = code.follow(written);
        match code.expr(value) {
            _ if spreads >= MAX_SPREADS => found.push(written),
            Expr::Collection { items: parts, .. } | Expr::Either(parts) => {
                spreads += 1;
                pending.extend(parts.iter().rev().map(|&it| In(file, it)));
            }
            Expr::Project { of, how: Projection::Element } if value == written => {
                spreads += 1;
                pending.push(In(file, *of));
            }
            _ => found.push(written),
        }
    }
    found
}

/// The elements of the array under a key of an object.
pub(super) fn elements_of(code: &mut Code, object: ExprRef, key: &str) -> Vec<ExprRef> {
    code.property(object, key).map_or_else(Vec::new, |it| elements(code, it))
}

/// The strings of an array, or the one string. Of `process.env.BASE || "/api"`, the default is taken.
pub(super) fn texts(code: &mut Code, at: ExprRef) -> Vec<String> {
    let mut all = Vec::from_iter(elements(code, at).into_iter().map(|it| code.partial_text(it)));
    let value = code.follow(at);
    if matches!(code.expr(value), Expr::Either(_)) && all.last().is_some_and(|it| it != UNKNOWN) {
        all.retain(|it| it != UNKNOWN);
    }
    all
}

/// The arguments that a call has on each turn of a loop over a known array, as in
/// `routes.forEach(it => app.use(it.path, it.router))`. Outside one, they are given once.
pub(super) fn turns(code: &mut Code, arguments: &[ExprRef]) -> Vec<Vec<ExprRef>> {
    let values = Vec::from_iter(arguments.iter().map(|&it| looped_values(code, it)));
    let count = values.iter().flatten().map(Vec::len).max().unwrap_or(1);
    let turn = |turn: usize| {
        let value = |(&written, values): (&ExprRef, &Option<Vec<_>>)| {
            values.as_ref().and_then(|it| *it.get(turn)?).unwrap_or(written)
        };
        arguments.iter().zip(&values).map(value).collect()
    };
    (0..count).map(turn).collect()
}

fn looped_values(code: &mut Code, mut at: ExprRef) -> Option<Vec<Option<ExprRef>>> {
    let (facts, mut keys) = (code.facts_of(at.0), Vec::new());
    for _ in 0..MAX_HOPS {
        let array = match code.expr(at) {
            Expr::Member { object, name, .. } => {
                keys.push(name.as_str());
                at.1 = *object;
                continue;
            }
            Expr::Name { .. } if let Meaning::Local(value) = facts[code.binding(at)?.1].meaning => {
                at.1 = value;
                continue;
            }
            Expr::Project { of, how: Projection::Element } => In(at.0, *of),
            Expr::ParameterOf { function, index: 0 } => {
                let Expr::Expected { call, .. } = facts[*function] else { return None };
                code.call(In(at.0, call))
                    .filter(|it| matches!(it.name, "forEach" | "map"))?
                    .receiver?
            }
            _ => return None,
        };
        let items = Some(elements(code, array)).filter(|it| !it.is_empty() && *it != [array])?;
        let value = |item| keys.iter().rev().try_fold(item, |it, key| code.property(it, key));
        return Some(items.into_iter().map(value).collect());
    }
    None
}
