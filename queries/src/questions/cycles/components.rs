//! Strongly connected components, each with a shortest loop and a few edges that break every loop.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use petgraph::algo::{DfsSpace, greedy_feedback_arc_set, has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

/// Edges are positions in the list that was given.
#[derive(Debug, PartialEq)]
pub(super) struct Component<N> {
    /// Sorted.
    pub members: Vec<N>,
    pub shortest_loop: Vec<usize>,
    /// Without these there is no loop, and none of them can be spared.
    pub breaks: Vec<usize>,
}

/// The members of each component that has a loop, sorted.
pub(super) fn cyclic<N: Copy + Ord>(edges: &[(N, N)]) -> Vec<Vec<N>> {
    let graph = graph_of(edges.iter().copied().enumerate());
    let has_loop =
        |nodes: &Vec<NodeIndex>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
    let sorted = |nodes: Vec<NodeIndex>| {
        nodes.iter().map(|&it| graph[it]).collect::<BTreeSet<_>>().into_iter().collect()
    };
    kosaraju_scc(&graph).into_iter().filter(has_loop).map(sorted).collect()
}

/// `edges` holds no pair twice. An edge with a higher cost is kept for preference.
pub(super) fn components<N: Copy + Ord>(edges: &[(N, N)], costs: &[usize]) -> Vec<Component<N>> {
    let groups = cyclic(edges);
    let numbered =
        groups.iter().enumerate().flat_map(|(at, members)| members.iter().map(move |&it| (it, at)));
    let group_of: BTreeMap<_, _> = numbered.collect();
    let mut inner = vec![Vec::new(); groups.len()];
    for (at, (from, to)) in edges.iter().enumerate() {
        if let Some(&group) = group_of.get(from).filter(|&group| group_of.get(to) == Some(group)) {
            inner[group].push((at, (*from, *to)));
        }
    }
    let component = |(members, edges): (Vec<N>, Vec<_>)| {
        let graph = graph_of(edges.into_iter());
        Component { members, shortest_loop: shortest_loop(&graph), breaks: breaks(&graph, costs) }
    };
    groups.into_iter().zip(inner).map(component).collect()
}

fn graph_of<N: Copy + Ord>(edges: impl Iterator<Item = (usize, (N, N))>) -> DiGraph<N, usize> {
    let (mut graph, mut nodes) = (DiGraph::new(), BTreeMap::new());
    for (at, (from, to)) in edges {
        let [from, to] =
            [from, to].map(|node| *nodes.entry(node).or_insert_with(|| graph.add_node(node)));
        graph.add_edge(from, to, at);
    }
    graph
}

/// One breadth-first search per node, each over the later nodes only and no deeper than the best loop.
fn shortest_loop<N>(graph: &DiGraph<N, usize>) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::new();
    // The last edge of such a loop comes from a later node. In a plain ring, few nodes have one.
    let can_close = |&start: &NodeIndex| {
        graph.neighbors_directed(start, petgraph::Incoming).any(|before| before >= start)
    };
    for start in graph.node_indices().filter(can_close) {
        let (mut arrivals, mut queue) = (BTreeMap::new(), VecDeque::from([(start, 1)]));
        while let Some((node, length)) =
            queue.pop_front().filter(|&(_, length)| best.is_empty() || length < best.len())
        {
            if let Some(closing) = graph.edges_connecting(node, start).next() {
                let back = std::iter::successors(Some(closing), |edge| {
                    arrivals.get(&edge.source()).copied()
                });
                best = back.map(|edge| *edge.weight()).collect();
                best.reverse();
                break;
            }
            for edge in graph.edges(node).filter(|edge| edge.target() > start) {
                arrivals.entry(edge.target()).or_insert_with(|| {
                    queue.push_back((edge.target(), length + 1));
                    edge
                });
            }
        }
    }
    best
}

/// The fewest edges are NP-hard to find. This takes the cheaper of two heuristics' answers.
fn breaks<N>(graph: &DiGraph<N, usize>, costs: &[usize]) -> Vec<usize> {
    let greedy: BTreeSet<_> = greedy_feedback_arc_set(graph).map(|edge| *edge.weight()).collect();
    let mut tries = vec![needed(graph, greedy, costs)];
    if graph.edge_count() <= MAX_EDGES_FOR_SECOND_TRY {
        tries.push(needed(graph, graph.edge_weights().copied().collect(), costs));
    }
    let cost =
        |edges: &Vec<usize>| (edges.len(), edges.iter().map(|&edge| costs[edge]).sum::<usize>());
    tries.into_iter().min_by_key(cost).unwrap_or_default()
}

/// That try takes one search per edge.
const MAX_EDGES_FOR_SECOND_TRY: usize = 2_000;

/// Puts the `removed` edges back, dearest first, and returns those that would close a loop.
fn needed<N>(graph: &DiGraph<N, usize>, removed: BTreeSet<usize>, costs: &[usize]) -> Vec<usize> {
    let mut acyclic =
        graph.filter_map(|_, _| Some(()), |_, edge| (!removed.contains(edge)).then_some(()));
    let mut edges: Vec<_> =
        graph.edge_references().filter(|edge| removed.contains(edge.weight())).collect();
    edges.sort_by_key(|edge| std::cmp::Reverse(costs[*edge.weight()]));
    let (mut space, mut needed) = (DfsSpace::new(&acyclic), Vec::new());
    for edge in edges {
        if has_path_connecting(&acyclic, edge.target(), edge.source(), Some(&mut space)) {
            needed.push(*edge.weight());
        } else {
            acyclic.add_edge(edge.source(), edge.target(), ());
        }
    }
    needed.sort_unstable();
    needed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loop_is_the_shortest_and_the_cheapest_edge_breaks_it() {
        let edges = [(1, 2), (2, 3), (3, 4), (4, 1), (4, 2), (4, 5), (6, 7)];
        let found = components(&edges, &[9, 9, 1, 9, 9, 9, 9]);
        assert_eq!(
            found,
            [Component {
                members: vec![1, 2, 3, 4],
                shortest_loop: vec![1, 2, 4],
                breaks: vec![2]
            }]
        );
    }

    #[test]
    fn the_breaks_leave_no_loop_and_each_is_needed() {
        for seed in 1..200_usize {
            let edges: BTreeSet<_> = (0..25)
                .map(|n| ((n * seed + n * n) % 11, (n * n * seed + 7 * n + seed) % 11))
                .collect();
            let edges: Vec<_> = edges.into_iter().collect();
            let found = components(&edges, &vec![1; edges.len()]);
            let breaks: Vec<_> = found.iter().flat_map(|it| it.breaks.clone()).collect();
            let without = |spared: Option<usize>| {
                let kept = edges
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !breaks.contains(at) || Some(*at) == spared);
                cyclic(&kept.map(|(_, &edge)| edge).collect::<Vec<_>>())
            };
            assert!(without(None).is_empty(), "{seed}");
            assert!(breaks.iter().all(|&edge| !without(Some(edge)).is_empty()), "{seed}");
        }
    }

    #[test]
    fn a_long_ring_needs_no_deep_stack() {
        let edges: Vec<_> = (0..100_000).map(|node| (node, (node + 1) % 100_000)).collect();
        assert_eq!(cyclic(&edges)[0].len(), 100_000);
    }
}
