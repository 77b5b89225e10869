//! Reads from git's history who changed which file and symbol, and when.
//!
//! [`Repository::log`] reads each commit into a [`Record`], which a caller can cache permanently.
//! [`Repository::trace`] then follows today's files and symbols back through those records.

mod co_change;
mod edits;
mod lines;
mod log;
mod mailmap;
mod messages;
mod record;
mod shadow;
mod trace;
mod trees;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use git2::{ErrorCode, Oid, Tree};
use kg_model::RepoPath;
use serde::{Deserialize, Serialize};

pub use self::edits::{EditedFile, Summary};
pub use self::log::{Gaps, Log, MAX_COMMITS, RecordStore};
pub use self::messages::Message;
pub use self::record::{CommitId, Record};
use self::shadow::ShadowRepository;
pub use self::trace::{TracedFile, TracedSymbol};
use crate::git::Git;
use crate::source::read_regular_file;
use crate::{GitError, Worktree};

const RECENT_SECONDS: i64 = 365 * 24 * 60 * 60;

/// The history of one root, which may lie anywhere in its worktree.
pub struct Repository {
    git: git2::Repository,
    /// Keeps the temporary repository alive for as long as `git` reads it.
    _shadow: Option<ShadowRepository>,
    /// The root's path, relative to the top of the worktree.
    folder: RepoPath,
    head: Oid,
    head_time: i64,
    state: State,
}

/// All that decides what a history says, apart from the files that are traced through it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    head: CommitId,
    /// The commits whose parents a shallow clone lacks.
    boundary: BTreeSet<CommitId>,
    mailmap: String,
    /// When the pack folder last changed. A fetch can add missing objects to a partial clone
    /// without changing anything else.
    packs_changed_at: Option<SystemTime>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoHistory {
    #[error("the root is not in a git repository")]
    NoRepository,
    #[error("the branch has no commit yet")]
    Unborn,
    #[error("the git repository cannot be read: {}", .0.message())]
    Unreadable(#[from] git2::Error),
    #[error("the git repository cannot be read: {0}")]
    Refused(#[from] GitError),
}

impl Repository {
    /// `root` is canonical.
    pub fn open(root: &Path) -> Result<Self, NoHistory> {
        let worktree = Worktree::enclosing(root).ok_or(NoHistory::NoRepository)?;
        let top = worktree.top().to_owned();
        let folder = RepoPath::below(&top, root)
            .ok_or_else(|| git2::Error::from_str("the root's path in it is not Unicode"))?;
        // Hashing each object again costs more than reading it, and git does not do so either.
        git2::opts::strict_hash_verification(false);
        let (git, shadow) = match git2::Repository::open(&top) {
            Ok(git) => (git, None),
            Err(_) => {
                let shadow = ShadowRepository::of(&Git::at(&top))?;
                (git2::Repository::open_bare(shadow.folder.path())?, Some(shadow))
            }
        };
        let common_dir = shadow.as_ref().map_or(git.commondir(), |it| &it.common_dir);
        let (head, head_time) = match git.head().and_then(|head| head.peel_to_commit()) {
            Err(error) if error.code() == ErrorCode::UnbornBranch => return Err(NoHistory::Unborn),
            commit => commit.map(|commit| (commit.id(), commit.time().seconds()))?,
        };
        let shallow = read_regular_file(&common_dir.join("shallow")).unwrap_or_default();
        let boundary =
            shallow.lines().filter_map(|line| Oid::from_str_ext(line, git.object_format()).ok());
        let packs = common_dir.join("objects/pack").metadata();
        let state = State {
            head: head.into(),
            boundary: boundary.map(CommitId::from).collect(),
            mailmap: read_regular_file(&top.join(".mailmap")).unwrap_or_default(),
            packs_changed_at: packs.and_then(|packs| packs.modified()).ok(),
        };
        Ok(Self { git, _shadow: shadow, folder, head, head_time, state })
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The root's path, relative to the top of the worktree.
    pub fn folder(&self) -> &RepoPath {
        &self.folder
    }

    /// Where the year up to `HEAD` starts, in seconds since 1970.
    pub fn recent_since(&self) -> i64 {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        self.head_time.clamp(0, now) - RECENT_SECONDS
    }
}

/// The root's tree in a commit. `None` when the commit has no such folder.
fn root_tree<'a>(
    git: &'a git2::Repository,
    commit: Oid,
    folder: &RepoPath,
) -> Result<Option<Tree<'a>>, git2::Error> {
    let top = git.find_commit(commit)?.tree()?;
    if folder.is_root() {
        return Ok(Some(top));
    }
    let entry = trees::entry_at(git, &top, folder.as_str())?;
    entry.filter(trees::Entry::is_folder).map(|entry| git.find_tree(entry.id)).transpose()
}
