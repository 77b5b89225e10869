//! Decides whether a path may appear in an answer, for paths that do not come from a walk of the
//! tree.

use std::fmt;
use std::path::{Path, PathBuf};

use kg_model::RepoPath;
use rustc_hash::FxHashMap;

use super::rules::{KGIGNORE, RuleSources, Rules, Verdict};
use crate::is_secret;

/// Applies today's ignore rules to any path, even one that exists only in a commit.
pub struct Gate {
    root: PathBuf,
    /// `None` for a folder that is left out.
    folders: FxHashMap<RepoPath, Option<Rules>>,
}

impl Gate {
    /// `root` is canonical.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), folders: FxHashMap::default() }
    }

    /// Whether the file at `path` is neither ignored nor named as a secret.
    pub fn admits(&mut self, path: &RepoPath) -> bool {
        if is_secret(path) {
            return false;
        }
        let unknown = path.ancestors().take_while(|folder| !self.folders.contains_key(folder));
        for folder in Vec::from_iter(unknown).into_iter().rev() {
            let rules = self.rules_in(&folder);
            self.folders.insert(folder, rules);
        }
        let rules = self.folders[&path.folder()].as_ref();
        rules.is_some_and(|rules| rules.verdict(path.file_name(), false) != Verdict::Ignored)
    }

    /// The rules of the parent folder must be in `folders` already.
    fn rules_in(&self, folder: &RepoPath) -> Option<Rules> {
        let (name, reading) = (folder.file_name(), &mut RuleSources::default());
        let rules = if folder.is_root() {
            Rules::above(&self.root, reading)
        } else {
            let outer = self.folders[&folder.folder()].as_ref().filter(|_| name != ".git")?;
            let verdict = Some(outer.verdict(name, true)).filter(|it| *it != Verdict::Ignored)?;
            outer.below(name.as_bytes(), verdict)
        };
        let on_disk = folder.on_disk(&self.root);
        rules.enter(&on_disk, |name| on_disk.join(name).symlink_metadata().is_ok(), reading)
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("root", &self.root).finish_non_exhaustive()
    }
}

/// Whether the `.kgignore` files of a commit hide `path`, or a folder between `root` and it.
///
/// Both paths start at the top of the worktree, as do those that `read` gets.
pub(crate) fn is_kgignored(
    path: &RepoPath,
    root: &RepoPath,
    read: impl Fn(&RepoPath) -> Option<String>,
) -> bool {
    let (mut rules, mut way) = (Rules::default(), Vec::from_iter(path.ancestors()));
    way.reverse();
    way.push(path.clone());
    way.windows(2).any(|step| {
        if let Some(text) = step[0].join(KGIGNORE).as_ref().and_then(&read) {
            rules.add_kgignore(&text);
        }
        let name = step[1].file_name().as_bytes();
        let verdict = rules.by_files(name, step[1] != *path);
        rules = rules.below(name, verdict);
        verdict == Verdict::Ignored && !root.is_within(&step[1])
    })
}
