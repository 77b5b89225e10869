//! The queries by which `explore` reads the graph around its hits.

use kg_model::{Edge, EdgeKind, ReferenceKind, SymbolKind};
use rustc_hash::FxHashSet;

use super::rows::Row;
use super::{Asked, kind_of, turned_to_dispatch};

pub(super) fn next_hops(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let symbols = asked.keyed();
    let dispatches = overlay.edges_into(&symbols).filter_map(turned_to_dispatch);
    let edges = overlay.edges_from(&symbols).copied().chain(dispatches);
    let row = |(edge, row): (Edge, Row)| {
        let (from, to) = (edge.from.get(&overlay.files), edge.to.get(&overlay.files));
        let other = if edge.kind == EdgeKind::Dispatches { "dispatch" } else { "call" };
        (row.and("name", from.qualified_name.as_str()))
            .and("declared_line", from.position.line)
            .and("file", overlay.files[edge.from.file.index()].path.as_str())
            .and("col", edge.evidence.position.col)
            .and("usage", kind_of(&edge).map_or(other, ReferenceKind::as_str))
            .and("target_name", to.qualified_name.as_str())
            .and("propagates", overlay.propagates(&edge))
    };
    edges.filter_map(|edge| Some((edge, hop(asked, &edge)?))).map(row).collect()
}

pub(super) fn next_hops_to(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let symbols = asked.keyed();
    let dispatches = overlay.edges_from(&symbols).filter_map(turned_to_dispatch);
    let edges = overlay.edges_into(&symbols).copied().chain(dispatches);
    edges.filter_map(|edge| hop(asked, &edge)).collect()
}

pub(super) fn held_by(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let holders = asked.keyed();
    let pairs = overlay.holders(&overlay.contained_in(&holders));
    let (holders, mut seen) = (FxHashSet::from_iter(holders), FxHashSet::default());
    let own = pairs.into_iter().filter(|pair| holders.contains(&pair.1) && seen.insert(*pair));
    let row = |(member, holder)| {
        Row::default().and("member", overlay.key(member)).and("holder", overlay.key(holder))
    };
    own.map(row).collect()
}

/// The columns that both directions have. `None` for an edge that runs nothing.
fn hop(Asked { overlay, .. }: &Asked, edge @ Edge { evidence, .. }: &Edge) -> Option<Row> {
    use ReferenceKind::{Decorate, Instantiate, Read, Value};
    let is_callable =
        || matches!(edge.to.get(&overlay.files).kind, SymbolKind::Function | SymbolKind::Method);
    let line = match edge.kind {
        EdgeKind::Dispatches => edge.from.get(&overlay.files).position.line,
        EdgeKind::Calls | EdgeKind::References(Instantiate) => evidence.position.line,
        EdgeKind::References(Value | Read | Decorate) if is_callable() => evidence.position.line,
        _ => return None,
    };
    let row = (Row::default().and("id", overlay.id(edge.from)).and("line", line))
        .and("target", overlay.id(edge.to))
        .and("resolver", evidence.resolver.as_str())
        .and("rule", evidence.rule.as_str())
        .and("confidence", evidence.confidence);
    Some(row.and("measured", evidence.measured))
}
