//! The queries that follow chains of overrides.

use kg_graph::Overlay;
use kg_model::{Edge, EdgeKind, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::Row;
use super::{Asked, MAX_DEPTH};

/// The shortest chain of overrides between two methods.
#[derive(Clone, Copy)]
struct Chain {
    start: SymbolRef,
    end: SymbolRef,
    weakest: f64,
    is_measured: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Towards {
    Bases,
    Overrides,
}

pub(super) fn callers(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let chains = chains(overlay, asked.keyed(), Towards::Bases);
    let bases = Vec::from_iter(chains.iter().map(|it| it.end));
    let by_base = grouped(chains, |it| it.end);
    let calls = overlay.edges_into(&bases).filter(|it| may_dispatch(overlay, it));
    let rows =
        calls.flat_map(|call| by_base[&call.to].iter().map(|it| row(asked, call, it, it.start)));
    rows.collect()
}

pub(super) fn overridden(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let row = |Chain { start, end, weakest, is_measured }| {
        let method = start.get(&overlay.files);
        (Row::default().and("id", overlay.id(start)))
            .and("name", method.qualified_name.as_str())
            .and("file", overlay.files[start.file.index()].path.as_str())
            .and("line", method.position.line)
            .and("base", overlay.key(end))
            .and("weakest", weakest)
            .and("all_measured", is_measured)
    };
    chains(overlay, asked.keyed(), Towards::Bases).into_iter().map(row).collect()
}

pub(super) fn dispatching_calls(asked @ Asked { overlay, rows, .. }: &Asked) -> Vec<Row> {
    let calls = overlay.edges_into(&asked.keyed()).filter(|it| may_dispatch(overlay, it));
    calls.map(|it| rows.call(it, it.to)).collect()
}

pub(super) fn callees(asked @ Asked { overlay, .. }: &Asked) -> Vec<Row> {
    let calls = overlay.edges_from(&asked.keyed()).filter(|it| may_dispatch(overlay, it));
    let calls = Vec::from_iter(calls);
    let bases = FxHashSet::from_iter(calls.iter().map(|it| it.to));
    let by_base = grouped(chains(overlay, bases, Towards::Overrides), |it| it.start);
    let rows = calls.into_iter().flat_map(|call| {
        by_base.get(&call.to).into_iter().flatten().map(|it| row(asked, call, it, it.end))
    });
    rows.collect()
}

/// A call of `super` never does.
fn may_dispatch(overlay: &Overlay, edge: &Edge) -> bool {
    edge.kind == EdgeKind::Calls && overlay.propagates(edge)
}

fn row(Asked { overlay, rows, .. }: &Asked, call: &Edge, chain: &Chain, callee: SymbolRef) -> Row {
    (rows.call(call, callee).and("confidence", chain.weakest.min(call.evidence.confidence)))
        .and("measured", chain.is_measured && call.evidence.measured)
        .and("via", overlay.id(call.to))
        .and("via_name", call.to.get(&overlay.files).qualified_name.as_str())
}

fn chains(
    overlay: &Overlay,
    starts: impl IntoIterator<Item = SymbolRef>,
    towards: Towards,
) -> Vec<Chain> {
    let empty = |start| Chain { start, end: start, weakest: f64::INFINITY, is_measured: true };
    let (mut level, mut all) = (Vec::from_iter(starts.into_iter().map(empty)), Vec::new());
    let mut seen = FxHashSet::from_iter(level.iter().map(|it| (it.start, it.end)));
    for _ in 0..MAX_DEPTH {
        let ends = Vec::from_iter(level.iter().map(|it| it.end));
        let edges: Vec<_> = match towards {
            Towards::Bases => overlay.edges_from(&ends).map(|it| (it.from, it.to, it)).collect(),
            Towards::Overrides => {
                overlay.edges_into(&ends).map(|it| (it.to, it.from, it)).collect()
            }
        };
        let by_end = grouped(std::mem::take(&mut level), |it| it.end);
        for (near, end, edge) in edges.into_iter().filter(|it| it.2.kind == EdgeKind::Overrides) {
            level.extend(by_end[&near].iter().map(|it| Chain {
                start: it.start,
                end,
                weakest: it.weakest.min(edge.evidence.confidence),
                is_measured: it.is_measured && edge.evidence.measured,
            }));
        }
        level.retain(|it| seen.insert((it.start, it.end)));
        if level.is_empty() {
            break;
        }
        all.extend(&level);
    }
    all
}

fn grouped(chains: Vec<Chain>, key: fn(&Chain) -> SymbolRef) -> FxHashMap<SymbolRef, Vec<Chain>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    chains.into_iter().for_each(|chain| groups.entry(key(&chain)).or_default().push(chain));
    groups
}
