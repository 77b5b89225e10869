//! The dependents of a change, each with the chain of edges that leads back to it.

use std::sync::Arc;

use kg_model::{EdgeKind, MODULE_NAME, RepoPath, SymbolKind, node_key};
use kg_reply::Error;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::origin::Origin;
use super::subgraph::{IncomingEdge, NodeIx, Subgraph};
use crate::edges::confidence::Provenance;
use crate::edges::site::Site;
use crate::edges::traverse::{Edge, HopKind, Reached, Walk};
use crate::shipped;

/// The engine searches from each start apart, so the path query is used only while the number of starts
/// times the depth stays under this. A larger change is followed one depth at a time.
const MAX_STARTS_TIMES_DEPTH: usize = 800;
/// Each step of the path query takes time for every symbol of the graph, so the walk does the deeper ones.
const MAX_QUERY_DEPTH: usize = 100;
/// A longer chain loses its middle. Otherwise the answer for a long one would grow with its square.
const MAX_HOPS_IN_CHAIN: usize = 100;

/// A symbol that a change reaches, and the edge by which it does.
#[derive(Debug)]
pub(super) struct Dependent {
    pub site: Site,
    pub node: NodeIx,
    pub kind: SymbolKind,
    pub is_test: bool,
    pub depth: usize,
    pub edge: EdgeKind,
    pub provenance: Provenance,
    /// The position in [`Chains`] of what it depends on.
    pub via: usize,
    /// Its whole text, where that was asked for.
    pub body: Option<String>,
}

/// A symbol that the walk went through or started from.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Hop {
    pub id: Arc<str>,
    pub name: Arc<str>,
    file: RepoPath,
    /// Where it uses the next. For a changed symbol, where it is declared.
    line: u32,
    #[serde(skip)]
    via: Option<usize>,
    /// The position of the hop that its chain ends with, unless it is that one.
    #[serde(skip)]
    start: Option<usize>,
}

/// The chains of all dependents, which share their ends.
#[derive(Debug, Default)]
pub(super) struct Chains(Vec<Hop>);

#[derive(Debug, Default)]
pub(super) struct Reach {
    /// By depth, and then with the project's own source first.
    pub sure: Vec<Dependent>,
    /// One weak edge away from what is sure. They are not followed further.
    pub possible: Vec<Dependent>,
    /// Those that the depth after the last would have added.
    pub beyond: FxHashSet<NodeIx>,
    pub chains: Chains,
}

/// A symbol by its key, and whether the change is in its own code rather than only passing through it, as
/// it does through an import or the method of an interface.
type Visit = (i64, bool);

/// An edge, followed from what is used to its user.
struct Dependency {
    used: Visit,
    user: Visit,
    edge: IncomingEdge,
    provenance: Provenance,
}

pub(super) fn walk(
    graph: &mut Subgraph,
    origin: &Origin,
    floor: f64,
    max_depth: usize,
) -> Result<Reach, Error> {
    let changed = Vec::from_iter(origin.changed.iter().map(|&it| graph[it].key));
    let dependents = dependents(graph, &changed, floor, max_depth)?;
    graph.read_users(origin.changed.iter().copied().chain(dependents))?;
    follow(graph, origin, floor, max_depth)
}

