//! The files that differ between two commits, or between a commit and the working tree.

mod deltas;
mod renames;

use std::ops::Range;
use std::path::Path;

use git2::{DiffOptions, Patch};
use kg_languages::{language_of, listed_as};
use kg_model::RepoPath;

use self::deltas::{Delta, Head, Side};
use crate::git::{Git, GitError};
use crate::{Gate, ReadError, Text, Worktree};

#[derive(Debug, thiserror::Error)]
pub enum DiffError {
    #[error("this checkout is not in a git repository")]
    NoRepository,
    #[error("this branch has no commit yet")]
    Unborn,
    #[error("git has no commit `{revision}` here")]
    Unknown { revision: String, is_shallow: bool },
    #[error("`{left}` and `{right}` have no commit in common here")]
    NoMergeBase { left: String, right: String, is_shallow: bool },
    #[error("{0}")]
    Git(#[from] GitError),
    #[error("cannot compare two versions of a file: {}", .0.message())]
    Lines(#[from] git2::Error),
}

/// What differs below a root.
#[derive(Debug)]
pub struct Comparison {
    /// The commit that the changes start from.
    pub base: String,
    /// The commit that they lead to. `None` for the working tree.
    pub head: Option<String>,
    pub files: Vec<ChangedFile>,
    /// How many more files of those commits differ, but are ignored or named as secrets.
    pub hidden: usize,
}

/// A changed file. At least one of its two versions is present.
#[derive(Debug)]
pub struct ChangedFile {
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// In order. Empty unless kg parses both versions.
    pub hunks: Vec<Hunk>,
}

#[derive(Debug)]
pub struct Version {
    pub path: RepoPath,
    /// The text, decoded as for indexing. A file that is not source counts as missing.
    pub text: Result<Text, ReadError>,
}

/// Lines that were replaced, and those that replace them. An empty range lies before its start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

/// `A..B` and `A...B` compare B with the merge base of the two. One revision compares the working
/// tree, untracked files included, with the merge base of that revision and `HEAD`.
/// `REV^!` compares a commit with its first parent.
pub fn compare(root: &Path, revision: &str) -> Result<Comparison, DiffError> {
    let worktree = Worktree::enclosing(root).ok_or(DiffError::NoRepository)?;
    let git = Git::at(worktree.top());
    let spelled = revision.strip_suffix("^!").map_or(revision.into(), |it| format!("{it}^..{it}"));
    let range = spelled.split_once("...").or(spelled.split_once(".."));
    let (left, right) = range.unwrap_or((revision, "HEAD"));
    let [left, right] = [left, right].map(|side| if side.is_empty() { "HEAD" } else { side });
    let tip = commit(&git, right)?;
    let Some(base) = git.line(&["merge-base", &commit(&git, left)?, &tip])? else {
        let (left, right, is_shallow) = (left.into(), right.into(), is_shallow(&git));
        return Err(DiffError::NoMergeBase { left, right, is_shallow });
    };
    let head = range.map(|_| tip);
    let later = head.as_deref().map_or(Head::WorkingTree, |it| Head::Commit(Some(it)));

    let (mut gate, mut files, mut hidden) = (Gate::new(root), Vec::new(), 0);
    for Delta { old, new } in renames::pair(deltas::between(&git, root, Some(&base), later)?) {
        let mut is_hidden = |side: &Side| side.is_kgignored || !gate.admits(&side.path);
        // A file that was renamed to a secret's name is hidden under its old name too, since it
        // held the same content.
        if new.as_ref().or(old.as_ref()).is_some_and(&mut is_hidden) {
            hidden += usize::from(old.is_some() || head.is_some());
            continue;
        }
        let (mut old, mut new) = (old.filter(|old| !is_hidden(old)).map(version), new.map(version));
        let hunks = match (&old, &new) {
            (Some(Version { text: Ok(old), .. }), Some(Version { text: Ok(new), .. })) => {
                hunks(old.as_written(), new.as_written())?
            }
            _ => Vec::new(),
        };
        // A template has no outline to compare, but its hunks say which uses in it have changed.
        for version in old.iter_mut().chain(&mut new) {
            if !listed_as(&version.path).is_some_and(|it| it.is_code()) {
                version.text = Err(ReadError::NotSource);
            }
        }
        files.push(ChangedFile { old, new, hunks });
    }
    files.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(Comparison { base, head, files, hidden })
}

/// Fails where [`compare`] would, whatever the revision.
pub fn check_readable(worktree: &Worktree) -> Result<(), DiffError> {
    Ok(Git::at(worktree.top()).output(&["rev-parse", "--git-dir"]).map(drop)?)
}

impl ChangedFile {
    /// The path that it has now, or had last.
    pub fn path(&self) -> &RepoPath {
        &self.new.as_ref().or(self.old.as_ref()).expect("a changed file has a version").path
    }

    /// Whether any of these old lines changed, or a line was put between them.
    pub fn touches(&self, old: &Range<u32>) -> bool {
        self.hunks.iter().any(|hunk| hunk.old.start < old.end && old.start < hunk.old.end)
    }

    /// Where an old line is now. One that was replaced gives the start of its replacement.
    pub fn line_now(&self, old: u32) -> u32 {
        match self.hunks.iter().rfind(|hunk| hunk.old.start <= old) {
            None => old,
            Some(hunk) if old < hunk.old.end => hunk.new.start,
            Some(hunk) => old - hunk.old.end + hunk.new.end,
        }
    }
}

fn commit(git: &Git, revision: &str) -> Result<String, DiffError> {
    match git.commit(revision)? {
        Some(commit) => Ok(commit),
        None if git.commit("HEAD")?.is_none() => Err(DiffError::Unborn),
        None => Err(DiffError::Unknown { revision: revision.into(), is_shallow: is_shallow(git) }),
    }
}

fn is_shallow(git: &Git) -> bool {
    git.line(&["rev-parse", "--is-shallow-repository"])
        .is_ok_and(|it| it.as_deref() == Some("true"))
}

fn version(Side { path, bytes, .. }: Side) -> Version {
    let text = match listed_as(&path) {
        Some(language) if bytes.is_ok() || language_of(&path).is_some() => {
            bytes.and_then(|bytes| Text::of_source(&bytes, &path, language))
        }
        _ => Err(ReadError::NotSource),
    };
    Version { path, text }
}

fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>, git2::Error> {
    let mut options = DiffOptions::new();
    options.context_lines(0).force_text(true).ignore_whitespace_eol(true);
    let patch =
        Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))?;
    // For an empty range, git gives the number of the line before it.
    let lines = |start: u32, count: u32| start + u32::from(count == 0)..start + count.max(1);
    let hunk = |at| {
        let (hunk, _) = patch.hunk(at)?;
        let old = lines(hunk.old_start(), hunk.old_lines());
        Ok(Hunk { old, new: lines(hunk.new_start(), hunk.new_lines()) })
    };
    (0..patch.num_hunks()).map(hunk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_move_past_insertions_and_deletions() {
        let hunks = hunks("a\nb\nc\nd\ne\n", "a\nnew\nnew\nb\nd\ne\n").unwrap();
        let file = ChangedFile { old: None, new: None, hunks };
        assert_eq!([1, 2, 4, 5].map(|line| file.line_now(line)), [1, 4, 5, 6]);
        let touched = [1..2, 2..3, 1..3, 3..4, 4..6].map(|lines| file.touches(&lines));
        assert_eq!(touched, [false, false, true, true, false]);
    }
}
