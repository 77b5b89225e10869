//! Everything that could run a changed symbol, at any depth, on the best ground that there is.
//!
//! A missed test costs more than a needless one, so this also follows what the list of dependents
//! does not: weak edges, names, calls that the language makes, fixtures and imports.

use kg_languages::HasSpec;
use kg_model::{EdgeKind, Family, Flag, Name, ReferenceKind, SymbolKind, module_key};
use kg_reply::Error;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::conventions;
use super::test_code::TestCode;
use crate::edges::traverse::{Edge, Reached, Walk};
use crate::questions::impact::subgraph::{IncomingEdge, NodeIx, Subgraph};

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
    /// Both, for reading ahead.
    Either,
}

/// Each symbol that was reached, nearest first.
pub(super) type Distances = Vec<(NodeIx, Distance)>;

pub(super) struct TestSearch<'s, 'a> {
    pub graph: &'s mut Subgraph<'a>,
    pub test_code: &'s mut TestCode,
    pub floor: f64,
    /// It follows no lead on a weaker ground.
    pub weakest: Ground,
}

/// A reason why `user` may run `used`.
#[derive(Clone, Copy)]
struct Lead {
    used: NodeIx,
    user: NodeIx,
    ground: Ground,
}

/// The state of one run of the search.
struct Progress {
    dispatch: Dispatch,
    /// From the present frontier.
    leads: Vec<Lead>,
    /// The same, to symbols that may not have been read yet, by their keys.
    leads_by_key: Vec<(NodeIx, i64, Ground)>,
    names_followed: FxHashSet<(Family, Name)>,
}

/// Stands for the change itself, where it is no symbol of the graph.
const CHANGE: NodeIx = NodeIx::MAX;

impl TestSearch<'_, '_> {
    /// `near` are one step from the change, each on its ground.
    pub fn run(
        &mut self,
        changed: &[NodeIx],
        near: &[(NodeIx, Ground)],
        dispatch: Dispatch,
    ) -> Result<Distances, Error> {
        let mut progress = Progress::new(dispatch);
        near.iter().for_each(|&(user, ground)| progress.add(CHANGE, user, ground));
        let starts = changed.iter().copied().chain([CHANGE]);
        let reached = Walk::UNBOUNDED.run(starts, |frontier, reached: &Reached<Lead>| {
            let is_changed = reached.hops.is_empty();
            let frontier = if is_changed { changed } else { frontier };
            self.read_ahead(frontier)?;
            self.read_around(frontier, dispatch)?;
            self.leads_from(frontier, is_changed, &mut progress)
        })?;
        let own = changed.iter().map(|&it| (it, Distance { ground: Ground::Changed, depth: 0 }));
        let others = reached.hops.iter().map(|hop| {
            (
                hop.edge.user,
                Distance { ground: Ground::ALL[usize::from(hop.tier)], depth: hop.depth },
            )
        });
        Ok(own.chain(others).collect())
    }

    fn leads_from(
        &mut self,
        frontier: &[NodeIx],
        is_changed: bool,
        progress: &mut Progress,
    ) -> Result<Vec<Lead>, Error> {
        for &node in frontier {
            self.follow_edges(node, is_changed, progress);
            self.follow_name(node, is_changed, progress);
            self.follow_holder(node, progress);
            self.follow_conventions(node, progress)?;
        }
        let graph = &mut *self.graph;
        graph.read(&Vec::from_iter(progress.leads_by_key.iter().map(|it| it.1)))?;
        let found = progress
            .leads_by_key
            .drain(..)
            .filter_map(|(used, key, ground)| Some(Lead { used, user: graph.find(key)?, ground }));
        progress.leads.extend(found);
        progress.leads.retain(|lead| lead.ground <= self.weakest);
        Ok(std::mem::take(&mut progress.leads))
    }

    /// Reads all that the search can get to from `frontier`. Done here by depth alone, that takes far
    /// fewer queries than it would in the search's own order, and each costs milliseconds.
    fn read_ahead(&mut self, frontier: &[NodeIx]) -> Result<(), Error> {
        let unread =
            Vec::from_iter(frontier.iter().copied().filter(|&it| !self.graph.has_users(it)));
        let mut progress = Progress::new(Dispatch::Either);
        let read = |frontier: &[NodeIx], _: &Reached<Lead>| {
            self.graph.read_users(frontier.iter().copied())?;
            let leads = self.leads_from(frontier, false, &mut progress)?.into_iter();
            let leads = leads.filter(|lead| !self.graph.has_users(lead.user));
            Ok(leads.map(|lead| Lead { ground: Ground::Edges, ..lead }).collect())
        };
        Walk::UNBOUNDED.run(unread, read).map(drop)
    }

    /// Reads the neighbours of `frontier` whose own edges decide which leads there are.
    fn read_around(&mut self, frontier: &[NodeIx], dispatch: Dispatch) -> Result<(), Error> {
        let (graph, mut around) = (&*self.graph, Vec::new());
        for &node in frontier {
            let uses = graph.uses(node);
            around.extend(uses.iter().filter(|it| may_run_on_load(graph, it)).map(|it| it.user));
            let is_dispatched = || uses.iter().any(|edge| edge.kind == EdgeKind::Dispatches);
            let needs_maker = dispatch == Dispatch::ByMakers && is_dispatched();
            around.extend(graph.holder(node).filter(|_| needs_maker));
        }
        self.read_ahead(&around)
    }

