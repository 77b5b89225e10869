//! The queries by which `impact` reads the graph around a change.

use kg_graph::schema::{self, is_guess};
use kg_model::{Edge, ReferenceKind, SymbolRef, UnresolvedReason, node_key};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::rows::Row;
use super::{Asked, kind_of, turned_to_dispatch};

const COLUMNS_OF_EDGES: [&str; 8] =
    ["usage", "propagates", "line", "col", "resolver", "rule", "confidence", "measured"];

pub(super) fn symbol_details(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let row = |at: SymbolRef| {
        let symbol = at.get(&overlay.files);
        (Row::default().and("key", overlay.key(at)))
            .and("file", overlay.files[at.file.index()].path.as_str())
            .and("id", overlay.id(at))
            .and("name", symbol.name.as_str())
            .and("qualified_name", symbol.qualified_name.as_str())
            .and("kind", symbol.kind.as_str())
            .and("line", symbol.position.line)
            .and("start_line", symbol.start_line)
            .and("end_line", symbol.end_line)
            .and("decorators", Vec::from_iter(symbol.decorators.iter().map(|it| it.as_str())))
            .and("flags", Vec::from_iter(overlay.flags(at).names()))
            .and("is_test", overlay.is_test(at))
    };
    asked.keyed().into_par_iter().map(row).collect()
}

pub(super) fn users(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let symbols = asked.keyed();
    let ends =
        |used, user| Row::default().and("used", overlay.key(used)).and("user", overlay.key(user));
    let held = overlay.holders(&symbols).into_par_iter().map(|(member, holder)| {
        let row = ends(member, holder).and("edge", schema::CONTAINS.name);
        COLUMNS_OF_EDGES.into_iter().fold(row, |row, column| row.and(column, Value::Null))
    });
    let dispatches = overlay.edges_from(&symbols).filter_map(turned_to_dispatch);
    let edges = Vec::from_iter(overlay.edges_into(&symbols).copied().chain(dispatches));
    let uses = edges.par_iter().map(|edge @ Edge { evidence, .. }| {
        (ends(edge.to, edge.from).and("edge", table_of(edge)))
            .and("usage", kind_of(edge).map(ReferenceKind::as_str))
            .and("propagates", overlay.propagates(edge))
            .and("line", evidence.position.line)
            .and("col", evidence.position.col)
            .and("resolver", evidence.resolver.as_str())
            .and("rule", evidence.rule.as_str())
            .and("confidence", evidence.confidence)
            .and("measured", evidence.measured)
    });
    held.chain(uses).collect()
}

pub(super) fn unresolved_callers(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let keys = FxHashSet::from_iter(asked.list("keys").filter_map(Value::as_i64));
    let calls = overlay.unresolved(|call| {
        call.reason != UnresolvedReason::LocalValue && keys.contains(&node_key(&call.name))
    });
    let mut namesakes = FxHashMap::from_iter(calls.iter().map(|call| (call.name.as_str(), 0)));
    for at in overlay.named(&Vec::from_iter(namesakes.keys().copied())) {
        if let Some(count) = namesakes.get_mut(at.get(&overlay.files).name.as_str()) {
            *count += u32::from(!overlay.is_test(at));
        }
    }
    let rows = calls.into_iter().map(|call| {
        (Row::default().and("called", node_key(&call.name)).and("caller", overlay.key(call.from)))
            .and("line", call.position.line)
            .and("col", call.position.col)
            .and("reason", call.reason.as_str())
            .and("namesakes", namesakes[call.name.as_str()])
    });
    rows.collect()
}

fn table_of(edge: &Edge) -> Option<&'static str> {
    let (label, is_guess) = (edge.kind.label(), is_guess(edge.evidence.confidence));
    let mut tables = schema::TABLES.iter();
    tables.find(|it| it.sure_name == label && it.holds_guesses() == is_guess).map(|it| it.name)
}
