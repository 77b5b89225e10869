//! Removes parts of the cache while other processes use it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use kg_graph::Snapshots;

use super::folders::{BUILDS, HISTORY, SNAPSHOTS};
use crate::Error;
use crate::home::{ROOT_FILE, entries};
use crate::lock::{LOCK_FILE, WriterLock};

/// Another build's index is kept for this long after it last changed.
const UNUSED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Waits for a writer, and then removes the index in `folder`. A graph that is being read stays
/// until its last reader is done with it. Returns whether anything had to stay.
pub fn remove_index(folder: &Path) -> Result<bool, Error> {
    let _lock = match WriterLock::take(folder, || {}) {
        Err(Error::Cache { cause, .. }) if cause.kind() == ErrorKind::NotFound => return Ok(false),
        lock => lock?,
    };
    let mut is_in_use = false;
    for build in builds_in(folder) {
        is_in_use |= !withdraw(&build)?;
    }
    let last = [ROOT_FILE, LOCK_FILE].map(|name| folder.join(name));
    let (folders, files): (Vec<_>, Vec<_>) =
        paths_in(folder).filter(|path| !last.contains(path)).partition(|path| path.is_dir());
    is_in_use |= folders.iter().flat_map(|it| paths_in(it)).any(|it| is_held_lock(&it));
    let remove = || {
        files.iter().try_for_each(|file| ignore_race(fs::remove_file(file)))?;
        if is_in_use {
            return Ok(());
        }
        folders.iter().try_for_each(|it| ignore_race(fs::remove_dir_all(it)))?;
        last.iter().try_for_each(|file| ignore_race(fs::remove_file(file)))?;
        ignore_race(fs::remove_dir(folder))
    };
    remove().map(|()| is_in_use).map_err(Error::cache(folder))
}

/// Removes what builds other than `own` have left in an index's folder, unless it is recent or open.
pub(super) fn remove_unused_builds(folder: &Path, own: &Path) {
    let is_old = |build: &PathBuf| {
        let changed = fs::metadata(build.join(SNAPSHOTS)).or_else(|_| fs::metadata(build));
        changed
            .and_then(|it| it.modified())
            .is_ok_and(|it| it.elapsed().is_ok_and(|it| it > UNUSED_AFTER))
    };
    for build in builds_in(folder).filter(|it| it != own).filter(is_old) {
        if withdraw(&build).is_ok_and(|is_done| is_done) {
            let parts = [build.join(SNAPSHOTS), build.join(HISTORY)];
            let all = if build == folder { &parts[..] } else { &[build] };
            all.iter().for_each(|it| drop(fs::remove_dir_all(it)));
        }
    }
}

/// This is safe at any time, since a process that misses an entry parses the file again.
pub fn remove_parsed_files(folder: &Path) -> Result<(), Error> {
    ignore_race(fs::remove_dir_all(folder)).map_err(Error::cache(folder))
}

/// The folders that may hold snapshots. The first release kept them in the index's folder itself.
fn builds_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    paths_in(&folder.join(BUILDS)).chain([folder.to_owned()])
}

/// Removes a build's graphs, and returns whether none had to stay.
fn withdraw(build: &Path) -> Result<bool, Error> {
    let [graphs, with_history] = [build.join(SNAPSHOTS), build.join(HISTORY).join(SNAPSHOTS)];
    Ok(Snapshots::new(graphs).withdraw()? & Snapshots::new(with_history).withdraw()?)
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).map(|entry| entry.path())
}

/// A running language server has such a lock on its workspace.
fn is_held_lock(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "lock")
        && File::open(path).is_ok_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Ignores the errors of a race: another process removed the same path, or has just written
/// something new there.
fn ignore_race(removed: io::Result<()>) -> io::Result<()> {
    removed.or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::DirectoryNotEmpty => Ok(()),
        _ => Err(error),
    })
}
