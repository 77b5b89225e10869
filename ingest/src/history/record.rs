//! One commit, read alone. Nothing in a record depends on later commits, so it never goes stale.

use git2::{Error, Oid, Repository, Tree};
use kg_model::RepoPath;
use serde::{Deserialize, Serialize};

use super::lines::{self, Hunk};
use super::messages::{shown, split_message};
use super::root_tree;
use super::trees::{self, Difference, Version};
use crate::source::text_of;

const MAX_SUBJECT_CHARS: usize = 200;

/// A commit's SHA-1, or the first 20 bytes of its SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommitId([u8; 20]);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub(super) id: CommitId,
    pub(super) sha: String,
    pub(super) parents: Vec<CommitId>,
    pub(super) time: i64,
    /// The author as the commit has it. The mailmap is applied later, since it may change.
    pub(super) author: String,
    pub(super) email: String,
    pub(super) subject: String,
    /// Whether any file below the root differs from the first parent, source or not.
    pub(super) changes_root: bool,
    /// The source files that differ from the first parent, apart from removed ones.
    pub(super) changes: Vec<Change>,
    pub(super) extent: Extent,
}

/// How much of a commit the clone holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Extent {
    Whole,
    /// It is known which files changed, but not in which lines.
    Paths,
    /// Its trees or its parents are missing.
    Nothing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub path: RepoPath,
    /// The file's earlier versions. A new file has none, and only a merge has several.
    pub origins: Vec<Origin>,
    /// The length of a new file.
    pub new_lines: u32,
}

/// A file as one parent has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    pub parent: usize,
    pub path: RepoPath,
    /// `None` when either side is missing or is not text.
    pub hunks: Option<Vec<Hunk>>,
}

impl From<Oid> for CommitId {
    fn from(oid: Oid) -> Self {
        Self(oid.as_bytes().first_chunk().copied().unwrap_or_default())
    }
}

impl Record {
    pub fn id(&self) -> CommitId {
        self.id
    }

    /// `is_boundary` says that a shallow clone ends here, so that every file would look new.
    pub(super) fn read(
        git: &Repository,
        oid: Oid,
        folder: &RepoPath,
        is_boundary: bool,
    ) -> Result<Self, Error> {
        let commit = git.find_commit(oid)?;
        let author = commit.author();
        let (subject, _) = split_message(commit.message_bytes());
        let mut record = Self {
            id: oid.into(),
            sha: oid.to_string(),
            parents: commit.parent_ids().map(CommitId::from).collect(),
            time: commit.time().seconds(),
            author: shown(author.name_bytes()),
            email: shown(author.email_bytes()),
            subject: subject.chars().take(MAX_SUBJECT_CHARS).collect(),
            changes_root: true,
            changes: Vec::new(),
            extent: Extent::Nothing,
        };
        if !is_boundary && let Err(error) = record.compare(git, &commit, folder) {
            tracing::debug!("cannot read the changes of {oid}: {error}");
        }
        Ok(record)
    }

    fn compare(
        &mut self,
        git: &Repository,
        commit: &git2::Commit,
        folder: &RepoPath,
    ) -> Result<(), Error> {
        let tree = root_tree(git, commit.id(), folder)?;
        let parents = commit.parent_ids().map(|parent| root_tree(git, parent, folder));
        let parents = parents.collect::<Result<Vec<_>, _>>()?;
        let first = parents.first().and_then(Option::as_ref);
        self.changes_root = first.map(Tree::id) != tree.as_ref().map(Tree::id);
        let mut extent = Extent::Whole;
        let differences = trees::differences(git, first, tree.as_ref(), &mut extent)?;
        let others = parents.iter().map(|_| None).collect();
        let mut reader = Reader { git, tree, parents, others, extent };
        let changes = differences.into_iter().map(|difference| reader.change(difference));
        self.changes = changes.collect::<Result<_, _>>()?;
        self.extent = reader.extent;
        Ok(())
    }
}

struct Reader<'a> {
    git: &'a Repository,
    tree: Option<Tree<'a>>,
    parents: Vec<Option<Tree<'a>>>,
    /// How the commit differs from each parent, worked out only to find a file under another name.
    others: Vec<Option<Vec<Difference>>>,
    extent: Extent,
}

impl Reader<'_> {
    fn change(&mut self, Difference { old, new }: Difference) -> Result<Change, Error> {
        let mut olds = Vec::from_iter(old.map(|old| (0, old)));
        for parent in 1..self.parents.len() {
            olds.extend(self.version_in(parent, &new.path)?.map(|old| (parent, old)));
        }
        // As in `git log PATH`, a file that a merge takes unchanged from one side has only that
        // side's history.
        if let Some(same) = olds.iter().position(|(_, old)| old.blob == new.blob) {
            let (parent, Version { path, .. }) = olds.swap_remove(same);
            let origins = vec![Origin { parent, path, hunks: Some(Vec::new()) }];
            return Ok(Change { path: new.path, origins, new_lines: 0 });
        }
        let text = self.text(new.blob);
        let mut origins = Vec::new();
        for (parent, Version { path, blob }) in olds {
            let texts = self.text(blob).zip(text.as_deref());
            let hunks = texts.map(|(old, new)| lines::hunks(&old, new)).transpose()?;
            origins.push(Origin { parent, path, hunks });
        }
        let new_lines = text.filter(|_| origins.is_empty()).map_or(0, |it| it.lines().count());
        Ok(Change { path: new.path, origins, new_lines: new_lines as u32 })
    }

    fn version_in(&mut self, parent: usize, path: &RepoPath) -> Result<Option<Version>, Error> {
        let old = self.parents[parent].as_ref();
        if let Some(version) = trees::version_at(self.git, old, path)? {
            return Ok(Some(version));
        }
        if self.others[parent].is_none() {
            let found = trees::differences(self.git, old, self.tree.as_ref(), &mut self.extent)?;
            self.others[parent] = Some(found);
        }
        let mut differences = self.others[parent].iter().flatten();
        Ok(differences.find(|it| it.new.path == *path).and_then(|it| it.old.clone()))
    }

    fn text(&mut self, blob: Oid) -> Option<String> {
        let blob = self.git.find_blob(blob).inspect_err(|_| self.extent = Extent::Paths).ok()?;
        text_of(blob.content())
    }
}
