//! The one traversal. Cypher gives the edges that leave a set of nodes, and this repeats that from the
//! nodes that they reach, nearest first.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use kg_reply::Error;
use rustc_hash::{FxHashMap, FxHashSet};

use super::confidence::Provenance;

/// An edge as a walk sees it, which may be against its direction in the graph.
pub(crate) trait Edge {
    type Node: Clone + Eq + Hash;

    /// The node that the walk comes from, and the one that it reaches.
    fn ends(&self) -> (Self::Node, Self::Node);

    /// Of the edges that reach a node equally soon, the lowest is the way to it.
    fn rank(&self) -> impl Ord;

    /// The walk lowers its confidence to that of the weakest edge on the way to it.
    fn provenance(&mut self) -> Option<&mut Provenance> {
        None
    }

    /// A way is in the highest tier of its edges, and a lower tier beats a shorter way.
    fn tier(&self) -> u8 {
        0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Walk {
    /// An edge with a lower confidence is kept, but not followed.
    pub floor: f64,
    pub max_depth: usize,
    /// Whether to keep the edges to nodes that were reached before.
    pub keeps_repeats: bool,
}

pub(crate) struct Reached<E: Edge> {
    /// In the order in which they were taken: by tier, depth and rank.
    pub hops: Vec<Hop<E>>,
    /// Whether the depth ran out before the edges did.
    pub is_cut_short: bool,
    /// For each node, the position of the hop that reached it. A start has none.
    arrivals: FxHashMap<E::Node, Option<usize>>,
}

pub(crate) struct Hop<E> {
    pub edge: E,
    pub depth: usize,
    pub tier: u8,
    pub kind: HopKind,
    /// The position of the hop before it, unless it leaves a start.
    pub previous: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HopKind {
    /// The way to its node.
    First,
    Repeat,
    /// Under the floor.
    Weak,
}

impl Walk {
    pub const UNBOUNDED: Self = Self { floor: 0.0, max_depth: usize::MAX, keeps_repeats: false };

    /// For a request in which a `depth` of 0 means no bound.
    pub fn to_depth(depth: usize, floor: f64) -> Self {
        Self { floor, max_depth: if depth == 0 { usize::MAX } else { depth }, ..Self::UNBOUNDED }
    }

    pub fn with_repeats(self) -> Self {
        Self { keeps_repeats: true, ..self }
    }

    /// `leaving` gives the edges that leave the nodes which were reached last.
    pub fn run<E: Edge>(
        self,
        starts: impl IntoIterator<Item = E::Node>,
        mut leaving: impl FnMut(&[E::Node], &Reached<E>) -> Result<Vec<E>, Error>,
    ) -> Result<Reached<E>, Error> {
        let mut reached =
            Reached::<E> { hops: Vec::new(), is_cut_short: false, arrivals: FxHashMap::default() };
        let is_new = |start: &E::Node| reached.arrivals.insert(start.clone(), None).is_none();
        let mut frontier = Vec::from_iter(starts.into_iter().filter(is_new));
        let (mut tier, mut depth) = (0, 0);
        let mut waiting = BTreeMap::<(u8, usize), Vec<Hop<E>>>::new();
        loop {
            if depth >= self.max_depth {
                reached.is_cut_short |= !frontier.is_empty();
            } else if !frontier.is_empty() {
                for edge in leaving(&frontier, &reached)? {
                    if let Some(hop) = self.hop(edge, tier, depth + 1, &mut reached) {
                        waiting.entry((hop.tier, hop.depth)).or_default().push(hop);
                    }
                }
            }
            let Some((nearest, mut hops)) = waiting.pop_first() else { return Ok(reached) };
            (tier, depth) = nearest;
            hops.sort_by(|a, b| a.edge.rank().cmp(&b.edge.rank()));
            frontier = hops.into_iter().filter_map(|hop| self.take(hop, &mut reached)).collect();
        }
    }

    fn hop<E: Edge>(
        self,
        mut edge: E,
        tier: u8,
        depth: usize,
        reached: &mut Reached<E>,
    ) -> Option<Hop<E>> {
        let (near, far) = edge.ends();
        if !self.keeps_repeats && reached.has(&far) {
            return None;
        }
        let previous = reached.arrivals.get(&near).copied().flatten();
        let mut kind = HopKind::Repeat;
        if let Some(provenance) = edge.provenance() {
            if let Some(way) = previous.and_then(|at| reached.hops[at].edge.provenance()) {
                provenance.weaken(way);
            }
            if provenance.confidence < self.floor {
                kind = HopKind::Weak;
            }
        }
        Some(Hop { tier: tier.max(edge.tier()), edge, depth, kind, previous })
    }

    /// Returns the hop's node, if it is the first to get there.
    fn take<E: Edge>(self, mut hop: Hop<E>, reached: &mut Reached<E>) -> Option<E::Node> {
        let (far, mut first) = (hop.edge.ends().1, None);
        match reached.arrivals.entry(far.clone()) {
            Entry::Vacant(arrival) if hop.kind != HopKind::Weak => {
                arrival.insert(Some(reached.hops.len()));
                (hop.kind, first) = (HopKind::First, Some(far));
            }
            Entry::Occupied(_) if !self.keeps_repeats => return None,
            _ => {}
        }
        reached.hops.push(hop);
        first
    }
}

impl<E: Edge> Reached<E> {
    pub fn has(&self, node: &E::Node) -> bool {
        self.arrivals.contains_key(node)
    }

    /// The hop that reached `node`. `None` for a start too.
    pub fn arrival(&self, node: &E::Node) -> Option<&Hop<E>> {
        Some(&self.hops[(*self.arrivals.get(node)?)?])
    }

    /// The position of the first hop whose edge `is_goal`, among those from `checked` on. Moves
    /// `checked` past the others, so that a walk can ask at every step without looking at any twice.
    pub fn first_where(&self, checked: &mut usize, is_goal: impl Fn(&E) -> bool) -> Option<usize> {
        *checked += self.hops[*checked..].iter().take_while(|hop| !is_goal(&hop.edge)).count();
        (*checked < self.hops.len()).then_some(*checked)
    }

    /// The hops from the one at `last` back to a start.
    pub fn way_back(&self, last: usize) -> impl Iterator<Item = &Hop<E>> {
        std::iter::successors(Some(&self.hops[last]), |hop| Some(&self.hops[hop.previous?]))
    }

    /// One hop for each node: the ways to those that were reached, and then the first weak edge to each other.
    pub fn into_nearest(self) -> impl Iterator<Item = Hop<E>> {
        let Self { mut hops, arrivals, .. } = self;
        let mut listed = FxHashSet::default();
        hops.retain(|hop| {
            let far = hop.edge.ends().1;
            hop.kind == HopKind::First || !arrivals.contains_key(&far) && listed.insert(far)
        });
        hops.sort_by_key(|hop| hop.kind == HopKind::Weak);
        hops.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From, to and tier.
    impl Edge for (u32, u32, u8) {
        type Node = u32;

        fn ends(&self) -> (u32, u32) {
            (self.0, self.1)
        }

        fn rank(&self) -> impl Ord {
            self.0
        }

        fn tier(&self) -> u8 {
            self.2
        }
    }

    #[test]
    fn a_lower_tier_beats_a_shorter_way_and_a_loop_ends() {
        let edges = [(0, 3, 1), (0, 1, 0), (1, 2, 0), (2, 3, 0), (3, 0, 0), (3, 4, 2), (4, 5, 0)];
        let leaving = |near: &[u32], _: &Reached<_>| {
            Ok(edges.into_iter().filter(|edge| near.contains(&edge.0)).collect())
        };
        let all = Walk::UNBOUNDED.run([0], leaving).expect("it cannot fail");
        let way = all.way_back(all.hops.len() - 1).map(|hop| (hop.edge.1, hop.depth, hop.tier));
        assert_eq!(Vec::from_iter(way), [(5, 5, 2), (4, 4, 2), (3, 3, 0), (2, 2, 0), (1, 1, 0)]);
        let near = Walk::to_depth(1, 0.0).run([1], leaving).expect("it cannot fail");
        assert_eq!((near.hops.len(), near.is_cut_short, all.is_cut_short), (1, true, false));
    }
}
