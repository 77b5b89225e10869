//! The edges that start in a template.

use kg_model::facts::template::{Placed, Template, Term, TermIx};
use kg_model::{EdgeKind, FileIx, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Spot};
use rustc_hash::FxHashSet;

use super::engine::{Engine, Registered};
use super::evaluate::{Evaluator, includes_of, renders_of};
use super::files::{self, MAX_CANDIDATES};

/// How many of the pages that include a page are asked for the code that renders them.
const MAX_INCLUDERS: usize = 200;

/// Links the current page if the engine reads its notation, and then gives its template.
pub(super) fn page<'w>(
    code: &mut Code<'_, 'w>,
    engine: &'static Engine,
    out: &mut Output,
) -> Option<&'w Template> {
    let template =
        code.facts().templates.first().filter(|it| engine.notations.contains(&it.notation))?;
    let (file, from) = (code.file(), code.module());
    for include in files::includes(template) {
        files::included(code, file, template.notation, include)
            .link(spot(from, &include.file), out);
    }
    let host = renderer(code, engine, file);
    functions(code, engine, (from, template), host.is_some(), out);
    if let Some(host) = host {
        code.in_file(host, |code| {
            members(Evaluator::new(code, engine, (file, template)), from, template, out);
        });
    }
    Some(template)
}

pub(super) fn spot(from: SymbolRef, name: &Placed) -> Spot {
    Spot { from, position: name.position }
}

/// Links each name and member whose object has a known type.
pub(super) fn members(
    mut evaluator: Evaluator,
    from: SymbolRef,
    template: &Template,
    out: &mut Output,
) {
    for (index, term) in template.terms.iter().enumerate() {
        let (Term::Name(name) | Term::Member(_, name)) = term else { continue };
        let value = evaluator.value(from.file, TermIx::new(index));
        let mut at = spot(from, name);
        // In `{{ item.title }}`, one view may give a `Book` and another something unknown. The edge
        // to `Book.title` then starts just before the word, which so stays unexplained for the other.
        if !evaluator.is_explained(from.file, term, &value) {
            at.position.col = at.position.col.saturating_sub(1).max(1);
        }
        for &symbol in &value.symbols {
            let declared = evaluator.code.symbol(symbol);
            if declared.kind.is_function() && !declared.is_property {
                out.call(at, symbol);
            } else {
                out.reference(at, symbol, ReferenceKind::Read);
            }
        }
        value.companions.iter().for_each(|&it| out.keep(from, it));
    }
}

/// Links the filters, tags and functions that the project registers.
pub(super) fn functions(
    code: &Code,
    engine: &Engine,
    (from, template): (SymbolRef, &Template),
    is_rendered: bool,
    out: &mut Output,
) {
    let loaded = FxHashSet::from_iter(template.terms.iter().filter_map(|term| match term {
        Term::Load(library) => Some(library.as_str()),
        _ => None,
    }));
    // A page without statements may as well belong to the browser, unless the code renders it.
    let is_own = is_rendered || template.notation == engine.notations[0];
    for term in &template.terms {
        let (kind, name) = match term {
            Term::Filter(_, name) => (Registered::Filter, name),
            Term::Tag(name) => (Registered::Tag, name),
            Term::Name(name) => (Registered::Global, name),
            _ => continue,
        };
        let all = engine.registered(code, kind, &name.text).iter().map(|it| it.symbol);
        let is_visible =
            |it: &SymbolRef| !engine.needs_load || loaded.contains(code.path_of(it.file).stem());
        let (mut visible, others): (Vec<_>, Vec<_>) = all.partition(is_visible);
        visible.dedup();
        let is_sure = is_own && visible.len() == 1;
        let candidates = if visible.is_empty() { others } else { visible };
        for &function in candidates.iter().filter(|_| candidates.len() <= MAX_CANDIDATES) {
            out.edge(spot(from, name), function, EdgeKind::Calls, is_sure);
        }
    }
}

/// A file of code that renders the page, or a page that includes it.
fn renderer(code: &Code, engine: &Engine, file: FileIx) -> Option<FileIx> {
    let (mut pending, mut seen) = (vec![file], FxHashSet::from_iter([file]));
    for _ in 0..MAX_INCLUDERS {
        let page = pending.pop()?;
        if let Some(render) = renders_of(code, engine, page).first() {
            return Some(render.symbol.file);
        }
        pending.extend(
            includes_of(code, page).into_iter().map(|it| it.0).filter(|&it| seen.insert(it)),
        );
    }
    None
}
