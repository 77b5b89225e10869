//! Everything that could run a changed symbol, at any depth, by the least doubtful chain that there is.
//!
//! A missed test costs more than a needless one, so this also follows what the list of dependents
//! does not: weak edges, names, calls that the language makes, and imports.

use kg_languages::HasSpec;
use kg_model::{EdgeKind, Family, Flag, Name, ReferenceKind, SymbolKind, module_key};
use kg_reply::Error;
use rustc_hash::FxHashSet;

use super::conventions;
use super::ground::{Distance, Ground};
use crate::edges::traverse::{Edge, Reached, Walk};
use crate::questions::impact::subgraph::{IncomingEdge, NodeIx, Subgraph};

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

/// Each symbol that was reached, the likeliest first.
pub(super) type Distances = Vec<(NodeIx, Distance)>;

pub(super) struct TestSearch<'s, 'a> {
    pub graph: &'s mut Subgraph<'a>,
    pub floor: f64,
    /// It follows no lead on a weaker ground.
    pub weakest: Ground,
}

/// Where a search starts.
#[derive(Clone, Copy)]
pub(super) struct Starts<'s> {
    pub changed: &'s [NodeIx],
    /// One step from the change, each on its ground.
    pub near: &'s [(NodeIx, Ground)],
}

/// A reason why `user` may run `used`.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub used: NodeIx,
    pub user: NodeIx,
    pub ground: Ground,
}

/// A lead, with the distance that `user` has by it.
struct Step(Lead, Distance);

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
pub(super) const CHANGE: NodeIx = NodeIx::MAX;

impl TestSearch<'_, '_> {
    pub fn run(&mut self, starts: Starts, dispatch: Dispatch) -> Result<Distances, Error> {
        self.run_where(starts, dispatch, |_, lead| Some(lead.ground))
    }

    /// Follows only the leads to which `judge` gives a ground.
    pub fn run_where(
        &mut self,
        Starts { changed, near }: Starts,
        dispatch: Dispatch,
        mut judge: impl FnMut(&Subgraph, Lead) -> Option<Ground>,
    ) -> Result<Distances, Error> {
        let mut progress = Progress::new(dispatch);
        near.iter().for_each(|&(user, ground)| progress.add(CHANGE, user, ground));
        let starts = changed.iter().copied().chain([CHANGE]);
        let reached = Walk::UNBOUNDED.run(starts, |frontier, reached: &Reached<Step>| {
            let is_changed = reached.hops.is_empty();
            let frontier = if is_changed { changed } else { frontier };
            self.read_ahead(frontier)?;
            self.read_around(frontier, dispatch)?;
            let leads = self.leads_from(frontier, is_changed, &mut progress)?;
            let steps = leads.into_iter().filter_map(|lead| {
                let so_far = reached.arrival(&lead.used).map_or(Distance::CHANGED, |it| it.edge.1);
                Some(Step(lead, so_far.then(judge(self.graph, lead)?)))
            });
            Ok(steps.collect())
        })?;
        let own = changed.iter().map(|&it| (it, Distance::CHANGED));
        Ok(own.chain(reached.hops.iter().map(|hop| (hop.edge.0.user, hop.edge.1))).collect())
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
            let modules = conventions::loaded_together(self.graph, node).into_iter();
            progress.leads_by_key.extend(modules.map(|key| (node, key, Ground::Import)));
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
        let read = |frontier: &[NodeIx], _: &Reached<Step>| {
            self.graph.read_users(frontier.iter().copied())?;
            let leads = self.leads_from(frontier, false, &mut progress)?.into_iter();
            let leads = leads.filter(|lead| !self.graph.has_users(lead.user));
            Ok(leads.map(|lead| Step(lead, Distance::CHANGED)).collect())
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
            around.extend(graph.holder(node).filter(|_| needs_maker || graph[node].is_case()));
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
                    Dispatch::Either => progress.add(node, owner, Ground::Edges),
                    Dispatch::ByMakers if conventions::is_made_in_sight(graph, owner) => {
                        progress.add(node, owner, Ground::Edges);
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
        let (graph, holder) = (&*self.graph, self.graph.holder(node));
        if graph[node].is_case() || graph[node].is_suite() {
            // Each subclass runs the tests that it inherits.
            match holder.filter(|&it| graph[it].kind.is_type()) {
                Some(class) if graph.has_users(class) => {
                    graph.subtypes(class).for_each(|it| progress.add(node, it, Ground::Edges));
                }
                Some(class) => progress.add(node, class, Ground::Edges),
                None => {}
            }
            // A plain function that holds tests declares them for each of its callers.
            let declares = |&it: &NodeIx| graph[it].kind.is_function() && !graph[it].is_suite();
            holder.filter(declares).into_iter().for_each(|it| progress.add(node, it, Ground::Edges));
            return;
        }
        match holder.map(|holder| (holder, &graph[holder])) {
            // A suite does not run its helpers: the tests that use them do.
            Some((_, it)) if it.is_suite() && !graph.uses(node).is_empty() => {}
            Some((holder, it)) if it.kind.is_function() => progress.add(node, holder, Ground::Edges),
            Some((holder, it)) if it.kind.is_type() && conventions::prepares_tests(graph, node) => {
                progress.add(node, holder, Ground::Fixture)
            }
            _ if !conventions::runs_uncalled(graph, node) => {}
            Some((holder, it)) if it.kind.is_type() || it.kind.is_data() => {
                progress.add(node, holder, Ground::Implicit)
            }
            _ => progress.leads_by_key.push((node, module_key(&graph[node].path), Ground::Import)),
        }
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

impl Edge for Step {
    type Node = NodeIx;

    fn ends(&self) -> (NodeIx, NodeIx) {
        (self.0.used, self.0.user)
    }

    fn rank(&self) -> impl Ord {
        self.1
    }

    fn tier(&self) -> u8 {
        self.1.doubt
    }
}
