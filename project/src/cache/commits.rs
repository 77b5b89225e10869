//! Caches what was read of each commit. Any failure here only means that a commit is read again.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kg_ingest::history::{CommitId, Record, RecordStore};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{checksummed, temp_file};
use crate::version;

const EXTENSION: &str = "commits";
/// Each new commit adds a file. More than this many are merged.
const MAX_FILES: usize = 64;

pub(crate) struct CommitCache {
    folder: PathBuf,
    version: u64,
    records: FxHashMap<CommitId, Record>,
}

impl CommitCache {
    /// The caller must hold the folder's lock. Paths in the records are relative to
    /// `root_in_worktree`.
    pub fn open(folder: &Path, root_in_worktree: &str) -> Self {
        let version = version::of_index() ^ xxh3_64(root_in_worktree.as_bytes());
        let mut cache = Self { folder: folder.to_owned(), version, records: FxHashMap::default() };
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut sound = Vec::new();
        for path in paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION)) {
            let bytes = fs::read(&path).unwrap_or_default();
            match checksummed::decode::<Vec<Record>>(&bytes, version) {
                Some(records) => {
                    cache.records.extend(records.into_iter().map(|it| (it.id(), it)));
                    sound.push(path);
                }
                None => drop(fs::remove_file(path)),
            }
        }
        if sound.len() > MAX_FILES
            && let Ok(merged) = cache.write(&Vec::from_iter(cache.records.values()))
        {
            sound.iter().filter(|&path| *path != merged).for_each(|it| drop(fs::remove_file(it)));
        }
        temp_file::remove_abandoned(folder);
        cache
    }

    fn write(&self, records: &[&Record]) -> io::Result<PathBuf> {
        let bytes = checksummed::encode(&records, self.version);
        let path = self.folder.join(format!("{:016x}.{EXTENSION}", xxh3_64(&bytes)));
        let mut temp = temp_file::create(&self.folder)?;
        temp.write_all(&bytes)?;
        temp.persist(&path)?;
        Ok(path)
    }
}

impl RecordStore for CommitCache {
    fn take(&mut self, id: CommitId) -> Option<Record> {
        self.records.remove(&id)
    }

    fn put(&mut self, records: &[&Record]) {
        if !records.is_empty()
            && let Err(error) = self.write(records)
        {
            tracing::debug!("cannot keep what was read of the commits: {error}");
        }
    }
}
