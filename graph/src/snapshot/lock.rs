//! File locks, which the system releases when their process dies.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::Error;

const LOCK_FILE: &str = "hold";
const GATE_FILE: &str = "gate";

pub(super) struct SnapshotLock(File);

impl SnapshotLock {
    /// Keeps a new snapshot's folder from being collected.
    pub fn create(snapshot: &Path) -> Result<Self, Error> {
        let path = snapshot.join(LOCK_FILE);
        let file = open_or_create(&path).and_then(|file| file.lock_shared().map(|()| file));
        file.map(Self).map_err(Error::io(&path))
    }

    /// Keeps a published snapshot from being collected.
    pub fn share(snapshot: &Path) -> Result<Self, Error> {
        let path = snapshot.join(LOCK_FILE);
        let file = File::open(&path).and_then(|file| file.lock_shared().map(|()| file));
        file.map(Self).map_err(super::manifest::unreadable(&path))
    }

    /// Returns `None` while anybody else has a lock on the snapshot.
    pub fn try_exclusive(snapshot: &Path) -> Option<Self> {
        let file = open_or_create(&snapshot.join(LOCK_FILE)).ok()?;
        file.try_lock().ok().map(|()| Self(file))
    }

    /// Locks the parent folder, so that a collector cannot remove a new snapshot before its writer
    /// has locked it.
    pub fn gate(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(GATE_FILE);
        let file = open_or_create(&path).and_then(|file| file.lock().map(|()| file));
        file.map(Self).map_err(Error::io(&path))
    }
}

impl Drop for SnapshotLock {
    /// Unlocks explicitly, because a child process that is being started shares the descriptor and
    /// would keep the lock.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}
