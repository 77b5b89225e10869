//! The part of the graph that `impact` has read. It grows as the walks need more, so that a question
//! costs what it reaches. A server keeps it for the next question.

use std::sync::{Arc, Mutex, PoisonError};

use kg_graph::schema;
use kg_model::liveness::KeepReason;
use kg_model::{
    EdgeKind, Evidence, Family, Flag, Flags, Name, Position, ReferenceKind, RepoPath, Role, Rule,
    Rung, SymbolKind, UnresolvedReason, node_key,
};
use kg_reply::{Error, ErrorKind};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use crate::context::IndexedFile;
use crate::edges::read_ahead::{Forecast, Heading};
use crate::edges::site::Site;
use crate::target::symbol::{called_as, has_decorator};
use crate::{Context, shipped};

/// A position among the symbols that have been read.
pub(super) type NodeIx = usize;

pub(super) struct Subgraph<'a> {
    pub context: &'a Context,
    /// Sorted by path.
    pub files: &'a [IndexedFile],
    known: Known,
    /// Where `known` goes back to.
    cache: Arc<Mutex<Known>>,
    forecast: Forecast<i64>,
}

#[derive(Default)]
struct Known {
    nodes: Vec<Node>,
    by_key: FxHashMap<i64, NodeIx>,
    /// By the key of the name that is called.
    unresolved: FxHashMap<i64, Vec<UnresolvedCall>>,
    edges: usize,
}

#[derive(Debug, Deserialize)]
pub(super) struct Node {
    pub key: i64,
    #[serde(rename = "file")]
    pub path: RepoPath,
    pub id: Arc<str>,
    pub name: Name,
    pub qualified_name: Arc<str>,
    pub kind: SymbolKind,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub decorators: Vec<Name>,
    #[serde(deserialize_with = "flags_by_name")]
    pub flags: Flags,
    pub is_test: bool,
    /// A position in [`Subgraph::files`].
    #[serde(skip)]
    pub file: usize,
    /// `None` until [`Subgraph::read_users`] has been given this symbol.
    #[serde(skip)]
    users: Option<Users>,
}

#[derive(Debug, Default)]
struct Users {
    holder: Option<NodeIx>,
    outside_caller: Option<KeepReason>,
    uses: Vec<IncomingEdge>,
}

/// An edge into a symbol.
#[derive(Clone, Copy, Debug)]
pub(super) struct IncomingEdge {
    pub user: NodeIx,
    pub kind: EdgeKind,
    pub propagates: bool,
    pub evidence: Evidence,
}

#[derive(Debug)]
pub(super) struct UnresolvedCall {
    pub caller: NodeIx,
    pub position: Position,
    pub reason: UnresolvedReason,
    /// How many symbols outside tests have the name.
    pub namesakes: u32,
}

/// A row of `users.cypher`. That of a holder has only the first three.
#[derive(Deserialize)]
struct EdgeRow {
    used: i64,
    user: i64,
    #[serde(rename = "edge")]
    label: Name,
    usage: Option<ReferenceKind>,
    propagates: Option<bool>,
    line: Option<u32>,
    col: Option<u32>,
    resolver: Option<Rung>,
    rule: Option<Rule>,
    confidence: Option<f64>,
    measured: Option<bool>,
}

#[derive(Deserialize)]
struct CallRow {
    called: i64,
    caller: i64,
    line: u32,
    col: u32,
    reason: UnresolvedReason,
    namesakes: u32,
}

/// A member's key, with a reason why outside code may call it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct CalledFromOutside(i64, KeepReason);

impl<'a> Subgraph<'a> {
    /// A question that overlaps another starts from nothing, so neither waits.
    pub fn of(context: &'a Context) -> Result<Self, Error> {
        let cache = context.snapshot()?.derived(|| Ok::<_, Error>(Mutex::<Known>::default()))?;
        let files = context.files()?;
        let known = std::mem::take(&mut *cache.lock().unwrap_or_else(PoisonError::into_inner));
        if !known.nodes.is_empty() {
            let calls = known.unresolved.values().map(Vec::len).sum();
            context.note_cached(shipped::SYMBOL_DETAILS, known.nodes.len());
            context.note_cached(shipped::USERS, known.edges);
            context.note_cached(shipped::UNRESOLVED_CALLERS, calls);
        }
        let forecast = Forecast::new(shipped::ALL_DEPENDENCIES, Heading::Backwards);
        Ok(Self { context, files, known, cache, forecast })
    }

