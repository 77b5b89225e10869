//! Records the size, time and hash of a published file, so that a `stat` call can show that it is
//! unchanged.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::manifest::{damaged, unreadable};
use crate::Error;

/// A file's time is set back by more than any file system's clock tick, so that a write right after
/// publishing changes it.
const BACKDATE: Duration = Duration::from_secs(4);
const READ_BUFFER_BYTES: usize = 1 << 18;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub bytes: u64,
    modified: SystemTime,
    pub hash: u64,
}

impl Fingerprint {
    /// Takes the fingerprint of a finished file, and syncs the file to disk.
    pub fn seal(path: &Path) -> io::Result<Self> {
        let file = File::options().write(true).open(path)?;
        let hash = thread::scope(|scope| {
            let synced = thread::Builder::new().spawn_scoped(scope, || file.sync_data())?;
            let hash = hash_file(path);
            synced.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(hash)
        })?;
        Self::backdate(&file, hash)
    }

    /// Writes a new file and takes its fingerprint, without syncing it to disk.
    pub fn write(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let mut file = File::create_new(path)?;
        file.write_all(bytes)?;
        Self::backdate(&file, xxh3_64(bytes))
    }

    pub fn check(&self, path: &Path) -> Result<(), Error> {
        if !self.is_untouched(path)? && hash_file(path).map_err(unreadable(path))? != self.hash {
            return Err(damaged(path, "its content changed"));
        }
        Ok(())
    }

    /// Whether the size and time are unchanged. If only the time differs, the content has to be
    /// hashed to know.
    pub fn is_untouched(&self, path: &Path) -> Result<bool, Error> {
        let metadata = fs::metadata(path).map_err(unreadable(path))?;
        if metadata.len() != self.bytes {
            return Err(damaged(path, "its size changed"));
        }
        Ok(metadata.modified().ok() == Some(self.modified))
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let bytes = fs::read(path).map_err(unreadable(path))?;
        if xxh3_64(&bytes) != self.hash {
            // Remove the file, because damage that did not change its time would pass every later
            // `stat` check.
            let _ = fs::remove_file(path);
            return Err(damaged(path, "its content changed"));
        }
        Ok(bytes)
    }

    fn backdate(file: &File, hash: u64) -> io::Result<Self> {
        file.set_modified(SystemTime::now() - BACKDATE)?;
        let metadata = file.metadata()?;
        Ok(Self { bytes: metadata.len(), modified: metadata.modified()?, hash })
    }
}

pub(super) fn hash_file(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher) = (File::open(path)?, Xxh3::new());
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest()),
            read => hasher.update(&buffer[..read]),
        }
    }
}
