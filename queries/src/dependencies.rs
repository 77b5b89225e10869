//! The graph's edges, reversed and in memory. They are read once per snapshot.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use kg_graph::schema;
use kg_model::{
    EdgeKind, Evidence, Family, Language, Name, Position, ReferenceKind, RepoPath, Role, Rule,
    Rung, SymbolKind, UnresolvedReason, node_key,
};
use serde::Deserialize;

use crate::site::Site;
use crate::{Context, Error, shipped};

/// A position in [`Dependencies::nodes`].
pub(crate) type NodeIx = usize;

#[derive(Debug)]
pub(crate) struct Dependencies {
    /// File by file, each file's module first.
    pub nodes: Vec<Node>,
    /// Sorted by path.
    pub files: Vec<File>,
    by_key: HashMap<i64, NodeIx>,
    unresolved: HashMap<Name, Vec<LooseCall>>,
}

#[derive(Debug)]
pub(crate) struct File {
    pub path: RepoPath,
    pub language: Language,
    pub family: Family,
    pub role: Role,
    pub nodes: Range<NodeIx>,
    /// The file and the line of Rust's `mod`.
    pub declared_at: Option<(RepoPath, u32)>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Node {
    key: i64,
    holder_key: Option<i64>,
    pub path: RepoPath,
    pub id: Arc<str>,
    pub name: Name,
    pub qualified_name: Arc<str>,
    pub kind: SymbolKind,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub decorators: Vec<Name>,
    pub is_test: bool,
    pub test_signature: String,
    #[serde(skip)]
    pub file: usize,
    #[serde(skip)]
    pub holder: Option<NodeIx>,
    #[serde(skip)]
    pub members: Vec<NodeIx>,
    /// The edges that end here.
    #[serde(skip)]
    pub uses: Vec<Use>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub user: NodeIx,
    pub kind: EdgeKind,
    pub evidence: Evidence,
}

/// An unresolved call.
#[derive(Debug)]
pub(crate) struct LooseCall {
    pub caller: NodeIx,
    pub position: Position,
    pub reason: UnresolvedReason,
}

type EdgeRow = (i64, i64, Name, Option<ReferenceKind>, u32, u32, Rung, Rule, f64, bool);
type UnresolvedRow = (Name, i64, u32, u32, UnresolvedReason);

impl Dependencies {
    pub fn of(context: &Context) -> Result<Arc<Self>, Error> {
        let queries =
            [shipped::WALK_SYMBOLS, shipped::IMPACT, shipped::WALK_UNRESOLVED, shipped::SUBMODULES];
        context.once_per_snapshot(&queries, || Self::read(context))
    }

    pub fn find(&self, id: &str) -> Option<NodeIx> {
        self.by_key.get(&node_key(id)).copied()
    }

    pub fn file_at(&self, path: &RepoPath) -> Option<&File> {
        self.files.binary_search_by(|file| file.path.cmp(path)).ok().map(|at| &self.files[at])
    }

    pub fn file_of(&self, node: NodeIx) -> &File {
        &self.files[self.nodes[node].file]
    }

    /// In tests, examples, or generated or vendored code.
    pub fn is_peripheral(&self, node: NodeIx) -> bool {
        self.file_of(node).role != Role::Src
    }

    /// `owner`, and what it holds or owns at any depth.
    pub fn with_members(&self, owner: NodeIx) -> Vec<NodeIx> {
        let (mut all, mut next) = (vec![owner], 0);
        while let Some(&holder) = all.get(next) {
            // A type that is declared inside its own method would hold itself.
            all.extend(self.nodes[holder].members.iter().filter(|&&member| member != owner));
            next += 1;
        }
        all
    }

    /// The name that a call of `node` is written with, and the languages that could write one.
    pub fn called_as(&self, node: NodeIx) -> Option<(Family, &str)> {
        let Node { name, qualified_name, kind, .. } = &self.nodes[node];
        let name = match kind {
            SymbolKind::Module | SymbolKind::Namespace => return None,
            SymbolKind::Constructor => qualified_name.rsplit('.').nth(1).unwrap_or(name),
            _ => name,
        };
        Some((self.file_of(node).family, name))
    }