    /// Reads the symbols with these keys, and gives those that the graph has.
    pub fn read(&mut self, keys: &[i64]) -> Result<Vec<NodeIx>, Error> {
        let unread = Vec::from_iter(keys.iter().filter(|key| self.find(**key).is_none()));
        if !unread.is_empty() {
            for node in self.context.step(shipped::SYMBOL_DETAILS, json!({"keys": unread}))? {
                self.insert(node);
            }
        }
        Ok(keys.iter().filter_map(|&key| self.find(key)).collect())
    }

    /// Adds a symbol that a query has given, unless it is known.
    pub fn insert(&mut self, mut node: Node) -> NodeIx {
        let Known { nodes, by_key, .. } = &mut self.known;
        *by_key.entry(node.key).or_insert_with(|| {
            let file = self.files.binary_search_by(|file| file.path.cmp(&node.path));
            node.file = file.expect("every symbol is in an indexed file");
            nodes.push(node);
            nodes.len() - 1
        })
    }

    /// Reads the edges into `nodes`, the unresolved calls of their names, and all the symbols that
    /// those start from.
    pub fn read_users(&mut self, nodes: impl IntoIterator<Item = NodeIx>) -> Result<(), Error> {
        let mut unread = FxHashSet::from_iter(nodes.into_iter().filter(|&at| !self.has_users(at)));
        if unread.is_empty() {
            return Ok(());
        }
        let wanted = Vec::from_iter(unread.iter().map(|&at| self[at].key));
        let ahead = self.forecast.beyond(self.context, &wanted)?;
        unread.extend(self.read(&ahead)?.into_iter().filter(|&at| !self.has_users(at)));
        let keys = Vec::from_iter(unread.iter().map(|&at| self[at].key));
        let names = unread.iter().filter_map(|&at| Some(node_key(self.called_as(at)?.1)));
        let names = Vec::from_iter(names.filter(|key| !self.known.unresolved.contains_key(key)));
        let context = self.context;
        let (edges, calls) = context.both(
            || context.step::<EdgeRow>(shipped::USERS, json!({"keys": keys})),
            || context.step::<CallRow>(shipped::UNRESOLVED_CALLERS, json!({"keys": names})),
        );
        let (edges, calls) = (edges?, calls?);
        let users = edges.iter().map(|edge| edge.user).chain(calls.iter().map(|call| call.caller));
        self.read(&Vec::from_iter(FxHashSet::from_iter(users)))?;

        // Nothing is marked as read until all of it is in, since a failed question leaves this behind.
        let outside = context.cached_tuples::<CalledFromOutside>(shipped::CALLED_FROM_OUTSIDE)?;
        let mut users = FxHashMap::from_iter(keys.into_iter().map(|key| {
            let first = outside.get(outside.partition_point(|it| it.0 < key));
            let outside_caller = first.filter(|it| it.0 == key).map(|it| it.1);
            (key, Users { outside_caller, ..Users::default() })
        }));
        for row in &edges {
            self.add(row, users.entry(row.used).or_default())?;
        }
        let Known { nodes, by_key, unresolved, edges: count } = &mut self.known;
        *count += edges.len();
        users.into_iter().for_each(|(key, users)| nodes[by_key[&key]].users = Some(users));
        unresolved.extend(names.into_iter().map(|name| (name, Vec::new())));
        for CallRow { called, caller, line, col, reason, namesakes } in calls {
            let (caller, position) = (by_key[&caller], Position { line, col });
            unresolved.entry(called).or_default().push(UnresolvedCall {
                caller,
                position,
                reason,
                namesakes,
            });
        }
        Ok(())
    }

    pub fn find(&self, key: i64) -> Option<NodeIx> {
        self.known.by_key.get(&key).copied()
    }

    pub fn has_users(&self, node: NodeIx) -> bool {
        self[node].users.is_some()
    }

    pub fn uses(&self, node: NodeIx) -> &[IncomingEdge] {
        &self.users(node).uses
    }

    pub fn holder(&self, node: NodeIx) -> Option<NodeIx> {
        self.users(node).holder
    }

    /// Why a dependency may call the member `node`.
    pub fn outside_caller(&self, node: NodeIx) -> Option<KeepReason> {
        self.users(node).outside_caller
    }

    /// The types that extend or implement `node` directly.
    pub fn subtypes(&self, node: NodeIx) -> impl Iterator<Item = NodeIx> {
        let is_base =
            |it: &&IncomingEdge| matches!(it.kind, EdgeKind::Extends | EdgeKind::Implements);
        self.uses(node).iter().filter(is_base).map(|it| it.user)
    }

    /// The unresolved calls that could be of `node`, by their name and language.
    pub fn unresolved_calls(&self, node: NodeIx) -> impl Iterator<Item = &UnresolvedCall> {
        let calls = self.called_as(node).map(|(_, name)| &self.known.unresolved[&node_key(name)]);
        let family = self.family(node);
        calls.into_iter().flatten().filter(move |call| self.family(call.caller) == family)
    }

