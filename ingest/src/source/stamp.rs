//! What the file system says about a file's content without opening it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// More than the coarsest timestamp in use, which is FAT's two seconds.
const LONGEST_TICK: Duration = Duration::from_secs(3);

/// Size, times and inode of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Unlike `modified`, no tool can set this back.
    changed: SystemTime,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = Duration::from_secs(metadata.ctime().try_into().unwrap_or(0));
            let nanos = Duration::from_nanos(metadata.ctime_nsec().try_into().unwrap_or(0));
            (UNIX_EPOCH + seconds + nanos, metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (metadata.created().unwrap_or(UNIX_EPOCH), 0);
        Self { size: metadata.len(), modified: metadata.modified().ok(), changed, inode }
    }

    /// Whether every write after `now` must give another stamp. Until then, a second write within
    /// the same timestamp tick could go unseen, so only the content can be trusted.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let age = self.modified.and_then(|time| now.duration_since(time.max(self.changed)).ok());
        age.is_some_and(|age| age > LONGEST_TICK)
    }
}
