//! Remembers the content hash for each stamp, so that a freshness check need not open files.
//!
//! An entry is valid whichever snapshot is current, so any process may replace the file without a
//! lock.

use std::fs;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use kg_ingest::{ListedFile, ReadError, Stamp, Text, check_real_path};
use kg_model::{Language, RepoPath, SkipReason};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{checksummed, temp_file};
use crate::inputs::{Content, Digest};
use crate::version;

const STAMPS_FILE: &str = "stamps";

type Key = [u8; 16];

pub(crate) struct Stamps<'a> {
    root: &'a Path,
    index_folder: &'a Path,
    /// When the scan started, which is before any of its stamps was taken.
    started: SystemTime,
    saved: FxHashMap<Key, Content>,
    /// The entries that this scan used or added. Only they are saved, since the others belong to
    /// files that have changed or gone.
    live: Mutex<FxHashMap<Key, Content>>,
    has_learnt: AtomicBool,
}

/// This is part of the key because a file such as `setup.py` is read both ways, and only reading it
/// as source refuses minified text.
#[derive(Clone, Copy, Hash)]
enum ReadAs {
    Source,
    Text,
}

impl<'a> Stamps<'a> {
    pub fn load(root: &'a Path, index_folder: &'a Path, started: SystemTime) -> Self {
        let bytes = fs::read(index_folder.join(STAMPS_FILE)).unwrap_or_default();
        let saved = checksummed::decode(&bytes, version::of_index()).unwrap_or_default();
        Self {
            root,
            index_folder,
            started,
            saved,
            live: Mutex::default(),
            has_learnt: false.into(),
        }
    }

    pub fn known_source(&self, file: &ListedFile) -> Option<Content> {
        self.known(key(file, ReadAs::Source))
    }

    pub fn read_source(
        &self,
        file: &ListedFile,
        language: Language,
    ) -> Result<(Digest, Text), ReadError> {
        self.learn(file, ReadAs::Source, Text::read_source(self.root, &file.path, language))
    }

    /// `path` may be one that the walk did not list.
    pub fn manifest(&self, path: &RepoPath) -> Content {
        self.text(&self.look_up(path)?)
    }

    pub fn read_manifest(&self, path: &RepoPath) -> Result<(Digest, Text), ReadError> {
        self.read_text(&self.look_up(path)?)
    }

    pub fn text(&self, file: &ListedFile) -> Content {
        let known = self.known(key(file, ReadAs::Text));
        known.unwrap_or_else(|| self.read_text(file).map(|(digest, _)| digest))
    }

    /// A file that is known to be binary is not read again.
    pub fn read_text(&self, file: &ListedFile) -> Result<(Digest, Text), ReadError> {
        self.known(key(file, ReadAs::Text)).transpose()?;
        self.learn(file, ReadAs::Text, Text::read(self.root, &file.path))
    }

    /// A failure only makes the next check slower.
    pub fn save(&self) {
        if self.has_learnt.swap(false, Ordering::Relaxed)
            && let Err(error) = self.write()
        {
            tracing::debug!("cannot save file stamps: {error}");
        }
    }

    fn write(&self) -> io::Result<()> {
        temp_file::remove_abandoned(self.index_folder);
        let mut file = temp_file::create(self.index_folder)?;
        file.write_all(&checksummed::encode(&*self.live(), version::of_index()))?;
        file.persist(self.index_folder.join(STAMPS_FILE))?;
        Ok(())
    }

    fn known(&self, key: Key) -> Option<Content> {
        let content = self.saved.get(&key)?;
        self.live().insert(key, content.clone());
        Some(content.clone())
    }

    fn learn(
        &self,
        file: &ListedFile,
        read_as: ReadAs,
        text: Result<Text, ReadError>,
    ) -> Result<(Digest, Text), ReadError> {
        let read = text.map(|text| (Digest::of(&text), text));
        // Only results that follow from the file's bytes are cached. Other failures, such as
        // running out of descriptors, can end without any change to the file.
        let follows_from_bytes = matches!(
            read,
            Ok(_)
                | Err(ReadError::NotSource)
                | Err(ReadError::Skipped {
                    reason: SkipReason::Binary | SkipReason::Minified | SkipReason::Oversized,
                    ..
                })
        );
        if follows_from_bytes
            && file.stamp.is_settled(self.started)
            && self.stamp(&file.path).is_ok_and(|after| after == file.stamp)
        {
            let key = key(file, read_as);
            self.live().insert(key, read.as_ref().map(|it| it.0).map_err(Clone::clone));
            self.has_learnt.fetch_or(!self.saved.contains_key(&key), Ordering::Relaxed);
        }
        read
    }

    fn look_up(&self, path: &RepoPath) -> Result<ListedFile, ReadError> {
        check_real_path(self.root, path)?;
        Ok(ListedFile { path: path.clone(), stamp: self.stamp(path)? })
    }

    fn stamp(&self, path: &RepoPath) -> io::Result<Stamp> {
        fs::symlink_metadata(path.on_disk(self.root)).map(|metadata| Stamp::of(&metadata))
    }

    fn live(&self) -> MutexGuard<'_, FxHashMap<Key, Content>> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(file: &ListedFile, read_as: ReadAs) -> Key {
    let mut hasher = Xxh3Default::new();
    (&file.path, file.stamp, read_as).hash(&mut hasher);
    hasher.digest128().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use kg_languages::named;

    use std::time::Duration;

    use super::*;

    /// Reads `a.py` in a scan that starts `age` after its last write, and asks a second scan.
    fn is_remembered(age: Duration, then: impl FnOnce(&Path)) -> bool {
        let (root, index) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let source = root.path().join("a.py");
        fs::write(&source, "a = 1").unwrap();
        let started = fs::metadata(&source).unwrap().modified().unwrap() + age;
        let listed = || kg_ingest::discover(root.path()).unwrap().sources.remove(0).0;

        let first = Stamps::load(root.path(), index.path(), started);
        first.read_source(&listed(), named("python")).unwrap();
        first.save();
        then(&source);
        let known = Stamps::load(root.path(), index.path(), started).known_source(&listed());
        known.inspect(|content| assert_eq!(*content, Ok(Digest::of(&"a = 1".into())))).is_some()
    }

    const SETTLED: Duration = Duration::from_secs(3600);

    #[test]
    fn a_stamp_is_trusted_only_once_its_tick_is_over() {
        assert!(is_remembered(SETTLED, |_| {}));
        assert!(!is_remembered(Duration::from_secs(1), |_| {}));
    }

    #[test]
    #[cfg(unix)]
    fn an_edit_that_keeps_the_size_and_restores_the_time_is_seen() {
        assert!(!is_remembered(SETTLED, |source| {
            let before = fs::metadata(source).unwrap();
            // Repeats until the real clock leaves the tick that the scan believed to be over.
            while Stamp::of(&fs::metadata(source).unwrap()) == Stamp::of(&before) {
                let mut file = fs::File::create(source).unwrap();
                file.write_all(b"b = 2").unwrap();
                file.set_modified(before.modified().unwrap()).unwrap();
            }
        }));
    }
}