    pub fn file_of(&self, node: NodeIx) -> &'a IndexedFile {
        &self.files[self[node].file]
    }

    pub fn family(&self, node: NodeIx) -> Family {
        self.file_of(node).language.family()
    }

    /// In tests, examples, or generated or vendored code.
    pub fn is_peripheral(&self, node: NodeIx) -> bool {
        self.file_of(node).role != Role::Src
    }

    /// The name that a call of `node` is written with, and the languages that could write one.
    pub fn called_as(&self, node: NodeIx) -> Option<(Family, &str)> {
        let Node { name, qualified_name, kind, .. } = &self[node];
        Some((self.family(node), called_as(*kind, name, qualified_name)?))
    }

    pub fn site(&self, within: NodeIx, position: Position) -> Site {
        let Node { id, qualified_name, path, line, .. } = &self[within];
        let mut site = Site::new(id, qualified_name, path, position, *line);
        site.is_peripheral = self.is_peripheral(within);
        site
    }

    fn users(&self, node: NodeIx) -> &Users {
        self[node].users.as_ref().expect("a walk reads a symbol's users before it follows them")
    }

    fn add(&self, row: &EdgeRow, users: &mut Users) -> Result<(), Error> {
        let user = self.known.by_key[&row.user];
        if row.label == schema::CONTAINS.name {
            // A method has two holders where its type is declared in another file.
            let order = |&holder: &NodeIx| self[holder].key;
            users.holder = users.holder.into_iter().chain([user]).min_by_key(order);
            return Ok(());
        }
        let mut edge = row.to_use(user).ok_or_else(|| {
            Error::new(ErrorKind::Failed, format!("impact cannot follow {} edges", row.label))
        })?;
        if edge.kind == EdgeKind::Dispatches
            || (edge.kind, edge.evidence.rule) == (EdgeKind::Implements, Rule::Extension)
        {
            // The edge has the line of the override or the `impl`, which may be in another file.
            edge.evidence.position.line = self[user].line;
        }
        users.uses.push(edge);
        Ok(())
    }
}

impl std::ops::Index<NodeIx> for Subgraph<'_> {
    type Output = Node;

    fn index(&self, node: NodeIx) -> &Node {
        &self.known.nodes[node]
    }
}

impl Drop for Subgraph<'_> {
    fn drop(&mut self) {
        let mut kept = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if self.known.nodes.len() >= kept.nodes.len() {
            *kept = std::mem::take(&mut self.known);
        }
    }
}

impl Node {
    pub fn has_decorator(&self, name: &str) -> bool {
        has_decorator(&self.decorators, name)
    }

    /// Whether it is one test.
    pub fn is_case(&self) -> bool {
        self.is_test && self.flags.has(Flag::TestCase)
    }

    pub fn is_suite(&self) -> bool {
        self.flags.has(Flag::TestSuite)
    }

    /// Whether `other` lies within its lines.
    pub fn holds(&self, other: &Self) -> bool {
        let is_within = self.start_line <= other.start_line && other.end_line <= self.end_line;
        self.file == other.file && (is_within || self.kind == SymbolKind::Module)
    }

    /// File by file, each file's module first.
    pub fn order(&self) -> impl Ord {
        (self.file, self.kind != SymbolKind::Module, self.line, &self.id)
    }
}

impl IncomingEdge {
    pub fn is_link(&self) -> bool {
        self.kind == EdgeKind::References(ReferenceKind::Link)
    }

    pub fn is_import(&self) -> bool {
        matches!(
            self.kind,
            EdgeKind::Loads | EdgeKind::References(ReferenceKind::Import | ReferenceKind::Reexport)
        )
    }
}

impl EdgeRow {
    fn to_use(&self, user: NodeIx) -> Option<IncomingEdge> {
        let kind = match EdgeKind::labelled(schema::sure_label(&self.label))? {
            EdgeKind::References(_) => EdgeKind::References(self.usage?),
            other => other,
        };
        let evidence = Evidence {
            position: Position { line: self.line?, col: self.col? },
            resolver: self.resolver?,
            rule: self.rule?,
            confidence: self.confidence?,
            measured: self.measured?,
        };
        Some(IncomingEdge { user, kind, propagates: self.propagates?, evidence })
    }
}

pub(super) fn flags_by_name<'de, D: Deserializer<'de>>(names: D) -> Result<Flags, D::Error> {
    Ok(Flags::parse(Vec::<Name>::deserialize(names)?.iter().map(Name::as_str)))
}