    pub fn loose_calls(&self, (family, name): (Family, &str)) -> impl Iterator<Item = &LooseCall> {
        let calls = self.unresolved.get(name).into_iter().flatten();
        let calls = calls.filter(|call| call.reason != UnresolvedReason::LocalValue);
        calls.filter(move |call| self.file_of(call.caller).family == family)
    }

    pub fn site(&self, within: NodeIx, position: Position) -> Site {
        let Node { id, qualified_name, path, line, .. } = &self.nodes[within];
        let mut site = Site::new(id, qualified_name, path, position, *line);
        site.is_peripheral = self.is_peripheral(within);
        site
    }

    fn read(context: &Context) -> Result<Self, Error> {
        let mut nodes: Vec<Node> = context.tuples(shipped::WALK_SYMBOLS)?;
        nodes.sort_unstable_by(|a, b| a.order().cmp(&b.order()));
        nodes.dedup_by_key(|node| node.key);
        let by_key: HashMap<_, _> = nodes.iter().map(|node| node.key).zip(0..).collect();
        let submodules: Vec<(RepoPath, RepoPath, u32)> = context.tuples(shipped::SUBMODULES)?;
        let submodules = submodules.into_iter().map(|(file, parent, line)| (file, (parent, line)));
        let (mut files, mut submodules) = (Vec::new(), HashMap::<_, _>::from_iter(submodules));
        for own in nodes.chunk_by_mut(|a, b| a.path == b.path) {
            let path = own[0].path.clone();
            let indexed = context.file(&path)?.expect("every symbol is in an indexed file");
            let first = files.last().map_or(0, |last: &File| last.nodes.end);
            own.iter_mut().for_each(|node| node.file = files.len());
            let (language, family, role) =
                (indexed.language, indexed.language.family(), indexed.role);
            let (nodes, declared_at) = (first..first + own.len(), submodules.remove(&path));
            files.push(File { path, language, family, role, nodes, declared_at });
        }
        for member in 0..nodes.len() {
            let Some(holder) = nodes[member].holder_key.map(|key| by_key[&key]) else { continue };
            nodes[member].holder = Some(holder);
            nodes[holder].members.push(member);
        }
        for row in context.tuples::<EdgeRow>(shipped::IMPACT)? {
            let (used, user, label, usage, line, col, resolver, rule, confidence, measured) = row;
            let (user, kind) = (by_key[&user], edge_kind(schema::sure_label(&label), usage));
            // The edge has the line of the override, which may be in another file.
            let line = if kind == EdgeKind::Dispatches { nodes[user].line } else { line };
            let position = Position { line, col };
            let evidence = Evidence { position, resolver, rule, confidence, measured };
            nodes[by_key[&used]].uses.push(Use { user, kind, evidence });
        }
        let mut unresolved = HashMap::<_, Vec<_>>::new();
        for (name, caller, line, col, reason) in
            context.tuples::<UnresolvedRow>(shipped::WALK_UNRESOLVED)?
        {
            let (caller, position) = (by_key[&caller], Position { line, col });
            unresolved.entry(name).or_default().push(LooseCall { caller, position, reason });
        }
        Ok(Self { nodes, files, by_key, unresolved })
    }
}

impl Node {
    pub fn has_decorator(&self, name: &str) -> bool {
        crate::symbol::has_decorator(&self.decorators, name)
    }

    fn order(&self) -> impl Ord {
        (&self.path, self.kind != SymbolKind::Module, self.line, &self.id, self.holder_key)
    }
}

impl Use {
    /// A module that only imports a name passes no change on to those who import the module.
    pub fn is_import(&self) -> bool {
        matches!(
            self.kind,
            EdgeKind::Loads | EdgeKind::References(ReferenceKind::Import | ReferenceKind::Reexport)
        )
    }
}

fn edge_kind(label: &str, usage: Option<ReferenceKind>) -> EdgeKind {
    use EdgeKind::{Calls, Dispatches, Extends, Implements, Loads, Overrides, References};
    let plain = [Calls, Dispatches, Extends, Implements, Loads, Overrides];
    let found = plain.into_iter().find(|kind| kind.label() == label);
    found.unwrap_or(References(usage.unwrap_or(ReferenceKind::Value)))
}
