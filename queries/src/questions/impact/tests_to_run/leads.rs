//! The reasons why one symbol may run another.
//!
//! A missed test costs more than a needless one, so these include what the list of dependents does
//! not follow: weak edges, names, calls that the language makes, and imports.

use kg_languages::HasSpec;
use kg_model::liveness::KeepReason;
use kg_model::{EdgeKind, Family, Flag, Name, ReferenceKind, Rule, SymbolKind, module_key};
use kg_reply::Error;
use rustc_hash::FxHashSet;

use super::conventions;
use super::ground::Reason;
use crate::questions::impact::subgraph::{IncomingEdge, NodeIx, Subgraph};
use crate::shipped;

/// How a search gets from an implementation to the code that runs it through its interface.
/// Such code needs both, so each way alone finds too much.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dispatch {
    ByCallers,
    /// By the code that makes a value of its type, or names that type.
    ByMakers,
    /// Both, for reading ahead.
    Either,
}

/// A reason why `user` may run `used`.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub used: NodeIx,
    pub user: NodeIx,
    pub reason: Reason,
}

/// Finds the leads of one search.
pub(super) struct Leads {
    dispatch: Dispatch,
    floor: f64,
    /// From the present frontier.
    found: Vec<Lead>,
    /// The same, to symbols that may not have been read yet, by their keys.
    by_key: Vec<(NodeIx, i64, Reason)>,
    names_followed: FxHashSet<(Family, Name)>,
    has_followed_settings: bool,
    /// The classes whose subclasses the present frontier leads to already.
    classes_followed: FxHashSet<NodeIx>,
}

/// The key of a test that makes a request.
#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
struct Requester([i64; 1]);

impl Leads {
    pub fn new(dispatch: Dispatch, floor: f64) -> Self {
        let (found, by_key, names_followed, classes_followed, has_followed_settings) =
            Default::default();
        Self {
            dispatch,
            floor,
            found,
            by_key,
            names_followed,
            has_followed_settings,
            classes_followed,
        }
    }

    pub fn add(&mut self, used: NodeIx, user: NodeIx, reason: Reason) {
        self.found.push(Lead { used, user, reason });
    }

    /// The users of `frontier` have been read, and for an exact result those of [`neighbours`] too.
    pub fn from(
        &mut self,
        graph: &mut Subgraph,
        frontier: &[NodeIx],
        is_changed: bool,
    ) -> Result<Vec<Lead>, Error> {
        // Many symbols may lead to the same large group. The frontier has the likeliest first, so
        // only the first of them needs those leads.
        let mut folders_followed = FxHashSet::default();
        self.classes_followed.clear();
        for &node in frontier {
            self.follow_edges(graph, node, is_changed);
            self.follow_name(graph, node, is_changed);
            self.follow_holder(graph, node);
            self.follow_settings(graph, node)?;
            if let Some(folder) = conventions::loaded_together(graph, node)
                && folders_followed.insert(folder.clone())
            {
                self.by_key.extend(folder.modules(graph).map(|key| (node, key, Reason::IMPORT)));
            }
        }
        graph.read(&Vec::from_iter(self.by_key.iter().map(|it| it.1)))?;
        let by_key = self.by_key.drain(..);
        self.found.extend(
            by_key.filter_map(|(used, key, reason)| {
                Some(Lead { used, user: graph.find(key)?, reason })
            }),
        );
        Ok(std::mem::take(&mut self.found))
    }

    fn follow_edges(&mut self, graph: &Subgraph, node: NodeIx, is_changed: bool) {
        let follows_types = is_changed || graph.family(node).spec().tests.types_make_values;
        let class = graph
            .holder(node)
            .filter(|&it| matches!(graph[it].kind, SymbolKind::Class | SymbolKind::Struct));
        for edge @ &IncomingEdge { user, kind, evidence, .. } in graph.uses(node) {
            let mut needs_maker = Reason::EDGE;
            if let Some(class) = class.filter(|_| depends_on_type(edge))
                && self.dispatch != Dispatch::ByCallers
                && !graph[node].is_case()
            {
                self.add(node, class, Reason::EDGE);
                if self.dispatch == Dispatch::ByMakers {
                    if conventions::is_made_in_sight(graph, class) {
                        continue;
                    }
                    needs_maker = Reason::NO_MAKER;
                }
            }
            let reason = match kind {
                // A test that overrides another does not run for the other's class.
                EdgeKind::Dispatches if graph[node].is_case() => continue,
                EdgeKind::Loads => Reason::IMPORT,
                EdgeKind::Overrides if !is_changed => continue,
                EdgeKind::References(ReferenceKind::Type) if !follows_types => continue,
                EdgeKind::References(ReferenceKind::Import | ReferenceKind::Reexport) => continue,
                _ if edge.is_link() && graph[user].is_test => Reason::LINK_IN_TEST,
                _ if edge.is_link() => Reason::LINK,
                _ if evidence.confidence < self.floor => Reason::WEAK_EDGE,
                _ if graph[node].flags.has(Flag::Fixture) => Reason::FIXTURE,
                _ => Reason::EDGE,
            };
            self.add(node, user, reason.and(needs_maker));
            let is_local = || graph.holder(user).is_some_and(|it| graph[it].kind.is_function());
            if may_run_on_load(graph, edge) && (self.dispatch == Dispatch::Either || !is_local()) {
                self.by_key.push((node, module_key(&graph[user].path), Reason::RUNS_ON_LOAD));
            }
        }
    }