/// The same as [`walk`], without its path query, which only saves time if much is still unread.
pub(super) fn follow(
    graph: &mut Subgraph,
    origin: &Origin,
    floor: f64,
    max_depth: usize,
) -> Result<Reach, Error> {
    let changed = Vec::from_iter(origin.changed.iter().map(|&it| graph[it].key));
    let gone =
        FxHashMap::from_iter(origin.absent.iter().map(|it| (absent_key(&it.id), &it.uses[..])));
    let starts = changed.iter().chain(gone.keys()).map(|&key| (key, true));
    let one_deeper = Walk { floor, max_depth: max_depth.saturating_add(1), ..Walk::UNBOUNDED };
    let reached = one_deeper.run(starts, |frontier, reached: &Reached<Dependency>| {
        graph.read_users(Vec::from_iter(frontier.iter().filter_map(|it| graph.find(it.0))))?;
        let mut edges = Vec::new();
        for &used in frontier {
            let uses = graph.find(used.0).map_or_else(|| gone[&used.0], |node| graph.uses(node));
            let arrival = reached.arrival(&used);
            // What links to a changed handler is listed, but its own behaviour stays the same.
            if arrival.is_some_and(|hop| hop.edge.edge.is_link()) {
                continue;
            }
            let is_start = arrival.is_none();
            for &edge in uses.iter().filter(|edge| is_start || passes_on(edge, used)) {
                let (key, provenance) = (graph[edge.user].key, edge.evidence.into());
                let is_own =
                    edge.kind != EdgeKind::Dispatches && !edge.is_import() && !edge.is_link();
                if !reached.has(&(key, true)) {
                    edges.push(Dependency { used, user: (key, is_own), edge, provenance });
                }
            }
        }
        Ok(edges)
    })?;
    graph.context.note_work(
        "chose each dependent's chain from the edges, and added those behind an override, a call of \
         `super`, a module or a weak edge",
    );
    Ok(Reach::of(graph, origin, &reached, max_depth))
}

/// The dependents along the edges that always pass a change on. None for a change that is too large.
fn dependents(
    graph: &mut Subgraph,
    changed: &[i64],
    floor: f64,
    max_depth: usize,
) -> Result<Vec<NodeIx>, Error> {
    let depth = max_depth.min(MAX_QUERY_DEPTH);
    if depth == 0 || changed.len() * depth > MAX_STARTS_TIMES_DEPTH {
        graph
            .context
            .note_work("followed users.cypher one depth at a time, as the change is large");
        return Ok(Vec::new());
    }
    let parameters = json!({"keys": changed, "depth": depth, "min_confidence": floor});
    let dependents = graph.context.rows(shipped::IMPACT, parameters)?.into_iter();
    Ok(dependents.map(|node| graph.insert(node)).collect())
}

/// An edge without `propagates` counts only by how the symbol at its end was reached.
fn passes_on(edge: &IncomingEdge, (_, is_own): Visit) -> bool {
    // If the base method's own code changes, so does every override that calls `super`.
    let is_use = matches!(edge.kind, EdgeKind::Calls | EdgeKind::References(_)) && !edge.is_link();
    edge.propagates || is_own && is_use
}

/// Differs from the key of any symbol that the graph has now.
fn absent_key(id: &str) -> i64 {
    node_key(&format!("{id} before"))
}

impl Edge for Dependency {
    type Node = Visit;

    fn ends(&self) -> (Visit, Visit) {
        (self.used, self.user)
    }

    fn rank(&self) -> impl Ord {
        let kind = match self.edge.kind {
            EdgeKind::Overrides => 0,
            EdgeKind::Extends => 1,
            EdgeKind::Implements => 2,
            EdgeKind::Calls => 3,
            EdgeKind::Dispatches => 4,
            EdgeKind::References(_) => 5,
            EdgeKind::Loads => 6,
        };
        let (surest, position) = (self.provenance.surest_first(), self.edge.evidence.position);
        (self.edge.is_import(), kind, surest, position, self.used, self.edge.kind)
    }

    fn provenance(&mut self) -> Option<&mut Provenance> {
        Some(&mut self.provenance)
    }
}

impl Reach {
    pub fn warning(&self) -> Option<String> {
        let mut deepest = self.sure.last().into_iter().chain(self.possible.last());
        deepest.any(|it| it.depth > MAX_HOPS_IN_CHAIN).then(|| {
            format!("a chain of more than {MAX_HOPS_IN_CHAIN} hops is given without its middle")
        })
    }

