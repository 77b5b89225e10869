//! The context that Python code gives a template.

use kg_model::facts::{Expr, ExprIx};
use kg_model::{FileIx, Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Provided, Provisions, lists};
use rustc_hash::FxHashSet;

use super::generic_views;
use crate::templates::engine::{Data, Entry, Map, entries_in};

const RENDERERS: &str = "render render_to_string render_to_response render_template stream_template \
    TemplateResponse SimpleTemplateResponse get_template select_template inclusion_tag";
/// These take the entries as keywords, and whatever else they are given is a context too.
const BUILDERS: &str = "dict Context RequestContext get_context_data get_context update";
const CONTEXT_NAMES: &str = "*context ctx* context* dictionary";
/// How many expressions one context may be put together from.
const MAX_PARTS: usize = 200;

/// Collects the entries of a context.
pub(super) struct Gatherer {
    pub map: Map,
    pub pending: Vec<ExprRef>,
}

pub(super) fn of_render(code: &mut Code, render: &Provided) -> Data {
    let mut gatherer = Gatherer { map: Map::default(), pending: Vec::new() };
    let calls = render.expr.map(|name| calls_with(code, name)).unwrap_or_default();
    for (call, place) in &calls {
        gatherer.add_call(code, call, *place, render.symbol);
    }
    match generic_views::holder(code, render.symbol) {
        Some(view) => generic_views::add_context(code, view, &mut gatherer),
        None => gatherer.map.is_open |= calls.is_empty(),
    }
    let mut map = gatherer.finish(code);
    // What the view gives hides what a context processor does.
    let processors = code.provided("context processor").iter();
    let pending = processors.flat_map(|it| code.results(it.symbol)).collect();
    let mut shared = Gatherer { map: Map::default(), pending }.finish(code).entries;
    shared.retain(|(name, _)| map.entries.iter().all(|it| it.0 != *name));
    map.entries.extend(shared);
    map.into()
}

/// A template reads `totals.net` from a dictionary as it does from an object.
pub(super) fn of_value(code: &mut Code, at: ExprRef) -> Data {
    let end = code.follow(at);
    match code.expr(end) {
        Expr::Collection { ty, .. } if ty == "dict" => {
            Gatherer { map: Map::default(), pending: vec![at] }.finish(code).into()
        }
        _ => Data::Typed(code.type_of(at)),
    }
}

/// Whether one of the frameworks' own functions is given this name.
pub(super) fn is_rendered(code: &mut Code, name: ExprRef) -> bool {
    calls_with(code, name).iter().any(|it| lists(RENDERERS, it.0.name))
        || generic_views::holder(code, code.spot(name).from).is_some()
}

/// Offers the calls that may hand a context to a function of the project, which then renders it.
pub(super) fn provide_callers(code: &mut Code, provisions: &mut Provisions) {
    let may_render = |name: &str| name.contains("render") && !lists(RENDERERS, name);
    for call in code.calls().filter(|it| may_render(it.name)) {
        if let Some(function) = code.target(call.callee) {
            provisions.add(("calls renderer", code.symbol(function).name.as_str()), call.at);
        }
    }
}

/// Offers the functions that add to every context: `"shop.context_processors.cart"` in Django's
/// settings, and Flask's `@app.context_processor`.
pub(super) fn provide_processors(code: &mut Code, provisions: &mut Provisions) {
    let decorators = code.annotations().filter(|it| it.call.name.ends_with("context_processor"));
    decorators.for_each(|it| provisions.add("context processor", it.on));
    for expr in &code.facts().exprs {
        if let Expr::Text { text, .. } = expr
            && text.contains(".context_processors.")
            && code.role() != Role::Test
            && let Some(function) = code.symbol_named(text)
        {
            provisions.add("context processor", function);
        }
    }
}

impl Gatherer {
    /// `place` is that of the template's name, after which the context stands.
    fn add_call(&mut self, code: &mut Code, call: &Call, place: usize, holder: SymbolRef) {
        match call.name {
            "inclusion_tag" => self.pending.extend(code.results(holder)),
            "get_template" | "select_template" => {
                for render in code.calls_in(call.at.0).filter(|it| it.name == "render") {
                    if render.receiver.is_some_and(|it| code.follow(it) == call.at) {
                        self.add_keywords(&render);
                        self.pending.extend(render.nth(0));
                    }
                }
            }
            "render_template" | "stream_template" => {
                self.add_keywords(call);
                self.pending.extend(call.positional().skip(1));
            }
            _ => {
                let keyword = call.keywords().find(|it| lists(CONTEXT_NAMES, it.0)).map(|it| it.1);
                self.pending.extend(keyword.or(call.nth(place + 1)));
                self.map.is_open |= !lists(RENDERERS, call.name);
            }
        }
    }

    fn add_keywords(&mut self, call: &Call) {
        self.map
            .entries
            .extend(call.keywords().map(|(name, value)| (name.into(), Entry::Expr(value))));
    }