    fn follow_name(&mut self, graph: &Subgraph, node: NodeIx, is_changed: bool) {
        let is_callable = graph[node].kind != SymbolKind::Field || is_changed;
        // A test's own helper is in scope wherever it is called.
        let is_shared = !graph.file_of(node).holds_tests || !graph[node].is_test;
        if let Some((family, name)) = graph.called_as(node).filter(|_| is_callable && is_shared)
            && self.names_followed.insert((family, name.into()))
        {
            for call in graph.unresolved_calls(node) {
                self.add(node, call.caller, Reason::name(call.namesakes));
            }
        }
    }

    /// From a symbol that needs no caller to what puts it to work.
    fn follow_holder(&mut self, graph: &Subgraph, node: NodeIx) {
        let holder = graph.holder(node).map(|it| (it, &graph[it]));
        let is_test = graph[node].is_case() || graph[node].is_suite();
        match holder {
            // Each subclass runs the tests that it inherits.
            Some((class, it)) if is_test && it.kind.is_type() => match graph.has_users(class) {
                true if graph[node].is_case() && !self.classes_followed.insert(class) => {}
                true => graph.subtypes(class).for_each(|it| self.add(node, it, Reason::EDGE)),
                false => self.add(node, class, Reason::EDGE),
            },
            // A suite runs neither its tests nor the helpers that they use.
            Some((_, it)) if it.is_suite() && (is_test || !graph.uses(node).is_empty()) => {}
            Some((holder, it)) if it.kind.is_function() && it.holds(&graph[node]) => {
                self.add(node, holder, Reason::EDGE)
            }
            _ if is_test => {}
            // A function has members too: `Cart.prototype.add = …`.
            Some((holder, it))
                if it.kind.is_type() || it.kind.is_data() || it.kind.is_function() =>
            {
                let reason = implicit_use(graph, node);
                reason.into_iter().for_each(|reason| self.add(node, holder, reason));
            }
            _ if conventions::runs_uncalled(graph, node) => {
                self.by_key.push((node, module_key(&graph[node].path), Reason::RUNS_ON_LOAD))
            }
            _ => {}
        }
    }

    /// What a setting names, as `MIDDLEWARE = ["shop.audit"]` does, may run in any request.
    fn follow_settings(&mut self, graph: &Subgraph, node: NodeIx) -> Result<(), Error> {
        let is_unread = |it: NodeIx| {
            self.dispatch == Dispatch::Either
                || graph.holder(it).is_none() && graph.uses(it).iter().all(IncomingEdge::is_import)
        };
        let mut settings = graph.uses(node).iter().filter(|it| may_be_setting(graph, it));
        if !self.has_followed_settings && settings.any(|it| is_unread(it.user)) {
            self.has_followed_settings = true;
            let tests = graph.context.cached_tuples::<Requester>(shipped::TESTS_WITH_REQUESTS)?;
            self.by_key.extend(tests.iter().map(|it| (node, it.0[0], Reason::SELDOM_IMPLICIT)));
        }
        Ok(())
    }
}

/// The symbols beside `node` whose own edges decide which leads it has.
pub(super) fn neighbours<'g>(
    graph: &'g Subgraph,
    node: NodeIx,
) -> impl Iterator<Item = NodeIx> + 'g {
    let uses = graph.uses(node);
    let users = uses.iter().filter(|it| may_run_on_load(graph, it) || may_be_setting(graph, it));
    let needs_holder = graph[node].is_case() || uses.iter().any(depends_on_type);
    users.map(|it| it.user).chain(graph.holder(node).filter(|_| needs_holder))
}

/// Whether the user runs the method only if it has a value of the method's own type.
fn depends_on_type(edge: &IncomingEdge) -> bool {
    edge.kind == EdgeKind::Dispatches || edge.evidence.rule == Rule::Union
}

/// Why the code that uses a member's type may run the member without naming it.
fn implicit_use(graph: &Subgraph, member: NodeIx) -> Option<Reason> {
    let is_read = |it: &IncomingEdge| {
        matches!(it.kind, EdgeKind::Calls | EdgeKind::References(_))
            && it.kind != EdgeKind::References(ReferenceKind::Write)
    };
    let node = &graph[member];
    Some(match graph.outside_caller(member) {
        _ if conventions::prepares_tests(graph, member) => Reason::FIXTURE,
        _ if node.kind.is_data() && !graph.uses(member).iter().any(is_read) => Reason::PART_OF_TYPE,
        _ if conventions::runs_uncalled(graph, member) => match node.kind {
            SymbolKind::Constructor => Reason::PART_OF_TYPE,
            _ if node.flags.has(Flag::Accessor) => Reason::SELDOM_IMPLICIT,
            _ => Reason::IMPLICIT,
        },
        Some(KeepReason::OutsideBase) => Reason::OUTSIDE_BASE,
        Some(_) => Reason::IMPLICIT,
        None => return None,
    })
}

fn may_be_setting(graph: &Subgraph, edge: &IncomingEdge) -> bool {
    let is_variable = matches!(graph[edge.user].kind, SymbolKind::Variable | SymbolKind::Constant);
    is_variable && edge.evidence.rule.is_framework() && !edge.is_link()
}

/// As `LIMIT = parse("1 MB")`, `@route("/")` and `@cases(Cart())` do, unless they stand inside a function.
fn may_run_on_load(graph: &Subgraph, edge: &IncomingEdge) -> bool {
    let kind = graph[edge.user].kind;
    let is_in_decorator = !graph[edge.user].decorators.is_empty()
        && !edge.evidence.rule.is_framework()
        && edge.evidence.position.line < graph[edge.user].line;
    let is_declaration = match edge.kind {
        EdgeKind::Calls => kind.is_data() || kind == SymbolKind::Class || is_in_decorator,
        EdgeKind::References(usage) => usage == ReferenceKind::Decorate,
        _ => false,
    };
    is_declaration && graph.family(edge.user).spec().tests.declarations_run
}
