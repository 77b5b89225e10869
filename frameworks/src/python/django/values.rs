//! Reads the values that Django is configured with: lists that grow, flags, and strings with defaults.

use kg_model::SymbolRef;
use kg_model::facts::{Expr, Meaning, Projection, ScopeIx, ScopeKind, UpdateKind};
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Call, Code, ExprRef, In};
use rustc_hash::FxHashSet;

/// How many expressions one list is put together from.
const MAX_LIST_PARTS: usize = 20_000;
/// How deep the expressions of one string may lie.
const MAX_TEXT_DEPTH: usize = 5;

/// One of the values that make up what a variable holds.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole(ExprRef),
    Item(ExprRef),
}

/// The items of a list as it is at that place of the text, through `+`, `*rest`, `+=` and `append`.
/// Anything else is its own only item.
pub(super) fn items(code: &mut Code, list: ExprRef) -> Vec<ExprRef> {
    flatten(code, vec![Part::Whole(list)])
}

/// The items that a variable of a module or a class holds in the end.
pub(super) fn final_items(code: &mut Code, variable: SymbolRef) -> Vec<ExprRef> {
    let parts = parts_of_symbol(code, variable, u32::MAX);
    flatten(code, parts)
}

/// As [`final_items`], for a name that this file may import before it adds to it.
pub(super) fn items_of_global(code: &mut Code, name: &str) -> Vec<ExprRef> {
    let Some(variable) = code.member_of(code.module(), name) else { return Vec::new() };
    let mut parts = parts_of_symbol(code, variable, u32::MAX);
    if variable.file != code.file() {
        apply_updates(code, &mut parts, In(code.file(), ScopeIx::FILE), name, 0..u32::MAX);
    }
    flatten(code, parts)
}

/// What a variable is first given.
pub(super) fn first_value(code: &Code, variable: SymbolRef) -> Option<ExprRef> {
    let value = code.initialiser(variable).filter(|_| code.symbol(variable).kind.is_data())?;
    match code.expr(value) {
        Expr::Either(values) => Some(In(value.0, *values.first()?)),
        _ => Some(value),
    }
}

/// What the name at `at` has been given so far.
pub(super) fn parts_of_name(code: &mut Code, at: ExprRef) -> Option<Vec<Part>> {
    let In(file, _) = at;
    let Expr::Name { name, at: offset, .. } = code.expr(at) else {
        let variable = code.target(at).filter(|&it| code.symbol(it).kind.is_data())?;
        return Some(parts_of_symbol(code, variable, u32::MAX));
    };
    let facts = code.facts_of(file);
    let binding = code.binding(at).map(|it| &facts[it.1]);
    let (mut parts, since) = match binding.map(|it| (&it.meaning, it.from)) {
        // After a branch, the binding stands for all that came before.
        Some((&Meaning::Local(value), _)) if matches!(facts[value], Expr::Either(_)) => {
            (vec![Part::Whole(In(file, value))], 0)
        }
        Some((&Meaning::Local(value), from)) => (vec![Part::Whole(In(file, value))], from),
        _ => {
            let variable = code.target(at).filter(|&it| code.symbol(it).kind.is_data())?;
            if variable.file == file {
                return Some(parts_of_symbol(code, variable, *offset));
            }
            (parts_of_symbol(code, variable, u32::MAX), 0)
        }
    };
    let mut scopes = std::iter::successors(binding.map(|it| it.scope), |&it| facts[it].parent);
    let frame = scopes.find(|&it| facts[it].kind != ScopeKind::Block).unwrap_or(ScopeIx::FILE);
    apply_updates(code, &mut parts, In(file, frame), name, since..*offset);
    Some(parts)
}

/// The value of `True` or `False`.
pub(super) fn flag(code: &mut Code, at: Option<ExprRef>) -> Option<bool> {
    let end @ In(file, literal) = code.follow(at?);
    let is_true = code.facts_of(file).true_literals.binary_search(&literal).is_ok();
    matches!(code.expr(end), Expr::Literal(_)).then_some(is_true)
}

/// The text of a string when nothing is configured, as for `os.getenv("PREFIX", "")`.
pub(super) fn default_text(code: &mut Code, at: ExprRef) -> String {
    text_within(code, at, MAX_TEXT_DEPTH)
}

/// The last name under which the callee is imported from Django or its REST framework.
pub(super) fn django_name(code: &Code, call: &Call) -> Option<String> {
    let path = code.import_path(call.callee).filter(|it| is_of_django(it))?;
    path.rsplit('.').next().map(str::to_owned)
}

pub(super) fn is_of_django(import_path: &str) -> bool {
    import_path.starts_with("django.") || import_path.starts_with("rest_framework.")
}