    fn finish(mut self, code: &mut Code) -> Map {
        let mut seen = FxHashSet::default();
        while let Some(at) = self.pending.pop() {
            if seen.len() >= MAX_PARTS {
                self.map.is_open = true;
            } else if seen.insert(at) {
                self.add_part(code, at);
            }
        }
        self.map
    }

    fn add_part(&mut self, code: &mut Code, at @ In(file, _): ExprRef) {
        match code.expr(at) {
            Expr::Collection { items, .. } => {
                let entries = code.entries(at);
                let is_unpacked = |it: &ExprRef| *code.expr(*it) == Expr::Unknown;
                let unpacked =
                    Vec::from_iter(items.iter().map(|&it| In(file, it)).filter(is_unpacked));
                self.map.is_open |= entries.len() + unpacked.len() < items.len();
                self.pending.extend(unpacked);
                self.map.entries.extend(entries.into_iter().map(|it| (it.0, Entry::Expr(it.1))));
            }
            // `**shared`, among arguments or in a dictionary.
            Expr::Unknown => {
                let unpacked = code.facts_of(file).initialisers.iter().find(|it| it.0 == at.1);
                self.map.is_open |= unpacked.is_none();
                self.pending.extend(unpacked.map(|it| In(file, it.1)));
            }
            Expr::Either(parts) => self.pending.extend(parts.iter().map(|&it| In(file, it))),
            Expr::Call { .. } if let Some(call) = code.call(at) => {
                let function = code.target(call.callee);
                self.pending.extend(function.into_iter().flat_map(|it| code.results(it)));
                if lists(BUILDERS, call.name) {
                    self.add_keywords(&call);
                    self.pending.extend(call.positional());
                } else {
                    self.map.is_open |= function.is_none();
                }
            }
            expr => {
                let is_parameter = matches!(expr, Expr::Name { .. }) && {
                    self.add_later_entries(code, at);
                    self.add_arguments(code, at).is_some()
                };
                let next = code.step(at);
                self.map.is_open |= next.is_none() && !is_parameter;
                self.pending.extend(next);
            }
        }
    }

    /// `context["cart"] = cart`, `context.update(…)` and `context.setdefault("cart", cart)`.
    fn add_later_entries(&mut self, code: &mut Code, In(file, variable): ExprRef) {
        let facts = code.facts_of(file);
        let is_same = |other: ExprIx| match (&facts[variable], &facts[other]) {
            (Expr::Name { name, scope, .. }, Expr::Name { name: other, scope: its, .. }) => {
                name == other && facts[*scope].owner == facts[*its].owner
            }
            _ => false,
        };
        let assigned = entries_in(code, file).filter(|it| is_same(it.0));
        self.map.entries.extend(assigned.map(|(_, key, value)| (key.clone(), Entry::Expr(value))));
        for call in code.calls_in(file).filter(|it| it.receiver.is_some_and(|it| is_same(it.1))) {
            match (call.name, call.nth(0), call.nth(1)) {
                ("update", ..) => self.pending.push(call.at),
                ("setdefault", Some(key), Some(value)) => {
                    self.map
                        .entries
                        .extend(code.text(key).map(|key| (key.into(), Entry::Expr(value))));
                }
                _ => {}
            }
        }
    }

    /// If the name is a parameter, adds what the callers pass for it.
    fn add_arguments(&mut self, code: &mut Code, at: ExprRef) -> Option<()> {
        let Expr::Name { name, .. } = code.expr(at) else { return None };
        let function = code.spot(at).from;
        let callable = &code.facts_of(at.0)[*code.symbol(function).callables.last()?];
        let place = callable.parameters.iter().position(|it| it.name == *name)?;
        let (mut found, key) = (None, ("calls renderer", code.symbol(function).name.as_str()));
        for caller in code.provided(key) {
            let call = code.call(caller.expr?)?;
            if code.target(call.callee) == Some(function) {
                self.pending.extend(call.argument(place, name));
                found = Some(());
            }
        }
        found
    }
}

/// The calls that are given this string, each with its place among their arguments.
fn calls_with<'w>(code: &mut Code<'_, 'w>, name @ In(file, _): ExprRef) -> Vec<(Call<'w>, usize)> {
    let mut found = Vec::new();
    for call in code.calls_in(file) {
        let is_renderer = lists(RENDERERS, call.name);
        if !is_renderer && !call.encloses(name) {
            continue;
        }
        let mut is_name = |it: ExprRef| is_given(code, file, it, name, is_renderer);
        if let Some(place) = call.positional().take(3).position(&mut is_name) {
            found.push((call, place));
        } else if call
            .keywords()
            .any(|it| (it.0.contains("template") || it.0 == "name") && is_name(it.1))
        {
            found.push((call, call.positional().count()));
        }
    }
    found
}

/// The name may be one of a list, or stand in a variable first.
fn is_given(
    code: &mut Code,
    file: FileIx,
    argument: ExprRef,
    name: ExprRef,
    follows: bool,
) -> bool {
    match code.expr(argument) {
        Expr::Text { .. } => argument == name,
        Expr::Keyword { value, .. } if In(file, *value) == name => true,
        _ => follows && code.items(argument).into_iter().any(|it| code.follow(it) == name),
    }
}
