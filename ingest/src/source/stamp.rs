//! What the file system says about a file's content without opening it.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// More than the coarsest timestamp in use, which is FAT's two seconds.
const LONGEST_TICK: Duration = Duration::from_secs(3);

/// Size, times and inode of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// The time of the last change to the inode. Unlike `modified`, no tool can set it back.
    changed: SystemTime,
    inode: u64,
    device: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode, device) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = Duration::from_secs(metadata.ctime().try_into().unwrap_or(0));
            let nanos = Duration::from_nanos(metadata.ctime_nsec().try_into().unwrap_or(0));
            (UNIX_EPOCH + seconds + nanos, metadata.ino(), metadata.dev())
        };
        #[cfg(not(unix))]
        let (changed, inode, device) = (metadata.created().unwrap_or(UNIX_EPOCH), 0, 0);
        Self { size: metadata.len(), modified: metadata.modified().ok(), changed, inode, device }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn device(&self) -> u64 {
        self.device
    }

    /// Whether every write after `now` must give another stamp. Until then, a second write within
    /// the same timestamp tick could go unseen, so only the content can be trusted.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let age = self.modified.and_then(|time| now.duration_since(time.max(self.changed)).ok());
        age.is_some_and(|age| age > LONGEST_TICK)
    }
}

/// Whether `folder` lies on a file system where a folder's stamp changes whenever its entries do.
#[cfg(target_os = "linux")]
pub fn stamps_tell_entries(folder: &Path) -> bool {
    const EXT: u32 = 0xEF53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683E;
    const F2FS: u32 = 0xF2F5_2010;
    const ZFS: u32 = 0x2FC1_2FC1;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794C_7630;
    let known = [EXT, XFS, BTRFS, F2FS, ZFS, TMPFS, OVERLAY];
    rustix::fs::statfs(folder).is_ok_and(|system| known.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub fn stamps_tell_entries(_folder: &Path) -> bool {
    false
}