/// The last name that `at` is spelled with.
pub(super) fn spelled<'w>(code: &Code<'_, 'w>, at: ExprRef) -> &'w str {
    code.facts_of(at.0).spelled_name(at.1).unwrap_or_default()
}

fn flatten(code: &mut Code, mut pending: Vec<Part>) -> Vec<ExprRef> {
    let (mut items, mut seen) = (Vec::new(), FxHashSet::default());
    pending.reverse();
    while let Some(part) = pending.pop().filter(|_| seen.len() < MAX_LIST_PARTS) {
        let at @ In(file, _) = match part {
            Part::Whole(at) => at,
            Part::Item(at) => {
                match *code.expr(at) {
                    Expr::Project { of, how: Projection::Element } => {
                        pending.push(Part::Whole(In(at.0, of)));
                    }
                    _ => items.push(at),
                }
                continue;
            }
        };
        if !seen.insert(at) {
            continue;
        }
        let parts = match code.expr(at) {
            Expr::Collection { items, .. } | Expr::Tuple(items) => {
                Some(items.iter().map(|&it| Part::Item(In(file, it))).collect())
            }
            Expr::Operation(lists) | Expr::Either(lists) => {
                Some(lists.iter().map(|&it| Part::Whole(In(file, it))).collect())
            }
            &Expr::Project { of, how: Projection::Element } => {
                Some(vec![Part::Whole(In(file, of))])
            }
            Expr::Name { .. } | Expr::Member { .. } => parts_of_name(code, at),
            _ => parts_of_call(code, at),
        };
        match parts.or_else(|| Some(vec![Part::Whole(code.step(at)?)])) {
            Some(parts) => pending.extend(parts.into_iter().rev()),
            None => items.push(at),
        }
    }
    items
}

fn parts_of_call(code: &mut Code, at: ExprRef) -> Option<Vec<Part>> {
    let call = code.call(at)?;
    if matches!(call.name, "list" | "tuple" | "format_suffix_patterns") {
        return Some(vec![Part::Whole(call.nth(0)?)]);
    }
    let function = code.target(call.callee).filter(|&it| code.symbol(it).kind.is_function())?;
    Some(code.results(function).into_iter().map(Part::Whole).collect())
}

fn parts_of_symbol(code: &Code, variable: SymbolRef, before: u32) -> Vec<Part> {
    let mut parts = Vec::from_iter(first_value(code, variable).map(Part::Whole));
    if let Some(scope) = code.parent(variable).and_then(|it| code.symbol(it).members) {
        let name = &code.symbol(variable).name;
        apply_updates(code, &mut parts, In(variable.file, scope), name, 0..before);
    }
    parts
}

fn apply_updates(
    code: &Code,
    parts: &mut Vec<Part>,
    In(file, scope): In<ScopeIx>,
    name: &str,
    offsets: std::ops::Range<u32>,
) {
    let all = code.facts_of(file).updates.iter();
    for update in
        all.filter(|it| it.scope == scope && it.name == name && offsets.contains(&it.from))
    {
        let value = In(file, update.value);
        match update.kind {
            UpdateKind::Appends => parts.push(Part::Item(value)),
            UpdateKind::Replaces => *parts = vec![Part::Whole(value)],
            UpdateKind::Extends | UpdateKind::MayReplace => parts.push(Part::Whole(value)),
        }
    }
}

fn text_within(code: &mut Code, at: ExprRef, depth: usize) -> String {
    let end @ In(file, _) = code.follow(at);
    let Some(depth) = depth.checked_sub(1) else { return code.partial_text(end) };
    match code.expr(end) {
        Expr::Template(parts) | Expr::Operation(parts) => {
            let known = code.text(end);
            let joined = |code: &mut Code| -> String {
                parts.iter().map(|&it| text_within(code, In(file, it), depth)).collect()
            };
            // In `"^%s/" % prefix`, the parts do not follow one another.
            known.unwrap_or_else(|| match joined(code) {
                text if text.contains("%s") => code.partial_text(end),
                text => text,
            })
        }
        // In `prefix = ""` and then `if configured: prefix = …`, the first value is the default.
        Expr::Either(values) => {
            let mut texts = values.iter().filter_map(|&it| code.text(In(file, it)));
            texts.next().unwrap_or_else(|| UNKNOWN.to_owned())
        }
        _ => match code.call(end).and_then(|call| default_argument(code, &call)) {
            Some(default) => text_within(code, default, depth),
            None => code.partial_text(end),
        },
    }
}

fn default_argument(code: &Code, call: &Call) -> Option<ExprRef> {
    match call.name {
        "getenv" => call.argument(1, "default"),
        "get" if spelled(code, call.receiver?) == "environ" => call.nth(1),
        "env" | "str" | "config" => call.keyword("default"),
        "_" | "gettext_lazy" => call.nth(0),
        _ => None,
    }
}
