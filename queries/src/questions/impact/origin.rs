//! What a walk starts from: the targets, or the symbols that a diff changes.

use std::collections::BTreeSet;

use kg_model::{Family, RepoPath, SymbolKind, module_key, node_key};
use kg_reply::listing::{counted, some_of};
use kg_reply::{Coverage, Error};
use schemars::JsonSchema;
use serde::Serialize;

use super::subgraph::{IncomingEdge, Node, NodeIx, Subgraph};
use crate::api::ApiChanges;
use crate::diff::{Change, Diff, RouteChange, Span, UntouchedUse};
use crate::edges::unexplained::{Place, Sought, Unexplained};
use crate::target::symbol::keys;
use crate::target::{Subject, Target};

const MAX_TARGETS_IN_TITLE: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Origin {
    /// Without repeats.
    pub changed: Vec<NodeIx>,
    pub absent: Vec<Absent>,
    /// The changed symbols whose names are worth looking for among unresolved calls.
    pub named: Vec<NodeIx>,
    /// Every file with a change, source or not.
    pub files: BTreeSet<RepoPath>,
    /// How many of the changed symbols have a new signature.
    pub new_signatures: usize,
    pub title: String,
    pub asked: Asked,
    /// Where the names of removed and renamed symbols still stand.
    leftovers: Vec<Place>,
    pub coverage: Coverage,
    pub api: ApiChanges,
}

/// What the JSON answer says was asked about. It has one of the two.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Asked {
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<Vec<Subject>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Span>,
}

/// A symbol that the graph lacks, and that code still uses. It was removed or renamed, or lies in
/// another checkout.
#[derive(Debug)]
pub(super) struct Absent {
    pub id: String,
    pub name: String,
    pub file: RepoPath,
    pub line: u32,
    pub uses: Vec<IncomingEdge>,
    pub is_gone: bool,
}

impl Origin {
    pub fn of_targets(graph: &mut Subgraph, targets: &[String]) -> Result<Self, Error> {
        let (context, mut origin, mut subjects) = (graph.context, Self::default(), Vec::new());
        for target in Target::resolve_all(context, targets)? {
            let subject = Subject::of(context, target)?;
            let own = graph.read(&keys(&subject.with_members(context, |_| true)?))?;
            // The name of a field says too little, unless the field itself was asked about.
            origin.named.extend(subject.symbol().and_then(|it| graph.find(it.key())));
            origin.named.extend(own.iter().filter(|&&it| graph[it].kind != SymbolKind::Field));
            origin.changed.extend(own);
            subjects.push(subject);
        }
        origin.files = origin.changed.iter().map(|&it| graph[it].path.clone()).collect();
        let titles: Vec<_> = subjects.iter().map(Subject::title).collect();
        origin.title = some_of(&titles, MAX_TARGETS_IN_TITLE);
        origin.asked.targets = Some(subjects);
        Ok(origin.without_repeats())
    }

    pub fn of_diff(graph: &mut Subgraph, diff: Diff) -> Result<Self, Error> {
        let new = Vec::from_iter(diff.changes.iter().flat_map(|change| &change.new));
        let users = diff.changes.iter().flat_map(|change| &change.untouched);
        let users = users.chain(diff.routes.iter().flat_map(|route| &route.clients));
        let ids = new.iter().map(|it| &it.id).chain(users.map(|it| &it.site.id));
        graph.read(&Vec::from_iter(ids.map(|id| node_key(id))))?;

        let mut changed = Vec::from_iter(new.iter().filter_map(|it| graph.find(node_key(&it.id))));
        let absent = (changed.len() < new.len()).then(|| {
            format!(
                "the graph is of the working tree, which lacks {}; check out the end of the range",
                counted(new.len() - changed.len(), "changed symbol")
            )
        });
        changed.extend(used_documents(graph, &diff.files)?);
        let gone = diff.changes.iter().filter_map(|change| Absent::of(graph, change));
        let gone =
            gone.chain(diff.routes.iter().filter_map(|route| Absent::of_route(graph, route)));
        let origin = Self {
            named: changed
                .iter()
                .copied()
                .filter(|&it| graph[it].kind != SymbolKind::Field)
                .collect(),
            changed,
            absent: gone.collect(),
            files: diff.files.iter().cloned().collect(),
            new_signatures: diff.changes.iter().filter(|it| it.has_new_signature()).count(),
            title: format!("{}: {}", diff.span, diff.size()),
            leftovers: diff.changes.iter().flat_map(|it| it.unexplained.iter().cloned()).collect(),
            coverage: diff.coverage.failures(absent),
            api: diff.api,
            asked: Asked { targets: None, diff: Some(diff.span) },
        };
        Ok(origin.without_repeats())
    }

