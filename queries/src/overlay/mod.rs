//! Answers some of the shipped queries from the overlay, which has an edit before the graph does.
//!
//! Each gives the rows that its `.cypher` file would, and a test holds the two equal. A question that
//! runs any other query waits for the graph.

mod dispatch;
mod explore;
mod impact;
mod rows;

use kg_graph::{Overlay, Params};
use kg_model::{Edge, EdgeKind, FileIx, ReferenceKind, SymbolRef};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

pub use self::rows::Row;
use self::rows::Rows;
use crate::context::IndexedFile;
use crate::shipped::{self, ShippedQuery};

/// The deepest nesting that the queries follow.
const MAX_DEPTH: usize = 30;

type Twin = fn(&Asked) -> Vec<Row>;

const TWINS: &[(ShippedQuery, Twin)] = &[
    (shipped::SYMBOL, |it| it.symbols(it.keyed())),
    (shipped::SYMBOLS_NAMED, symbols_named),
    (shipped::SYMBOLS_IN, symbols_in),
    (shipped::MEMBERS, members),
    (shipped::STAND_INS, stand_ins),
    (shipped::CALLERS, callers),
    (shipped::OVERRIDERS, overriders),
    (shipped::DISPATCHED_CALLERS, dispatch::callers),
    (shipped::OVERRIDDEN, dispatch::overridden),
    (shipped::DISPATCHING_CALLS, dispatch::dispatching_calls),
    (shipped::REFERENCE_KINDS, reference_kinds),
    (shipped::OTHER_USES, other_uses),
    (shipped::CALLEES, callees),
    (shipped::DISPATCHED_CALLEES, dispatch::callees),
    (shipped::REFERENCES, references),
    (shipped::UNRESOLVED_NAMED, unresolved_named),
    (shipped::UNRESOLVED_IN, unresolved_in),
    (shipped::SYMBOL_DETAILS, impact::symbol_details),
    (shipped::USERS, impact::users),
    (shipped::UNRESOLVED_CALLERS, impact::unresolved_callers),
    (shipped::NEXT_HOPS, explore::next_hops),
    (shipped::NEXT_HOPS_TO, explore::next_hops_to),
    (shipped::HELD_BY, explore::held_by),
];

/// One query's parameters, and the overlay that it is asked of.
struct Asked<'a> {
    overlay: &'a Overlay,
    rows: Rows<'a>,
    parameters: &'a Params,
}

/// The queries that [`run`] answers.
pub fn answered() -> impl Iterator<Item = ShippedQuery> {
    TWINS.iter().map(|(query, _)| *query)
}

/// The rows of `query`, in any order. `None` if only the graph can give them.
pub fn run(overlay: &Overlay, query: ShippedQuery, parameters: &Params) -> Option<Vec<Row>> {
    let (_, twin) = TWINS.iter().find(|(known, _)| known.name == query.name)?;
    Some(twin(&Asked { overlay, rows: Rows(overlay), parameters }))
}

/// What `files.cypher` gives, sorted.
pub(crate) fn files(overlay: &Overlay) -> Vec<IndexedFile> {
    use rayon::prelude::*;
    let files = overlay.files.par_iter().enumerate().map(|(at, file)| IndexedFile {
        path: file.path.clone(),
        language: kg_model::Language::parse(file.facts.language.name())
            .unwrap_or(file.facts.language),
        role: file.role,
        lines: file.facts.lines.into(),
        holds_tests: overlay.holds_tests(FileIx::new(at)),
    });
    files.collect()
}

impl Asked<'_> {
    fn list(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.parameters.get(name).and_then(Value::as_array).into_iter().flatten()
    }

    fn texts(&self, name: &str) -> Vec<&str> {
        self.list(name).filter_map(Value::as_str).collect()
    }

    /// The symbols of `$keys`, or of `$key`.
    fn keyed(&self) -> Vec<SymbolRef> {
        let keys = self.list("keys").chain(self.parameters.get("key")).filter_map(Value::as_i64);
        self.overlay.with_keys(&Vec::from_iter(keys))
    }

    fn symbols(&self, symbols: impl IntoIterator<Item = SymbolRef>) -> Vec<Row> {
        symbols.into_iter().map(|it| self.rows.symbol(it)).collect()
    }
}

fn symbols_named(asked: &Asked) -> Vec<Row> {
    let found = asked.overlay.named(&asked.texts("names")).into_iter();
    found.map(|it| asked.rows.symbol(it).and("key", asked.overlay.key(it))).collect()
}

fn symbols_in(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let find = |path: &str| overlay.files.binary_search_by(|it| it.path.as_str().cmp(path)).ok();
    let files = asked.texts("paths").into_iter().filter_map(find);
    asked.symbols(files.flat_map(|file| overlay.symbols_in(FileIx::new(file))))
}

fn members(asked: &Asked) -> Vec<Row> {
    let (mut level, mut found) = (asked.keyed(), Vec::new());
    let mut seen = FxHashSet::from_iter(level.iter().copied());
    for _ in 0..MAX_DEPTH {
        level = asked.overlay.contained_in(&level);
        level.retain(|&it| seen.insert(it));
        if level.is_empty() {
            break;
        }
        found.extend(&level);
    }
    asked.symbols(found)
}

