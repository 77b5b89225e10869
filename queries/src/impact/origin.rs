//! What a walk starts from: the targets, or the symbols that a diff changes.

use std::collections::BTreeSet;

use kg_model::{Family, RepoPath, SymbolKind, node_key};

use crate::dependencies::{Dependencies, Node, NodeIx, Use};
use crate::diff::{Change, Diff};
use crate::listing::{counted, some_of};
use crate::reply::Field;
use crate::target::{Subject, Target};
use crate::unexplained::{Place, Sought, Unexplained};
use crate::{Context, Coverage, Error};

const MAX_TARGETS_IN_TITLE: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Origin {
    pub changed: BTreeSet<NodeIx>,
    pub gone: Vec<Gone>,
    /// The changed symbols whose names are worth looking for among unresolved calls.
    named: Vec<NodeIx>,
    /// Every file with a change, source or not.
    pub files: BTreeSet<RepoPath>,
    /// How many of the changed symbols have a new signature.
    pub new_signatures: usize,
    pub title: String,
    /// The envelope's field that says what was asked about.
    pub field: (&'static str, Field),
    /// Where the names of removed and renamed symbols still stand.
    leftovers: Vec<Place>,
    pub coverage: Coverage,
}

/// A symbol that was removed or renamed, and is still used as it was.
#[derive(Debug)]
pub(super) struct Gone {
    pub id: String,
    pub name: String,
    pub file: RepoPath,
    pub line: u32,
    pub uses: Vec<Use>,
}

impl Origin {
    pub fn of_targets(
        context: &Context,
        map: &Dependencies,
        targets: &[String],
    ) -> Result<Self, Error> {
        let (mut origin, mut subjects) = (Self::default(), Vec::new());
        for target in Target::resolve_all(context, targets)? {
            let subject = Subject::of(context, target)?;
            let mut own: Vec<_> =
                subject.symbols().iter().filter_map(|it| map.find(&it.id)).collect();
            if let (Some(_), &[owner]) = (subject.symbol(), own.as_slice()) {
                origin.named.push(owner);
                own = map.with_members(owner);
            }
            // The name of a field says too little, unless the field itself was asked about.
            origin.named.extend(own.iter().filter(|&&it| map.nodes[it].kind != SymbolKind::Field));
            origin.changed.extend(own);
            subjects.push(subject);
        }
        let files: BTreeSet<_> = origin.changed.iter().map(|&it| &map.nodes[it].path).collect();
        origin.files = files.into_iter().cloned().collect();
        let titles: Vec<_> = subjects.iter().map(Subject::title).collect();
        origin.title = some_of(&titles, MAX_TARGETS_IN_TITLE);
        origin.field = ("targets", Field::of(subjects));
        Ok(origin)
    }

    pub fn of_diff(map: &Dependencies, diff: &Diff) -> Self {
        let mut origin = Self { coverage: diff.coverage.clone(), ..Self::default() };
        let mut absent = 0;
        for change in &diff.changes {
            if let Some(new) = &change.new {
                let found = map.find(&new.id);
                absent += usize::from(found.is_none());
                origin.changed.extend(found);
                origin.named.extend(found.filter(|_| new.kind != SymbolKind::Field));
            }
            origin.new_signatures += usize::from(change.has_new_signature());
            origin.gone.extend(Gone::of(map, change));
            origin.leftovers.extend(change.unexplained.iter().cloned());
        }
        if absent > 0 {
            origin.coverage = origin.coverage.failures([format!(
                "the graph is of the working tree, which lacks {}; check out the end of the range",
                counted(absent, "changed symbol")
            )]);
        }
        origin.files = diff.files.iter().cloned().collect();
        origin.title = format!("{}: {}", diff.span, diff.size());
        origin.field = ("diff", Field::of(&diff.span));
        origin
    }

    /// With the fields among what changed, which are in `named` only if they were asked about.
    pub fn unexplained(&self, context: &Context, map: &Dependencies) -> Result<Unexplained, Error> {
        let is_diff = self.field.0 == "diff";
        let nodes = self.named.iter().chain(self.changed.iter().filter(|_| is_diff));
        let sought = nodes.filter_map(|&at| {
            let Node { path, qualified_name, .. } = &map.nodes[at];
            Some(Sought { file: path, qualified_name, called_as: map.called_as(at)? })
        });
        let mut unexplained = Unexplained::beside_calls(context, &Vec::from_iter(sought))?;
        unexplained.extend(self.leftovers.iter().cloned());
        Ok(unexplained)
    }

    pub fn keys(&self, map: &Dependencies) -> Vec<i64> {
        self.named.iter().map(|&at| node_key(&map.nodes[at].id)).collect()
    }

    pub fn names<'a>(&self, map: &'a Dependencies) -> BTreeSet<(Family, &'a str)> {
        self.named.iter().filter_map(|&node| map.called_as(node)).collect()
    }
}

impl Gone {
    fn of(map: &Dependencies, change: &Change) -> Option<Self> {
        let old = change.old.as_ref().filter(|_| change.is_gone())?;
        let uses = change.untouched.iter().filter_map(|stale| {
            Some(Use {
                user: map.find(&stale.site.id)?,
                kind: stale.edge,
                evidence: stale.evidence,
            })
        });
        let uses: Vec<_> = uses.collect();
        let (id, name, file) = (old.id.clone(), old.name.clone(), old.file.clone());
        (!uses.is_empty()).then_some(Self { id, name, file, line: old.line, uses })
    }
}
