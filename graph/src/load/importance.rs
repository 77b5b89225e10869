//! The values of `Symbol.pagerank`.

use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, Links, ReferenceKind, Role, SourceFile, SymbolRef,
};

use crate::pagerank;

/// The PageRank of each symbol of each file, in order.
pub fn ranks(files: &[SourceFile], links: &Links) -> Vec<f64> {
    let (mut firsts, mut symbols) = (Vec::with_capacity(files.len()), 0);
    for file in files {
        firsts.push(symbols);
        symbols += file.facts.symbols.len();
    }
    let node = |at: SymbolRef| (firsts[at.file.index()] + at.symbol.index()) as u32;
    let uses = links.edges.iter().filter(|edge| lends_importance(edge, files));
    pagerank(symbols, uses.map(|edge| (node(edge.from), node(edge.to))).collect())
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
