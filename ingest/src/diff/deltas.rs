//! The paths that differ between two states of a repository and of its submodules, with their bytes.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::path::Path;

use kg_model::RepoPath;

use crate::discover::is_kgignored;
use crate::git::{Entries, Entry, EntryKind, Git, GitError};
use crate::source::{MAX_FILE_BYTES, read_bytes, text_of};
use crate::{ReadError, check_real_path};

/// A changed file. At least one of its two sides is present.
pub(super) struct Delta {
    pub old: Option<Side>,
    pub new: Option<Side>,
}

pub(super) struct Side {
    /// The path, relative to the root.
    pub path: RepoPath,
    pub bytes: Result<Vec<u8>, ReadError>,
    /// A `.kgignore` in one of the compared commits hides the file. The working tree may lack both
    /// the file and that rule.
    pub is_kgignored: bool,
}

/// The later of two states.
#[derive(Clone, Copy)]
pub(super) enum Head<'a> {
    WorkingTree,
    /// `None` for a submodule that is not there.
    Commit(Option<&'a str>),
}

/// `base` is `None` for a submodule that is new. Renames are not looked for.
pub(super) fn between(
    git: &Git,
    root: &Path,
    base: Option<&str>,
    head: Head,
) -> Result<Vec<Delta>, GitError> {
    let folder = RepoPath::below(git.top(), root).unwrap_or_default();
    let tree = |commit: Option<&str>| commit.map_or(Ok(Entries::new()), |it| git.tree(it, &folder));
    let old = tree(base)?;
    let (new, absent) = match head {
        Head::WorkingTree => git.index(&folder)?,
        Head::Commit(commit) => (tree(commit)?, Default::default()),
    };
    let differs = |path: &&RepoPath| old.get(*path) != new.get(*path);
    let mut paths: BTreeSet<_> = old.keys().chain(new.keys()).filter(differs).cloned().collect();
    let is_on_disk = |path: &RepoPath| matches!(head, Head::WorkingTree) && !absent.contains(path);
    if matches!(head, Head::WorkingTree) {
        paths.extend(git.dirty(base.unwrap_or("HEAD"), &folder)?);
    }
    let file = |entry: &&Entry| entry.kind != EntryKind::Submodule;
    let sides = |path| {
        [old.get(path), new.get(path).filter(|_| !is_on_disk(path))].map(|it| it.filter(file))
    };

    let head_commit = if let Head::Commit(commit) = head { commit } else { None };
    let commits = Vec::from_iter(base.into_iter().chain(head_commit));
    let stored = paths.iter().flat_map(&sides).flatten();
    let blobs = contents(git, &commits, stored)?;
    let rules = commits.iter().map(|commit| rules_in(git, commit, &folder));
    let rules = rules.collect::<Result<Vec<_>, _>>()?;

    let mut deltas = Vec::new();
    for in_git in &paths {
        let Some(path) = RepoPath::below(root, &in_git.on_disk(git.top())) else { continue };
        let [before, after] = sides(in_git).map(|entry| entry.map(|it| blobs[&*it.object].clone()));
        let after = if is_on_disk(in_git) { on_disk(git.top(), in_git) } else { after };
        let is_kgignored =
            rules.iter().any(|it| is_kgignored(in_git, &folder, |file| it.get(file).cloned()));
        let side = |bytes| Side { path: path.clone(), bytes, is_kgignored };
        if !is_same(&before, &after) {
            deltas.push(Delta { old: before.map(side), new: after.map(side) });
        }
    }
    fn commit_of<'e>(entries: &'e Entries, path: &RepoPath) -> Option<&'e str> {
        entries.get(path).filter(|it| it.kind == EntryKind::Submodule).map(|it| it.object.as_str())
    }
    let submodules = old.iter().chain(&new).filter(|(_, entry)| !file(entry));
    for path in BTreeSet::from_iter(submodules.map(|(path, _)| path)) {
        let head = if is_on_disk(path) { head } else { Head::Commit(commit_of(&new, path)) };
        if let Some(git) = git.submodule(path).filter(|_| is_on_disk(path) || differs(&path)) {
            deltas.extend(between(&git, root, commit_of(&old, path), head)?);
        }
    }
    Ok(deltas)
}

type Bytes = Result<Vec<u8>, ReadError>;

/// Git may check a file out with other line ends than it stores.
fn is_same(before: &Option<Bytes>, after: &Option<Bytes>) -> bool {
    match (before, after) {
        (Some(Ok(before)), Some(Ok(after))) => {
            let is_kept = |byte: &&u8| **byte != b'\r';
            before.iter().filter(is_kept).eq(after.iter().filter(is_kept))
        }
        (Some(Err(before)), Some(Err(after))) => before == after && *before == ReadError::symlink(),
        (before, after) => before.is_none() && after.is_none(),
    }
}

fn on_disk(top: &Path, path: &RepoPath) -> Option<Bytes> {
    // Git tracks no files behind a symlink to a folder.
    if !path.folder().is_root() {
        check_real_path(top, &path.folder()).ok()?;
    }
    let file = path.on_disk(top);
    file.symlink_metadata().is_ok_and(|it| !it.is_dir()).then(|| read_bytes(&file))
}

/// Reads the blobs, by object id. One byte more than the limit is read, so that an oversized blob
/// is refused like an oversized file.
fn contents<'e>(
    git: &Git,
    commits: &[&str],
    entries: impl Iterator<Item = &'e Entry>,
) -> Result<HashMap<&'e str, Bytes>, GitError> {
    let (files, links): (Vec<_>, Vec<_>) = entries.partition(|it| it.kind == EntryKind::File);
    let objects = Vec::from_iter(files.iter().map(|it| it.object.as_str()));
    let mut blobs =
        HashMap::from_iter(links.iter().map(|it| (it.object.as_str(), Err(ReadError::symlink()))));
    git.blobs(commits, &objects, |at, content| {
        let mut bytes = Vec::new();
        content.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        blobs.insert(objects[at], Ok(bytes));
        Ok(())
    })?;
    Ok(blobs)
}

/// The text of each `.kgignore` of a commit, in and above `folder`.
fn rules_in(
    git: &Git,
    commit: &str,
    folder: &RepoPath,
) -> Result<HashMap<RepoPath, String>, GitError> {
    let mut tree = git.tree(commit, &RepoPath::default())?;
    tree.retain(|path, entry| {
        let is_near = path.is_within(folder) || folder.is_within(&path.folder());
        path.file_name() == ".kgignore" && entry.kind == EntryKind::File && is_near
    });
    let blobs = contents(git, &[commit], tree.values())?;
    let text = |entry: &Entry| text_of(blobs[&*entry.object].as_ref().ok()?);
    Ok(tree.iter().filter_map(|(path, entry)| Some((path.clone(), text(entry)?))).collect())
}
