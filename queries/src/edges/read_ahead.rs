//! Spares a long walk one query for each of its steps.
//!
//! A query takes milliseconds however few its rows, so a chain of thousands of calls would take many
//! seconds. Once a walk has spent as much time on small queries as reading the bare ends of all edges
//! would take, it reads those. From then on, each query also asks about the nodes that lie ahead.

use std::collections::VecDeque;
use std::hash::Hash;

use kg_reply::Error;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Context;
use crate::shipped::ShippedQuery;

/// Which way a walk follows the edges.
#[derive(Clone, Copy)]
pub(crate) enum Heading {
    Forwards,
    Backwards,
}

/// Says which nodes a walk will probably ask about next. A wrong guess costs only time.
pub(crate) struct Forecast<N> {
    /// Gives the two ends of every edge that the walk may follow.
    all_edges: ShippedQuery,
    heading: Heading,
    small_queries: u64,
    /// By the node that the walk comes from. `None` while the walk is short.
    next: Option<FxHashMap<N, Vec<N>>>,
    asked: FxHashSet<N>,
}

/// The rows of one step of a walk, of which some are read before the walk needs them.
pub(crate) struct ReadAhead<N, R> {
    forecast: Forecast<N>,
    /// The node that a row was asked for.
    node_of: fn(&R) -> N,
    waiting: FxHashMap<N, Vec<R>>,
}

/// A query about more nodes than this spends its time on them, and not on starting.
const MAX_NODES_OF_SMALL_QUERY: usize = 64;
const MIN_SMALL_QUERIES: u64 = 32;
/// The ends of this many edges take as long to read as a small query does.
const EDGES_PER_SMALL_QUERY: u64 = 2_000;
const NODES_AHEAD: usize = 512;

impl<N: Clone + Eq + Hash + DeserializeOwned> Forecast<N> {
    pub fn new(all_edges: ShippedQuery, heading: Heading) -> Self {
        Self { all_edges, heading, small_queries: 0, next: None, asked: FxHashSet::default() }
    }

    /// The nodes to add to a query about `wanted`, nearest first. It names no node twice.
    pub fn beyond(&mut self, context: &Context, wanted: &[N]) -> Result<Vec<N>, Error> {
        if !(1..=MAX_NODES_OF_SMALL_QUERY).contains(&wanted.len()) {
            return Ok(Vec::new());
        }
        self.small_queries += 1;
        if self.next.is_none() && self.is_long(context)? {
            self.next = Some(self.read_edges(context)?);
        }
        self.asked.extend(wanted.iter().cloned());
        let Some(next) = &self.next else { return Ok(Vec::new()) };
        let (mut queue, mut ahead) = (VecDeque::from_iter(wanted), Vec::new());
        while let Some(node) = queue.pop_front() {
            for far in next.get(node).into_iter().flatten() {
                if ahead.len() == NODES_AHEAD {
                    return Ok(ahead);
                }
                if self.asked.insert(far.clone()) {
                    ahead.push(far.clone());
                    queue.push_back(far);
                }
            }
        }
        Ok(ahead)
    }

    fn is_long(&self, context: &Context) -> Result<bool, Error> {
        if self.small_queries <= MIN_SMALL_QUERIES {
            return Ok(false);
        }
        let edges: u64 = context.snapshot()?.counts().edges.values().sum();
        Ok(self.small_queries * EDGES_PER_SMALL_QUERY > edges)
    }

    fn read_edges(&self, context: &Context) -> Result<FxHashMap<N, Vec<N>>, Error> {
        let mut next = FxHashMap::<N, Vec<N>>::default();
        for (from, to) in context.tuples::<(N, N)>(self.all_edges, json!({}))? {
            let (near, far) = match self.heading {
                Heading::Forwards => (from, to),
                Heading::Backwards => (to, from),
            };
            next.entry(near).or_default().push(far);
        }
        context.note_work("used the ends of all edges to read ahead, as the walk is long");
        Ok(next)
    }
}

impl<N: Clone + Eq + Hash + DeserializeOwned, R> ReadAhead<N, R> {
    pub fn new(all_edges: ShippedQuery, heading: Heading, node_of: fn(&R) -> N) -> Self {
        Self { forecast: Forecast::new(all_edges, heading), node_of, waiting: FxHashMap::default() }
    }

    /// The rows of `nodes`. `read` gives those of any nodes, and is not called if none are missing.
    pub fn rows(
        &mut self,
        context: &Context,
        nodes: &[N],
        read: impl FnOnce(&[N]) -> Result<Vec<R>, Error>,
    ) -> Result<Vec<R>, Error> {
        let (mut rows, mut missing) = (Vec::new(), Vec::new());
        for node in nodes {
            match self.waiting.remove(node) {
                Some(own) => rows.extend(own),
                None => missing.push(node.clone()),
            }
        }
        if missing.is_empty() {
            return Ok(rows);
        }
        let ahead = self.forecast.beyond(context, &missing)?;
        if ahead.is_empty() && rows.is_empty() {
            return read(&missing);
        }
        missing.extend(ahead.iter().cloned());
        let mut early = FxHashMap::from_iter(ahead.into_iter().map(|node| (node, Vec::new())));
        for row in read(&missing)? {
            early.get_mut(&(self.node_of)(&row)).unwrap_or(&mut rows).push(row);
        }
        self.waiting.extend(early);
        Ok(rows)
    }
}
