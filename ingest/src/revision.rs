//! Writes out the sources of another commit, so that they can be read like a checkout.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use kg_languages::manifests::may_shape_layout;
use kg_languages::{Syntax, listed_as};
use kg_model::RepoPath;

use crate::git::{EntryKind, Git, GitError};
use crate::{Gate, Worktree};

/// The ignore files to export. A commit's `.gitignore` is not needed, since all files of a commit
/// are tracked.
const RULES: [&str; 2] = [".kgignore", ".ignore"];

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("git has no commit `{0}` here")]
    Unknown(String),
    #[error("{0}")]
    Git(#[from] GitError),
    #[error("cannot write out that commit: {0}")]
    Io(#[from] io::Error),
}

/// Fills `into` with the files below `root` as they were at `revision`, and returns its commit.
///
/// It leaves out what the checkout does: files that are ignored today or named as secrets, those
/// outside a sparse checkout, and submodules that are not checked out.
pub fn export_revision(root: &Path, revision: &str, into: &Path) -> Result<String, RevisionError> {
    let worktree = Worktree::enclosing(root);
    let git = Git::at(worktree.as_ref().map_or(root, Worktree::top));
    let commit = git.commit(revision)?.ok_or_else(|| RevisionError::Unknown(revision.into()))?;
    Export { root, into, gate: Gate::new(root) }.add(&git, &commit)?;
    // A `.git` folder and a rule that allows everything keep out the ignore rules of outer folders
    // and the user's global ones.
    fs::create_dir_all(into.join(".git"))?;
    fs::write(into.join(".gitignore"), "!*\n")?;
    Ok(commit)
}

struct Export<'a> {
    root: &'a Path,
    into: &'a Path,
    gate: Gate,
}

impl Export<'_> {
    fn add(&mut self, git: &Git, commit: &str) -> Result<(), GitError> {
        let folder = RepoPath::below(git.top(), self.root).unwrap_or_default();
        let (tree, (_, absent)) = (git.tree(commit, &folder)?, git.index(&folder)?);
        let (mut paths, mut objects) = (Vec::new(), Vec::new());
        for (in_git, entry) in tree.iter().filter(|(path, _)| !absent.contains(*path)) {
            let Some(path) = RepoPath::below(self.root, &in_git.on_disk(git.top())) else {
                continue;
            };
            match entry.kind {
                EntryKind::Submodule => {
                    git.submodule(in_git).iter().try_for_each(|it| self.add(it, &entry.object))?;
                }
                EntryKind::File if self.is_wanted(&path) => {
                    paths.push(path);
                    objects.push(entry.object.as_str());
                }
                _ => {}
            }
        }
        git.blobs(&[commit], &objects, |at, content| {
            fs::create_dir_all(paths[at].folder().on_disk(self.into))?;
            io::copy(content, &mut File::create(paths[at].on_disk(self.into))?).map(drop)
        })
    }

    fn is_wanted(&mut self, path: &RepoPath) -> bool {
        let name = path.file_name();
        let is_read =
            may_shape_layout(path) || listed_as(path).is_some() || Syntax::of(path).is_some();
        RULES.contains(&name) || is_read && self.gate.admits(path)
    }
}