    fn follow_edges(&self, node: NodeIx, is_changed: bool, progress: &mut Progress) {
        let graph = &*self.graph;
        let follows_types = is_changed || graph.family(node).spec().tests.types_make_values;
        for edge @ &IncomingEdge { user, kind, evidence, .. } in graph.uses(node) {
            if kind == EdgeKind::Dispatches
                && let Some(owner) = graph.holder(node)
            {
                match progress.dispatch {
                    Dispatch::Either => progress.add(node, owner, Ground::Implicit),
                    Dispatch::ByMakers if conventions::is_made_in_sight(graph, owner) => {
                        progress.add(node, owner, Ground::Implicit);
                        continue;
                    }
                    Dispatch::ByMakers | Dispatch::ByCallers => {}
                }
            }
            let ground = match kind {
                EdgeKind::Loads => Ground::Import,
                EdgeKind::Overrides if !is_changed => continue,
                EdgeKind::References(ReferenceKind::Type) if !follows_types => continue,
                EdgeKind::References(ReferenceKind::Import | ReferenceKind::Reexport) => continue,
                _ if edge.is_link() => continue,
                _ if evidence.confidence < self.floor => Ground::WeakEdge,
                _ if graph[node].flags.has(Flag::Fixture) => Ground::Fixture,
                _ => Ground::Edges,
            };
            progress.add(node, user, ground);
            let is_local = || graph.holder(user).is_some_and(|it| graph[it].kind.is_function());
            if may_run_on_load(graph, edge)
                && (progress.dispatch == Dispatch::Either || !is_local())
            {
                progress.leads_by_key.push((node, module_key(&graph[user].path), Ground::Import));
            }
        }
    }

    fn follow_name(&self, node: NodeIx, is_changed: bool, progress: &mut Progress) {
        let graph = &*self.graph;
        let is_callable = graph[node].kind != SymbolKind::Field || is_changed;
        // A test's own helper is in scope wherever it is called.
        let is_shared = !graph.file_of(node).holds_tests || !graph[node].is_test;
        if let Some((family, name)) = graph.called_as(node).filter(|_| is_callable && is_shared)
            && progress.names_followed.insert((family, name.into()))
        {
            graph.unresolved_calls(node).for_each(|it| progress.add(node, it.caller, Ground::Name));
        }
    }

    /// From a symbol that needs no caller to what puts it to work.
    fn follow_holder(&self, node: NodeIx, progress: &mut Progress) {
        let graph = &*self.graph;
        match graph.holder(node).map(|holder| (holder, graph[holder].kind)) {
            Some((holder, kind)) if kind.is_function() => progress.add(node, holder, Ground::Edges),
            _ if !conventions::runs_uncalled(graph, node) => {}
            Some((holder, kind)) if kind.is_type() || kind.is_data() => {
                progress.add(node, holder, Ground::Implicit)
            }
            _ => progress.leads_by_key.push((node, module_key(&graph[node].path), Ground::Import)),
        }
    }

    fn follow_conventions(&mut self, node: NodeIx, progress: &mut Progress) -> Result<(), Error> {
        let tests = conventions::fixture_users(self.graph, self.test_code, node)?;
        let modules = conventions::loaded_together(self.graph, node);
        progress.leads_by_key.extend(tests.into_iter().map(|key| (node, key, Ground::Fixture)));
        progress.leads_by_key.extend(modules.into_iter().map(|key| (node, key, Ground::Import)));
        Ok(())
    }
}

/// As `LIMIT = parse("1 MB")` and `@route("/")` do, unless they stand inside a function.
fn may_run_on_load(graph: &Subgraph, edge: &IncomingEdge) -> bool {
    let kind = graph[edge.user].kind;
    let is_declaration = match edge.kind {
        EdgeKind::Calls => kind.is_data() || kind == SymbolKind::Class,
        EdgeKind::References(usage) => usage == ReferenceKind::Decorate,
        _ => false,
    };
    is_declaration && graph.family(edge.user).spec().tests.declarations_run
}

impl Progress {
    fn new(dispatch: Dispatch) -> Self {
        let (leads, leads_by_key, names_followed) = Default::default();
        Self { dispatch, leads, leads_by_key, names_followed }
    }

    fn add(&mut self, used: NodeIx, user: NodeIx, ground: Ground) {
        self.leads.push(Lead { used, user, ground });
    }
}

impl Edge for Lead {
    type Node = NodeIx;

    fn ends(&self) -> (NodeIx, NodeIx) {
        (self.used, self.user)
    }

    /// Only distances matter here, and not the way.
    fn rank(&self) -> impl Ord {}

    fn tier(&self) -> u8 {
        self.ground as u8
    }
}

impl Ground {
    /// In the order of their declaration.
    const ALL: [Self; 7] = [
        Self::Changed,
        Self::Edges,
        Self::Fixture,
        Self::WeakEdge,
        Self::Name,
        Self::Implicit,
        Self::Import,
    ];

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
