//! A typed path → an indexed file, or a folder that holds some.

use std::path::{Component, Path, PathBuf};

use kg_model::RepoPath;
use kg_reply::{Error, ErrorKind};

use crate::Context;

/// Whether `typed` reads as a path rather than as a symbol's name.
pub(super) fn looks_like_one(typed: &str) -> bool {
    typed.contains(['/', '\\'])
        || typed.starts_with('.')
        || RepoPath::new(typed).is_some_and(|path| kg_project::language_of(&path).is_some())
}

/// Such as `package.json`, which would pass for a symbol's name.
pub(super) fn is_a_file_on_disk(context: &Context, typed: &str) -> bool {
    let on_disk = |path: &RepoPath| path.on_disk(context.root()).symlink_metadata();
    typed.contains('.')
        && readings(context, typed).iter().any(|path| on_disk(path).is_ok_and(|it| it.is_file()))
}

pub(super) fn file(context: &Context, typed: &str) -> Result<Option<RepoPath>, Error> {
    if !looks_like_one(typed) {
        return Ok(None);
    }
    let files = context.files()?;
    only(context, typed, |path| files.binary_search_by(|file| file.path.cmp(path)).is_ok())
}

pub(super) fn folder(context: &Context, typed: &str) -> Result<Option<RepoPath>, Error> {
    let files = context.files()?;
    only(context, typed, |path| {
        path.is_root() || files.iter().any(|file| file.path != *path && file.path.is_within(path))
    })
}

/// The places below the root that `typed` can mean: from the current folder, then from the root.
pub(crate) fn readings(context: &Context, typed: &str) -> Vec<RepoPath> {
    let (root, path) = (context.root(), Path::new(typed));
    let current = context.current_folder();
    let from_current = below(root, &current.join(path));
    let explicit =
        matches!(path.components().next(), Some(Component::CurDir | Component::ParentDir));
    let from_root = RepoPath::new(typed).filter(|_| !(explicit && current.starts_with(root)));
    let mut readings: Vec<_> = from_current.into_iter().chain(from_root).collect();
    readings.dedup();
    readings
}

fn only(
    context: &Context,
    typed: &str,
    exists: impl Fn(&RepoPath) -> bool,
) -> Result<Option<RepoPath>, Error> {
    let mut found = readings(context, typed);
    found.retain(exists);
    if let [near, far] = found.as_slice() {
        let message = format!("`{typed}` is ambiguous: both {near} and {far} exist");
        let far = far.on_disk(context.root());
        return Err(Error::new(ErrorKind::AmbiguousTarget, message)
            .with_advice(format!("write `./{typed}` or `{}`", far.display())));
    }
    Ok(found.pop())
}

/// The root is canonical, but the way to it that a user types may lead through a link.
fn below(root: &Path, absolute: &Path) -> Option<RepoPath> {
    let mut plain = PathBuf::new();
    for part in absolute.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    RepoPath::below(root, &plain).or_else(|| RepoPath::below(root, &absolute.canonicalize().ok()?))
}
