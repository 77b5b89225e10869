//! Identifies a folder, so that it is recognised after a move and not confused with a new folder at
//! its old path.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};

/// The id survives a move within one file system, and a copy gets a new one. The device number is
/// left out, because it can change with each mount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderId {
    inode: u64,
    /// The time of creation since 1970. Not every file system records it.
    created: Option<Duration>,
}

impl FolderId {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(folder)?;
        let inode = cfg_select! {
            unix => { std::os::unix::fs::MetadataExt::ino(&metadata) }
            _ => { 0 }
        };
        let created = metadata.created().ok().and_then(since_1970).filter(|it| !it.is_zero());
        Ok(Self { inode, created })
    }

    /// The id is unique only with a creation time, because an inode number is reused as soon as its
    /// folder is deleted.
    pub fn is_unique(self) -> bool {
        self.created.is_some()
    }

    pub fn is_younger_than(self, time: SystemTime) -> bool {
        self.created > since_1970(time)
    }

    /// These bytes end up in exported ids, so they must be the same in every release.
    pub fn to_bytes(self) -> Vec<u8> {
        let nanoseconds = self.created.unwrap_or_default().as_nanos();
        [self.inode.to_le_bytes().as_slice(), &nanoseconds.to_le_bytes()].concat()
    }
}

fn since_1970(time: SystemTime) -> Option<Duration> {
    time.duration_since(SystemTime::UNIX_EPOCH).ok()
}