fn stand_ins(asked @ Asked { overlay, rows, .. }: &Asked) -> Vec<Row> {
    let (symbols, is_declaration) =
        (asked.keyed(), |it: SymbolRef| it.get(&overlay.files).is_declaration);
    let declares = |it: &&Edge| it.kind == EdgeKind::References(ReferenceKind::Declaration);
    let onward = overlay.edges_from(&symbols).filter(declares).map(|it| (it.from, it.to));
    let back = overlay.edges_into(&symbols).filter(declares).map(|it| (it.to, it.from));
    let pairs = onward.chain(back.filter(|it| is_declaration(it.0)));
    let pairs = FxHashSet::from_iter(pairs.filter(|it| !is_declaration(it.1)));
    pairs.into_iter().map(|(from, to)| rows.symbol(to).and("asked", overlay.id(from))).collect()
}

fn callers(asked: &Asked) -> Vec<Row> {
    use {EdgeKind::*, ReferenceKind::Instantiate};
    let edges = asked.overlay.edges_into(&asked.keyed());
    let calls = edges.filter(|it| matches!(it.kind, Calls | References(Instantiate)));
    calls.map(|it| asked.rows.call(it, it.to)).collect()
}

fn callees(asked: &Asked) -> Vec<Row> {
    use {EdgeKind::*, ReferenceKind::*};
    let edges = asked.overlay.edges_from(&asked.keyed());
    let calls =
        edges.filter(|it| matches!(it.kind, Calls | References(Instantiate | InheritedCall)));
    calls.map(|it| asked.rows.call(it, it.to)).collect()
}

fn overriders(asked: &Asked) -> Vec<Row> {
    let edges = asked.overlay.edges_from(&asked.keyed());
    let methods =
        FxHashSet::from_iter(edges.filter(|it| it.kind == EdgeKind::Overrides).map(|it| it.from));
    methods.into_iter().map(|it| Row::default().and("key", asked.overlay.key(it))).collect()
}

fn reference_kinds(asked: &Asked) -> Vec<Row> {
    let kinds = FxHashSet::from_iter(asked.overlay.edges_into(&asked.keyed()).filter_map(kind_of));
    kinds.into_iter().map(|kind| Row::default().and("kind", kind.as_str())).collect()
}

fn other_uses(asked: &Asked) -> Vec<Row> {
    use ReferenceKind::{Import, Instantiate, Reexport};
    let edges = Vec::from_iter(asked.overlay.edges_into(&asked.keyed()));
    let place = |it: &Edge| (it.from, it.to, it.evidence.position);
    let calls = edges.iter().filter(|it| it.kind == EdgeKind::Calls);
    let calls = FxHashSet::from_iter(calls.map(|it| place(it)));
    let uses = edges.into_iter().filter(|it| !calls.contains(&place(it))).filter_map(kind_of);
    let mut kinds =
        Vec::from_iter(uses.filter(|it| !matches!(it, Instantiate | Import | Reexport)));
    kinds.sort_unstable();
    let row = |alike: &[ReferenceKind]| {
        Row::default().and("kind", alike[0].as_str()).and("sites", alike.len())
    };
    kinds.chunk_by(PartialEq::eq).map(row).collect()
}

fn references(asked @ Asked { overlay, rows, .. }: &Asked) -> Vec<Row> {
    let edges = overlay.edges_into(&asked.keyed());
    let uses = edges.filter(|it| matches!(it.kind, EdgeKind::Calls | EdgeKind::References(_)));
    let row = |edge: &Edge| {
        (rows.edge(edge).and("usage", kind_of(edge).map_or("call", ReferenceKind::as_str)))
            .and("target", overlay.id(edge.to))
            .and("target_name", json!(edge.to.get(&overlay.files).qualified_name))
    };
    uses.map(row).collect()
}

fn unresolved_named(asked: &Asked) -> Vec<Row> {
    let names = FxHashSet::from_iter(asked.texts("names"));
    let calls = asked.overlay.unresolved(|it| names.contains(it.name.as_str()));
    calls.into_iter().map(|it| asked.rows.unresolved(it)).collect()
}

fn unresolved_in(asked: &Asked) -> Vec<Row> {
    let callers = FxHashSet::from_iter(asked.keyed());
    let calls = asked.overlay.unresolved(|it| callers.contains(&it.from));
    calls.into_iter().map(|it| asked.rows.unresolved(it)).collect()
}

/// The graph has a `DISPATCHES` edge against each `OVERRIDES` edge.
fn turned_to_dispatch(edge: &Edge) -> Option<Edge> {
    let turned = Edge { from: edge.to, to: edge.from, kind: EdgeKind::Dispatches, ..*edge };
    (edge.kind == EdgeKind::Overrides).then_some(turned)
}

fn kind_of(edge: &Edge) -> Option<ReferenceKind> {
    match edge.kind {
        EdgeKind::References(kind) => Some(kind),
        _ => None,
    }
}
