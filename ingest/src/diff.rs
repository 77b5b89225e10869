//! The files that differ between two commits, or between a commit and the working tree.

use std::ops::Range;
use std::path::Path;

use git2::{
    DiffFile, DiffFindOptions, DiffOptions, ErrorCode, FileMode, Oid, Patch, Repository, Tree,
};
use kg_model::RepoPath;

use crate::discover::is_kgignored;
use crate::source::text_of;
use crate::{Gate, ReadError, Text, Worktree, check_real_path, language_of, listed_as};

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
    #[error("cannot read the git repository: {}", .0.message())]
    Git(#[from] git2::Error),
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

/// It has at least one of its two versions.
#[derive(Debug)]
pub struct ChangedFile {
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// In order. Empty unless both versions have a text.
    pub hunks: Vec<Hunk>,
}

#[derive(Debug)]
pub struct Version {
    pub path: RepoPath,
    /// As for indexing. A file that is not source counts as missing.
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
///
/// libgit2 compares them, so no hook or filter of the repository runs.
pub fn compare(root: &Path, revision: &str) -> Result<Comparison, DiffError> {
    let worktree = Worktree::enclosing(root).ok_or(DiffError::NoRepository)?;
    let repository = Repository::open(worktree.top())?;
    let folder = RepoPath::below(worktree.top(), root).ok_or(DiffError::NoRepository)?;
    let range = revision.split_once("...").or(revision.split_once(".."));
    let (left, right) = range.unwrap_or((revision, "HEAD"));
    let [left, right] = [left, right].map(|side| if side.is_empty() { "HEAD" } else { side });
    let tip = commit(&repository, right)?;
    let base = match repository.merge_base(commit(&repository, left)?, tip) {
        Err(error) if error.code() == ErrorCode::NotFound => {
            let (left, right, is_shallow) = (left.into(), right.into(), repository.is_shallow());
            return Err(DiffError::NoMergeBase { left, right, is_shallow });
        }
        base => base?,
    };
    let head = range.map(|_| tip);
    Sides { repository: &repository, root, folder }.compare(base, head)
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

fn commit(repository: &Repository, revision: &str) -> Result<Oid, DiffError> {
    let found = repository.revparse_single(revision).and_then(|object| object.peel_to_commit());
    found.map(|commit| commit.id()).map_err(|_| match repository.head() {
        Err(error) if error.code() == ErrorCode::UnbornBranch => DiffError::Unborn,
        _ => DiffError::Unknown { revision: revision.into(), is_shallow: repository.is_shallow() },
    })
}

struct Sides<'a> {
    repository: &'a Repository,
    root: &'a Path,
    /// The root, from the top of the worktree.
    folder: RepoPath,
}

impl Sides<'_> {
    fn compare(&self, base: Oid, head: Option<Oid>) -> Result<Comparison, DiffError> {
        let tree = |commit| self.repository.find_commit(commit)?.tree();
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true);
        options.ignore_filemode(true).ignore_submodules(true);
        if !self.folder.is_root() {
            options.pathspec(self.folder.as_str()).disable_pathspec_match(true);
        }
        let (old_tree, new_tree, options) =
            (tree(base)?, head.map(tree).transpose()?, Some(&mut options));
        let mut diff = match &new_tree {
            Some(new) => self.repository.diff_tree_to_tree(Some(&old_tree), Some(new), options),
            None => self.repository.diff_tree_to_workdir_with_index(Some(&old_tree), options),
        }?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true)))?;
        let (mut gate, mut files, mut hidden) = (Gate::new(self.root), Vec::new(), 0);
        for delta in diff.deltas() {
            let (old, new) = (self.path_of(&delta.old_file()), self.path_of(&delta.new_file()));
            let mut is_hidden = |path: &RepoPath| {
                let mut trees = [&old_tree].into_iter().chain(&new_tree);
                !gate.admits(path) || trees.any(|tree| self.is_kgignored_in(tree, path))
            };
            // A file that became a secret by its new name held that secret before, too.
            if new.as_ref().or(old.as_ref()).is_some_and(&mut is_hidden) {
                hidden += usize::from(old.is_some() || head.is_some());
                continue;
            }
            let old = old.filter(|old| Some(old) == new.as_ref() || !is_hidden(old));
            let old = old.map(|path| self.version(path, &delta.old_file(), false)).transpose()?;
            let new = new.map(|path| self.version(path, &delta.new_file(), head.is_none()));
            let new = new.transpose()?;
            let hunks = match (&old, &new) {
                (None, None) => continue,
                (Some(Version { text: Ok(old), .. }), Some(Version { text: Ok(new), .. })) => {
                    hunks(old.as_written(), new.as_written())?
                }
                _ => Vec::new(),
            };
            files.push(ChangedFile { old, new, hunks });
        }
        let (base, head) = (base.to_string(), head.map(|head| head.to_string()));
        Ok(Comparison { base, head, files, hidden })
    }

    /// `None` where that side has no such file below the root.
    fn path_of(&self, file: &DiffFile<'_>) -> Option<RepoPath> {
        let path = str::from_utf8(file.path_bytes()?).ok().filter(|_| file.exists())?;
        RepoPath::below(Path::new(self.folder.as_str()), Path::new(path))
    }

    /// Another branch may hide a file that this one does not have, and so has no rule for.
    fn is_kgignored_in(&self, tree: &Tree<'_>, path: &RepoPath) -> bool {
        let read = |file: &RepoPath| {
            let blob = tree.get_path(Path::new(file.as_str())).ok()?.id();
            text_of(self.repository.find_blob(blob).ok()?.content())
        };
        self.folder.join(path.as_str()).is_some_and(|path| is_kgignored(&path, &self.folder, read))
    }

    fn version(
        &self,
        path: RepoPath,
        file: &DiffFile<'_>,
        on_disk: bool,
    ) -> Result<Version, DiffError> {
        let text = match listed_as(&path).filter(|language| language.is_code()) {
            None => Err(ReadError::NotSource),
            Some(_) if file.mode() == FileMode::Link && language_of(&path).is_none() => {
                Err(ReadError::NotSource)
            }
            Some(_) if file.mode() == FileMode::Link => Err(ReadError::symlink()),
            Some(language) if on_disk => check_real_path(self.root, &path)
                .and_then(|()| Text::read_source(self.root, &path, language)),
            Some(language) => {
                Text::of_source(self.repository.find_blob(file.id())?.content(), &path, language)
            }
        };
        Ok(Version { path, text })
    }
}

fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>, git2::Error> {
    let mut options = DiffOptions::new();
    options.context_lines(0).force_text(true).ignore_whitespace_eol(true);
    let patch =
        Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))?;
    // Git names the line before an empty range.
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
