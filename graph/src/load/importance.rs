//! The rows of `Importance`.

use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, Links, ReferenceKind, Role, SourceFile, SymbolRef,
    node_key,
};
use parquet::errors::Result;

use super::staging::Cell::{Float, Integer, Text};
use super::staging::TableWriter;
use crate::pagerank;

/// `ids` are by file, then by symbol.
pub(super) fn write(
    files: &[SourceFile],
    links: &Links,
    ids: &[Vec<String>],
    out: &mut TableWriter,
) -> Result<()> {
    let (mut firsts, mut symbols) = (Vec::with_capacity(ids.len()), 0);
    for ids in ids {
        firsts.push(symbols);
        symbols += ids.len();
    }
    let node = |at: SymbolRef| (firsts[at.file.index()] + at.symbol.index()) as u32;
    let uses = links.edges.iter().filter(|edge| lends_importance(edge, files));
    let ranks = pagerank(symbols, uses.map(|edge| (node(edge.from), node(edge.to))).collect());
    let mut rows = ids.iter().flatten().zip(ranks);
    rows.try_for_each(|(id, rank)| out.row([Integer(node_key(id)), Text(id), Float(rank)]))
}

/// `importance_edges.cypher` selects the same edges, for another floor of confidence.
fn lends_importance(edge: &Edge, files: &[SourceFile]) -> bool {
    let is_use = match edge.kind {
        EdgeKind::References(kind) => {
            !matches!(kind, ReferenceKind::Import | ReferenceKind::Reexport)
        }
        EdgeKind::Calls | EdgeKind::Extends | EdgeKind::Implements | EdgeKind::Dispatches => true,
        EdgeKind::Overrides | EdgeKind::Loads => false,
    };
    let is_test = edge.from.get(files).is_test || files[edge.from.file.index()].role == Role::Test;
    is_use && !is_test && edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
}
