//! Lets one writer at a time index a checkout. The system releases the lock of a killed one.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use same_file::Handle;

use crate::deadline::Deadline;
use crate::{Error, Unfinished};

pub(crate) const LOCK_FILE: &str = "writer.lock";
const POLL: Duration = Duration::from_millis(50);

pub(crate) struct WriterLock(File);

impl WriterLock {
    /// Blocks, after calling `on_wait`, while another writer has the lock.
    pub fn take(index_folder: &Path, on_wait: impl FnOnce()) -> Result<Self, Error> {
        Self::take_by(index_folder, Deadline::NONE, on_wait)
    }

    pub fn take_by(
        index_folder: &Path,
        deadline: Deadline,
        on_wait: impl FnOnce(),
    ) -> Result<Self, Error> {
        let path = index_folder.join(LOCK_FILE);
        let opened = File::options().write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(Error::cache(&path))?;
        let locked = match file.try_lock() {
            Ok(()) => Ok(()),
            Err(TryLockError::Error(error)) => Err(error),
            Err(TryLockError::WouldBlock) => {
                on_wait();
                while deadline.0.is_some() && file.try_lock().is_err() {
                    if deadline.is_past() {
                        return Err(Error::OutOfTime(Unfinished::Waiting));
                    }
                    std::thread::sleep(POLL);
                }
                if deadline.0.is_some() { Ok(()) } else { file.lock() }
            }
        };
        let lock = locked.and_then(|()| Self(file).still_at(&path));
        lock.map_err(Error::cache(&path))
    }

    /// Fails if the lock file was removed or replaced meanwhile, since locking the old file
    /// excludes nobody.
    fn still_at(self, path: &Path) -> io::Result<Self> {
        let is_same = Handle::from_file(self.0.try_clone()?)? == Handle::from_path(path)?;
        if is_same { Ok(self) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

impl Drop for WriterLock {
    /// Unlocks explicitly, because a child process that is being started shares the descriptor and
    /// would keep the lock.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
