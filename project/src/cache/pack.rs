//! A file of many cache entries that never changes once it has its name.
//!
//! It holds the entries, then the list of their slots, then that list's offset in eight bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_128;

use super::{checksummed, temp_file};

pub(super) const EXTENSION: &str = "pack";
const FORMAT_VERSION: u64 = 1;

pub(super) type Key = [u8; 16];

/// Where one entry lies in its pack.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Slot {
    pub key: Key,
    offset: u64,
    length: u32,
}

impl Slot {
    /// The entry's bytes, unchecked. Opens the pack anew, since there may be hundreds of them.
    pub fn read(&self, pack: &Path) -> io::Result<Vec<u8>> {
        let mut file = File::open(pack)?;
        file.seek(SeekFrom::Start(self.offset))?;
        let mut bytes = vec![0; self.length as usize];
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}

/// `None` when the pack is damaged.
pub(super) fn slots(pack: &Path) -> io::Result<Option<Vec<Slot>>> {
    let mut file = File::open(pack)?;
    let mut offset = [0; 8];
    let Some(end) = file.metadata()?.len().checked_sub(offset.len() as u64) else {
        return Ok(None);
    };
    file.seek(SeekFrom::Start(end))?;
    file.read_exact(&mut offset)?;
    let offset = u64::from_le_bytes(offset).min(end);
    file.seek(SeekFrom::Start(offset))?;
    let mut list = Vec::new();
    file.take(end - offset).read_to_end(&mut list)?;
    Ok(checksummed::decode(&list, FORMAT_VERSION))
}

pub(super) struct PackWriter {
    file: NamedTempFile,
    slots: Vec<Slot>,
    bytes: u64,
}

impl PackWriter {
    pub fn create(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: temp_file::create(folder)?, slots: Vec::new(), bytes: 0 })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn add(&mut self, key: Key, entry: &[u8]) -> io::Result<()> {
        let length = entry.len().try_into().map_err(io::Error::other)?;
        self.file.write_all(entry)?;
        self.slots.push(Slot { key, offset: self.bytes, length });
        self.bytes += u64::from(length);
        Ok(())
    }

    /// Nothing is synced to disk. An entry that a power cut damages fails its checksum, and its
    /// file is parsed again.
    pub fn finish(mut self, folder: &Path) -> io::Result<PathBuf> {
        let mut list = checksummed::encode(&self.slots, FORMAT_VERSION);
        let path = folder.join(format!("{:032x}.{EXTENSION}", xxh3_128(&list)));
        list.extend(self.bytes.to_le_bytes());
        self.file.write_all(&list)?;
        self.file.persist(&path)?;
        Ok(path)
    }
}
