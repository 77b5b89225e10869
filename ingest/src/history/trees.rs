//! Which source files differ between two trees, and what they were called before.

use std::cmp::Ordering;

use git2::{Delta, DiffFindOptions, DiffOptions, Error, Oid, Repository, Tree, TreeEntry};
use kg_languages::listed_as;
use kg_model::RepoPath;
use rustc_hash::FxHashMap;

use super::record::Extent;

const TYPE_BITS: i32 = 0o170_000;
const FOLDER: i32 = 0o040_000;
const REGULAR_FILE: i32 = 0o100_000;
/// Bounds the recursion. It is deeper than any real tree, and well within the stack.
const MAX_DEPTH: usize = 256;
/// This is git's default too.
const MAX_RENAME_CANDIDATES: usize = 1000;

#[derive(Clone, Debug)]
pub(super) struct Version {
    pub path: RepoPath,
    pub blob: Oid,
}

/// A file that was added, edited or renamed.
pub(super) struct Difference {
    pub old: Option<Version>,
    pub new: Version,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub id: Oid,
    mode: i32,
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.mode & TYPE_BITS == FOLDER
    }

    fn is_file(&self) -> bool {
        self.mode & TYPE_BITS == REGULAR_FILE
    }

    fn of(entry: &TreeEntry) -> Self {
        Self { id: entry.id(), mode: entry.filemode() }
    }
}

/// Unlike libgit2's own look-up, this tells a path that is not there from a tree that is missing.
pub(super) fn entry_at(git: &Repository, tree: &Tree, path: &str) -> Result<Option<Entry>, Error> {
    let Some((folder, rest)) = path.split_once('/') else {
        return Ok(tree.get_name(path).as_ref().map(Entry::of));
    };
    match entry_at(git, tree, folder)?.filter(Entry::is_folder) {
        Some(folder) => entry_at(git, &git.find_tree(folder.id)?, rest),
        None => Ok(None),
    }
}

pub(super) fn version_at(
    git: &Repository,
    tree: Option<&Tree>,
    path: &RepoPath,
) -> Result<Option<Version>, Error> {
    let entry = tree.map(|tree| entry_at(git, tree, path.as_str())).transpose()?.flatten();
    Ok(entry.filter(Entry::is_file).map(|entry| Version { path: path.clone(), blob: entry.id }))
}

/// Lowers `extent` when the clone lacks the contents to look for renames in.
pub(super) fn differences(
    git: &Repository,
    old: Option<&Tree>,
    new: Option<&Tree>,
    extent: &mut Extent,
) -> Result<Vec<Difference>, Error> {
    let mut walk = Walk { git, differences: Vec::new(), removed: Vec::new() };
    walk.compare(&RepoPath::default(), old, new, 0)?;
    let Walk { mut differences, mut removed, .. } = walk;
    pair_identical(&mut differences, &mut removed);
    if let Err(error) = pair_similar(git, [old, new], &mut differences, &removed) {
        tracing::debug!("cannot look for renames: {error}");
        *extent = Extent::Paths;
    }
    Ok(differences)
}

/// libgit2's diff visits every file of both trees. This one enters only folders that differ.
struct Walk<'a> {
    git: &'a Repository,
    differences: Vec<Difference>,
    removed: Vec<Version>,
}

impl Walk<'_> {
    fn compare(
        &mut self,
        folder: &RepoPath,
        old: Option<&Tree>,
        new: Option<&Tree>,
        depth: usize,
    ) -> Result<(), Error> {
        let mut olds = old.into_iter().flat_map(Tree::iter).peekable();
        let mut news = new.into_iter().flat_map(Tree::iter).peekable();
        loop {
            let order = match (olds.peek(), news.peek()) {
                (None, None) => return Ok(()),
                (Some(old), Some(new)) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let pair = [olds.next_if(|_| order.is_le()), news.next_if(|_| order.is_ge())];
            let [old, new] = pair.each_ref().map(|entry| entry.as_ref().map(Entry::of));
            if old.map(|it| it.id) == new.map(|it| it.id) {
                continue;
            }
            let name = pair.iter().flatten().find_map(|it| str::from_utf8(it.name_bytes()).ok());
            let Some(path) = name.and_then(|name| folder.join(name)) else { continue };
            if !old.or(new).is_some_and(|entry| entry.is_folder()) {
                self.note(path, old, new);
            } else if depth < MAX_DEPTH {
                let [old, new] = [old, new].map(|it| it.map(|it| self.git.find_tree(it.id)));
                let (old, new) = (old.transpose()?, new.transpose()?);
                self.compare(&path, old.as_ref(), new.as_ref(), depth + 1)?;
            }
        }
    }

    fn note(&mut self, path: RepoPath, old: Option<Entry>, new: Option<Entry>) {
        if !listed_as(&path).is_some_and(kg_model::Language::is_code) {
            return;
        }
        let version = |entry: Entry| Version { path: path.clone(), blob: entry.id };
        match [old, new].map(|entry| entry.filter(Entry::is_file).map(version)) {
            [old, Some(new)] => self.differences.push(Difference { old, new }),
            [old, None] => self.removed.extend(old),
        }
    }
}

/// Of several removed files with the same content, one with the same name is the likeliest.
fn pair_identical(differences: &mut [Difference], removed: &mut Vec<Version>) {
    let mut by_blob = FxHashMap::<Oid, Vec<Version>>::default();
    for version in removed.drain(..) {
        by_blob.entry(version.blob).or_default().push(version);
    }
    for needs_same_name in [true, false] {
        for Difference { old, new } in differences.iter_mut().filter(|it| it.old.is_none()) {
            let Some(twins) = by_blob.get_mut(&new.blob) else { continue };
            let fits =
                |it: &Version| !needs_same_name || it.path.file_name() == new.path.file_name();
            *old = twins.iter().position(fits).map(|at| twins.remove(at));
        }
    }
    removed.extend(by_blob.into_values().flatten());
}

fn pair_similar(
    git: &Repository,
    [old, new]: [Option<&Tree>; 2],
    differences: &mut [Difference],
    removed: &[Version],
) -> Result<(), Error> {
    let mut added: Vec<_> = differences.iter_mut().filter(|it| it.old.is_none()).collect();
    if added.is_empty() || removed.is_empty() {
        return Ok(());
    }
    let mut options = DiffOptions::new();
    options.disable_pathspec_match(true).skip_binary_check(true);
    for version in added.iter().map(|it| &it.new).chain(removed) {
        options.pathspec(version.path.as_str());
    }
    let mut diff = git.diff_tree_to_tree(old, new, Some(&mut options))?;
    let mut similar = DiffFindOptions::new();
    diff.find_similar(Some(similar.renames(true).rename_limit(MAX_RENAME_CANDIDATES)))?;
    for delta in diff.deltas().filter(|delta| delta.status() == Delta::Renamed) {
        let is_at = |version: &Version, file: git2::DiffFile| {
            file.path_bytes() == Some(version.path.as_str().as_bytes())
        };
        if let Some(renamed) = added.iter_mut().find(|it| is_at(&it.new, delta.new_file())) {
            renamed.old = removed.iter().find(|it| is_at(it, delta.old_file())).cloned();
        }
    }
    Ok(())
}