    fn of(
        graph: &Subgraph,
        origin: &Origin,
        reached: &Reached<Dependency>,
        max_depth: usize,
    ) -> Self {
        let mut reach = Self::default();
        // Each hop keeps its position in the chains, and the starts come after them.
        let mut starts = FxHashMap::default();
        let changed = origin.changed.iter().map(|&it| (graph[it].key, Hop::at(graph, it)));
        let gone = origin.absent.iter().map(|it| {
            let (id, name) = (it.id.as_str().into(), it.name.as_str().into());
            (
                absent_key(&it.id),
                Hop { id, name, file: it.file.clone(), line: it.line, via: None, start: None },
            )
        });
        let (keys, first_hops): (Vec<_>, Vec<_>) = changed.chain(gone).unzip();
        starts.extend(keys.into_iter().zip(reached.hops.len()..));
        for hop in &reached.hops {
            let Dependency { used, edge, .. } = hop.edge;
            let via = hop.previous.unwrap_or_else(|| starts[&used.0]);
            let start = hop.previous.map_or(Some(via), |at| reach.chains.0[at].start);
            let line = edge.evidence.position.line;
            reach.chains.0.push(Hop { line, via: Some(via), start, ..Hop::at(graph, edge.user) });
        }
        reach.chains.0.extend(first_hops);

        let mut listed = FxHashSet::from_iter(origin.changed.iter().copied());
        for wanted in [HopKind::First, HopKind::Weak] {
            for (hop, link) in reached.hops.iter().zip(&reach.chains.0) {
                let (Dependency { edge, provenance, .. }, depth) = (&hop.edge, hop.depth);
                if hop.kind != wanted || listed.contains(&edge.user) {
                    continue;
                }
                let list =
                    if wanted == HopKind::First { &mut reach.sure } else { &mut reach.possible };
                if depth <= max_depth {
                    listed.insert(edge.user);
                    list.push(Dependent {
                        site: graph.site(edge.user, edge.evidence.position),
                        node: edge.user,
                        kind: graph[edge.user].kind,
                        is_test: graph[edge.user].is_test,
                        depth,
                        edge: edge.kind,
                        provenance: provenance.clone(),
                        via: link.via.unwrap_or_default(),
                        body: None,
                    });
                }
            }
            if wanted == HopKind::First {
                let beyond = reached.hops.iter().filter(|hop| hop.kind == wanted);
                let beyond = beyond.map(|hop| hop.edge.edge.user).filter(|it| !listed.contains(it));
                reach.beyond = beyond.collect();
            }
        }
        for list in [&mut reach.sure, &mut reach.possible] {
            list.sort_by(|a, b| (a.depth, a.site.order()).cmp(&(b.depth, b.site.order())));
        }
        reach
    }
}

impl Hop {
    /// Its name, or for a module its file.
    pub fn label(&self) -> &str {
        if &*self.name == MODULE_NAME { self.file.as_str() } else { &self.name }
    }

    fn at(graph: &Subgraph, node: NodeIx) -> Self {
        let node = &graph[node];
        let (id, name) = (Arc::clone(&node.id), Arc::clone(&node.qualified_name));
        Self { id, name, file: node.path.clone(), line: node.line, via: None, start: None }
    }
}

impl Chains {
    /// What `dependent` uses directly.
    pub fn next(&self, dependent: &Dependent) -> &Hop {
        &self.0[dependent.via]
    }

    /// From what `dependent` uses to what changed. Its depth says how long that is without a cut.
    pub fn chain(&self, dependent: &Dependent) -> Vec<&Hop> {
        let hops = std::iter::successors(Some(self.next(dependent)), |hop| Some(&self.0[hop.via?]));
        let mut chain = Vec::from_iter(hops.take(MAX_HOPS_IN_CHAIN - 1));
        chain.extend(chain.last().and_then(|hop| hop.start).map(|at| &self.0[at]));
        chain
    }
}

impl AsRef<Provenance> for Dependent {
    fn as_ref(&self) -> &Provenance {
        &self.provenance
    }
}