    /// With the fields among what changed, which are in `named` only if they were asked about.
    pub fn unexplained(&self, graph: &Subgraph) -> Result<Unexplained, Error> {
        let is_diff = self.asked.diff.is_some();
        let nodes = self.named.iter().chain(self.changed.iter().filter(|_| is_diff));
        let sought = nodes.filter_map(|&at| {
            let Node { path, qualified_name, .. } = &graph[at];
            Some(Sought { file: path, qualified_name, called_as: graph.called_as(at)? })
        });
        let mut unexplained = Unexplained::beside_calls(graph.context, &Vec::from_iter(sought))?;
        unexplained.extend(self.leftovers.iter().cloned());
        Ok(unexplained)
    }

    pub fn keys(&self, graph: &Subgraph) -> Vec<i64> {
        self.named.iter().map(|&at| graph[at].key).collect()
    }

    pub fn names<'a>(&self, graph: &'a Subgraph) -> BTreeSet<(Family, &'a str)> {
        self.named.iter().filter_map(|&node| graph.called_as(node)).collect()
    }

    fn without_repeats(mut self) -> Self {
        self.changed.sort_unstable();
        self.changed.dedup();
        self
    }
}

/// The modules of the changed files that are not code, and that code uses, as it does a template.
fn used_documents(graph: &mut Subgraph, files: &[RepoPath]) -> Result<Vec<NodeIx>, Error> {
    let is_document =
        |path: &&RepoPath| graph.context.language_of(path).is_some_and(|it| !it.is_code());
    let mut modules =
        graph.read(&Vec::from_iter(files.iter().filter(is_document).map(module_key)))?;
    graph.read_users(modules.iter().copied())?;
    modules.retain(|&it| !graph.uses(it).is_empty());
    Ok(modules)
}

impl Absent {
    fn of(graph: &Subgraph, change: &Change) -> Option<Self> {
        let old = change.old.as_ref().filter(|_| change.is_gone())?;
        Self::used_by(
            graph,
            &change.untouched,
            (old.id.clone(), old.name.clone()),
            (&old.file, old.line),
        )
    }

    fn of_route(graph: &Subgraph, change: &RouteChange) -> Option<Self> {
        let old = change.old.as_ref()?;
        let id = format!("{}::{}#endpoint", old.file, old.title());
        Self::used_by(graph, &change.clients, (id, old.title()), (&old.file, old.line))
    }

    fn used_by(
        graph: &Subgraph,
        uses: &[UntouchedUse],
        (id, name): (String, String),
        (file, line): (&RepoPath, u32),
    ) -> Option<Self> {
        let uses = uses.iter().filter_map(|stale| {
            let user = graph.find(node_key(&stale.site.id))?;
            Some(IncomingEdge {
                user,
                kind: stale.edge,
                propagates: true,
                evidence: stale.evidence,
            })
        });
        let uses: Vec<_> = uses.collect();
        (!uses.is_empty()).then(|| Self { id, name, file: file.clone(), line, uses, is_gone: true })
    }
}
