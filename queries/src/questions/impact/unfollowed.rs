//! The unresolved calls that could lead to more dependents, since they have the right name.

use std::collections::{BTreeMap, HashSet};

use kg_reply::listing::{counted, some_of};

use super::origin::Origin;
use super::subgraph::{NodeIx, Subgraph};
use super::walk::Dependent;
use crate::edges::site::Unresolved;

const MAX_NAMES_IN_WARNING: usize = 5;

/// Those with the name of a changed symbol outside the `known` symbols, each with its caller.
pub(super) fn calls(
    graph: &Subgraph,
    origin: &Origin,
    known: &HashSet<NodeIx>,
) -> Vec<(NodeIx, Unresolved)> {
    let by_name = origin.named.iter().filter_map(|&node| Some((graph.called_as(node)?, node)));
    let mut calls = Vec::new();
    for ((_, name), node) in BTreeMap::from_iter(by_name) {
        for call in graph.unresolved_calls(node).filter(|call| !known.contains(&call.caller)) {
            let site = graph.site(call.caller, call.position);
            let language = graph.file_of(call.caller).language;
            calls.push((call.caller, Unresolved::new(site, name, call.reason, language)));
        }
    }
    calls.sort_by(|a, b| a.1.site.order().cmp(&b.1.site.order()));
    calls
}

/// Says how many have the name of a function that the walk `passed` through.
pub(super) fn warning<'d>(
    graph: &Subgraph,
    origin: &Origin,
    passed: impl Iterator<Item = &'d Dependent>,
    known: &HashSet<NodeIx>,
) -> Option<String> {
    let functions = passed.filter(|it| it.kind.is_function());
    let by_name = functions.filter_map(|it| Some((graph.called_as(it.node)?, it.node)));
    let (listed, mut names, mut calls) = (origin.names(graph), Vec::new(), 0);
    for (name, node) in BTreeMap::from_iter(by_name.filter(|(name, _)| !listed.contains(name))) {
        let count = graph.unresolved_calls(node).filter(|it| !known.contains(&it.caller)).count();
        names.extend((count > 0).then_some(name.1));
        calls += count;
    }
    (calls > 0).then(|| {
        format!(
            "not followed: {} with the name of a dependent ({})",
            counted(calls, "unresolved call"),
            some_of(&names, MAX_NAMES_IN_WARNING)
        )
    })
}
