//! Removes parts of the cache while other processes use it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use kg_graph::Snapshots;

use super::folders::{HISTORY, SNAPSHOTS};
use crate::Error;
use crate::home::{ROOT_FILE, entries};
use crate::lock::{LOCK_FILE, WriterLock};

/// Waits for a writer, and then removes the index in `folder`. A graph that is being read stays
/// until its last reader is done with it. Returns whether anything had to stay.
pub fn remove_index(folder: &Path) -> Result<bool, Error> {
    let _lock = match WriterLock::take(folder, || {}) {
        Err(Error::Cache { cause, .. }) if cause.kind() == ErrorKind::NotFound => return Ok(false),
        lock => lock?,
    };
    let mut is_in_use = false;
    for snapshots in [folder.join(SNAPSHOTS), folder.join(HISTORY).join(SNAPSHOTS)] {
        is_in_use |= !Snapshots::new(snapshots).withdraw()?;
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

/// This is safe at any time, since a process that misses an entry parses the file again.
pub fn remove_parsed_files(folder: &Path) -> Result<(), Error> {
    ignore_race(fs::remove_dir_all(folder)).map_err(Error::cache(folder))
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
