//! The little that discovery and freshness need from git, read straight from its files.

mod command;

use std::path::{Path, PathBuf};

use kg_model::RepoPath;
use serde::{Deserialize, Serialize};

pub use self::command::GitError;
pub(crate) use self::command::{Entries, Entry, EntryKind, Git};
use crate::source::read_regular_file;

/// A folder with a `.git` folder or a `.git` file.
#[derive(Clone, Debug)]
pub struct Worktree {
    top: PathBuf,
    git_dir: PathBuf,
}

/// What is checked out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<String>,
    /// `None` before the first commit, and where references are kept in a reftable.
    pub commit: Option<String>,
}

impl Worktree {
    /// The nearest worktree that holds `folder`, which must be absolute.
    pub fn enclosing(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Where its `HEAD` lies.
    pub fn git_folder(&self) -> &Path {
        &self.git_dir
    }

    pub fn head(&self) -> Head {
        let text = read_regular_file(&self.git_dir.join("HEAD")).unwrap_or_default();
        match text.trim().strip_prefix("ref: ") {
            None => Head { branch: None, commit: object_name(&text) },
            Some("refs/heads/.invalid") => Head::default(),
            Some(reference) => Head {
                branch: reference.strip_prefix("refs/heads/").map(String::from),
                commit: self.resolve(reference),
            },
        }
    }

    /// The files below `root` that a sparse checkout leaves off the disk, with paths from there.
    pub fn left_out(&self, root: &Path) -> Result<Vec<RepoPath>, GitError> {
        if !self.is_sparse() {
            return Ok(Vec::new());
        }
        let folder = RepoPath::below(&self.top, root).unwrap_or_default();
        let (_, absent) = Git::at(&self.top).index(&folder)?;
        let paths = absent.iter().filter_map(|it| RepoPath::below(root, &it.on_disk(&self.top)));
        Ok(paths.collect())
    }

    fn is_sparse(&self) -> bool {
        let is_on = |file: PathBuf| {
            let text = read_regular_file(&file).unwrap_or_default().to_ascii_lowercase();
            text.lines().any(|line| line.replace([' ', '\t'], "") == "sparsecheckout=true")
        };
        self.git_dir.join("info/sparse-checkout").exists()
            && [self.git_dir.join("config.worktree"), self.common_dir().join("config")]
                .into_iter()
                .any(is_on)
    }

    pub(crate) fn at(folder: &Path) -> Option<Self> {
        let dot_git = folder.join(".git");
        let git_dir = if dot_git.is_dir() {
            dot_git
        } else {
            folder.join(read_regular_file(&dot_git).ok()?.strip_prefix("gitdir:")?.trim())
        };
        Some(Self { top: folder.to_path_buf(), git_dir })
    }

    /// Whether `git worktree add` made this, rather than a clone or a submodule.
    pub(crate) fn is_linked(&self) -> bool {
        !self.git_dir.ends_with(".git")
            && self.git_dir.parent().is_some_and(|parent| parent.ends_with("worktrees"))
    }

    pub(crate) fn exclude_file(&self) -> PathBuf {
        self.common_dir().join("info/exclude")
    }

    /// The files of the repository that say what is tracked, and where more rules are.
    pub(crate) fn own_settings(&self) -> impl Iterator<Item = PathBuf> {
        let link = Some(self.top.join(".git")).filter(|link| link.is_file());
        let own = ["index", "config.worktree"].map(|name| self.git_dir.join(name));
        own.into_iter().chain([self.common_dir().join("config")]).chain(link)
    }

    /// The git folder that all worktrees of the repository share.
    fn common_dir(&self) -> PathBuf {
        match read_regular_file(&self.git_dir.join("commondir")) {
            Ok(relative) => self.git_dir.join(relative.trim()),
            Err(_) => self.git_dir.clone(),
        }
    }

    fn resolve(&self, reference: &str) -> Option<String> {
        let common = self.common_dir();
        if let Ok(loose) = read_regular_file(&RepoPath::new(reference)?.on_disk(&common)) {
            return object_name(&loose);
        }
        let packed = read_regular_file(&common.join("packed-refs")).ok()?;
        packed
            .lines()
            .find_map(|line| object_name(line.strip_suffix(reference)?.strip_suffix(' ')?))
    }
}

fn object_name(text: &str) -> Option<String> {
    let name = text.trim();
    let is_hash = matches!(name.len(), 40 | 64) && name.bytes().all(|b| b.is_ascii_hexdigit());
    is_hash.then(|| name.to_owned())
}
