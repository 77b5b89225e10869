//! Everything that could run a changed symbol, at any depth, on the best ground that there is.
//!
//! A missed test costs more than a needless one, so this also follows what the list of dependents
//! does not: weak edges, names, calls that the language makes, fixtures and imports.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use kg_model::{EdgeKind, Family, ReferenceKind, SymbolKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::conventions::{self, Fixture};
use crate::Context;
use crate::dependencies::{Dependencies, NodeIx, Use};

/// Why a symbol may run the change. A chain has the ground of its weakest step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ground {
    Changed,
    Edges,
    Fixture,
    WeakEdge,
    /// An unresolved call has the name.
    Name,
    /// The language or a library calls it, on a value of its type.
    Implicit,
    /// It may run while its file loads, or be handed on from there.
    Import,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    pub ground: Ground,
    pub depth: usize,
}

/// How a search gets from an implementation to the code that runs it through its interface.
/// Such code needs both, so each way alone finds too much.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dispatch {
    ByCallers,
    /// By the code that makes a value of its type.
    ByMakers,
}

pub(super) struct Search<'a> {
    context: &'a Context,
    map: &'a Dependencies,
    floor: f64,
    dispatch: Dispatch,
    distances: Vec<Option<Distance>>,
    queue: BinaryHeap<Reverse<(Distance, NodeIx)>>,
    names_followed: HashSet<(Family, &'a str)>,
}

impl<'a> Search<'a> {
    pub fn new(
        context: &'a Context,
        map: &'a Dependencies,
        floor: f64,
        dispatch: Dispatch,
    ) -> Self {
        let (distances, queue) = (vec![None; map.nodes.len()], BinaryHeap::new());
        Self { context, map, floor, dispatch, distances, queue, names_followed: HashSet::new() }
    }

    pub fn offer(&mut self, node: NodeIx, distance: Distance) {
        if self.distances[node].is_none_or(|known| distance < known) {
            self.distances[node] = Some(distance);
            self.queue.push(Reverse((distance, node)));
        }
    }

    /// The distance of each symbol that was reached.
    pub fn finish(mut self) -> Vec<Option<Distance>> {
        while let Some(Reverse((distance, node))) = self.queue.pop() {
            if self.distances[node] == Some(distance) {
                self.follow_edges(node, distance);
                self.follow_name(node, distance);
                self.follow_holder(node, distance);
                self.follow_conventions(node, distance);
            }
        }
        self.distances
    }

    fn step(&mut self, from: Distance, to: NodeIx, ground: Ground) {
        self.offer(to, Distance { ground: ground.max(from.ground), depth: from.depth + 1 });
    }

    fn follow_edges(&mut self, node: NodeIx, here: Distance) {
        let map = self.map;
        let is_changed = here.ground == Ground::Changed;
        // Elsewhere a type's name alone makes no value of it.
        let follows_types = is_changed || map.file_of(node).family == Family::Go;
        for &Use { user, kind, evidence } in &map.nodes[node].uses {
            if kind == EdgeKind::Dispatches
                && self.dispatch == Dispatch::ByMakers
                && let Some(owner) = map.nodes[node].holder
                && conventions::is_made_in_sight(map, owner)
            {
                self.step(here, owner, Ground::Implicit);
                continue;
            }
            let ground = match kind {
                EdgeKind::Loads => Ground::Import,
                EdgeKind::Overrides if !is_changed => continue,
                EdgeKind::References(ReferenceKind::Type) if !follows_types => continue,
                EdgeKind::References(ReferenceKind::Import | ReferenceKind::Reexport) => continue,
                _ if evidence.confidence < self.floor => Ground::WeakEdge,
                _ => Ground::Edges,
            };
            self.step(here, user, ground);
            if self.runs_on_load(user, kind) {
                self.step(here, map.file_of(user).nodes.start, Ground::Import);
            }
        }
    }

    fn runs_on_load(&self, user: NodeIx, edge: EdgeKind) -> bool {
        let (node, family) = (&self.map.nodes[user], self.map.file_of(user).family);
        let is_local = node.holder.is_some_and(|it| self.map.nodes[it].kind.is_function());
        let runs = match edge {
            EdgeKind::Calls => node.kind.is_data() || node.kind == SymbolKind::Class,
            EdgeKind::References(usage) => usage == ReferenceKind::Decorate,
            _ => false,
        };
        runs && !is_local
            && !matches!(
                family,
                Family::Rust | Family::Java | Family::C | Family::CSharp | Family::Swift
            )
    }

    fn follow_name(&mut self, node: NodeIx, here: Distance) {
        let map = self.map;
        let is_callable =
            map.nodes[node].kind != SymbolKind::Field || here.ground == Ground::Changed;
        // A test's own helper is in scope wherever it is called.
        let is_shared =
            !conventions::holds_tests(map, map.file_of(node)) || !map.nodes[node].is_test;
        let Some(name) = map.called_as(node).filter(|_| is_callable && is_shared) else { return };
        if self.names_followed.insert(name) {
            map.loose_calls(name).for_each(|call| self.step(here, call.caller, Ground::Name));
        }
    }

    /// From a symbol that needs no caller to what puts it to work.
    fn follow_holder(&mut self, node: NodeIx, here: Distance) {
        let map = self.map;
        match map.nodes[node].holder.map(|holder| (holder, map.nodes[holder].kind)) {
            Some((holder, kind)) if kind.is_function() => self.step(here, holder, Ground::Edges),
            _ if !conventions::runs_uncalled(map, node) => {}
            Some((holder, kind)) if kind.is_type() => self.step(here, holder, Ground::Implicit),
            Some((holder, kind)) if kind.is_data() => self.step(here, holder, Ground::Implicit),
            _ => self.step(here, map.file_of(node).nodes.start, Ground::Import),
        }
    }

    fn follow_conventions(&mut self, node: NodeIx, here: Distance) {
        let map = self.map;
        if let Some(fixture) = Fixture::at(self.context, map, node) {
            fixture.users(map).into_iter().for_each(|user| self.step(here, user, Ground::Fixture));
        }
        for module in conventions::loaded_together(map, node) {
            self.step(here, module, Ground::Import);
        }
    }
}

impl Ground {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Edges => "by edges",
            Self::Fixture => "by a fixture",
            Self::WeakEdge => "possible, by a weak edge",
            Self::Name => "possible, by a name",
            Self::Implicit => "possible, by an implicit call",
            Self::Import => "possible, by an import",
        }
    }
}
