//! Remembers the content hash for each stamp, so that a freshness check need not open files.
//!
//! An entry is valid whichever snapshot is current, so any process may change the entries at any
//! time.

use std::fs;
use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use kg_ingest::{ListedFile, ReadError, Stamp, Text, check_real_path};
use kg_model::{Language, RepoPath, SkipReason};
use kg_store::{Store, Table};
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::inputs::{Content, Digest};
use crate::version;

type Key = [u8; 16];

/// Each with its number among them.
type Entries = FxHashMap<Key, (Content, usize)>;

/// The entries that this process has loaded or learnt.
#[derive(Default)]
pub(crate) struct KnownStamps(Mutex<Option<Arc<Entries>>>);

pub(crate) struct Stamps<'a> {
    root: &'a Path,
    pub store: Option<Store>,
    /// When the scan started, which is before any of its stamps was taken.
    started: SystemTime,
    memory: &'a KnownStamps,
    saved: Arc<Entries>,
    /// For each saved entry, whether this scan has used it. The others belong to files that have
    /// changed or gone.
    is_used: Vec<AtomicBool>,
    learnt: Mutex<FxHashMap<Key, Content>>,
}

/// This is part of the key because a file such as `setup.py` is read both ways, and only reading it
/// as source refuses minified text.
#[derive(Clone, Copy, Hash)]
enum ReadAs {
    Source,
    Text,
}

impl<'a> Stamps<'a> {
    pub fn load(
        root: &'a Path,
        store: Option<Store>,
        memory: &'a KnownStamps,
        started: SystemTime,
    ) -> Self {
        let load = || {
            let mut saved = Entries::default();
            let add = |key: &[u8], content: &[u8]| {
                let content = postcard::from_bytes(content).map(|it| (it, saved.len()));
                saved.extend(key.try_into().ok().zip(content.ok()));
            };
            store.as_ref().and_then(|store| store.read(|entries| entries.for_each(table(), add)));
            Arc::new(saved)
        };
        let saved = Arc::clone(memory.entries().get_or_insert_with(load));
        let is_used = (0..=saved.len()).map(|_| AtomicBool::new(false)).collect();
        Self { root, store, started, memory, saved, is_used, learnt: Mutex::default() }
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

    /// Call this once every file has been looked at. A failure only makes the next check slower.
    pub fn save(&self) {
        let learnt = std::mem::take(&mut *self.learnt());
        let Some(store) = self.store.as_ref().filter(|_| !learnt.is_empty()) else { return };
        let (used, unused): (Vec<_>, Vec<_>) = self
            .saved
            .iter()
            .partition(|(_, (_, number))| self.is_used[*number].load(Ordering::Relaxed));
        let live = used.into_iter().map(|(key, (content, _))| (key, content)).chain(&learnt);
        let numbered =
            live.enumerate().map(|(number, (key, content))| (*key, (content.clone(), number)));
        *self.memory.entries() = Some(Arc::new(numbered.collect()));
        let _ = store.write(|entries| {
            unused.iter().try_for_each(|(key, _)| entries.delete(table(), *key))?;
            learnt.iter().try_for_each(|(key, content)| {
                entries.put(table(), key, &postcard::to_stdvec(content).map_err(io::Error::other)?)
            })
        });
    }

    fn known(&self, key: Key) -> Option<Content> {
        let (content, number) = self.saved.get(&key)?;
        self.is_used[*number].store(true, Ordering::Relaxed);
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
            if self.known(key).is_none() {
                self.learnt().insert(key, read.as_ref().map(|it| it.0).map_err(Clone::clone));
            }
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

    fn learnt(&self) -> MutexGuard<'_, FxHashMap<Key, Content>> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl KnownStamps {
    fn entries(&self) -> MutexGuard<'_, Option<Arc<Entries>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn table() -> Table {
    Table { name: "stamps", version: version::of_index() }
}

fn key(file: &ListedFile, read_as: ReadAs) -> Key {
    let stamp = FxBuildHasher.hash_one((file.stamp, read_as));
    xxh3_128_with_seed(file.path.as_str().as_bytes(), stamp).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use kg_languages::named;

    use std::io::Write;
    use std::time::Duration;

    use super::*;

    /// Reads `a.py` in a scan that starts `age` after its last write, and asks a second scan.
    fn is_remembered(age: Duration, then: impl FnOnce(&Path)) -> bool {
        let (root, index) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let source = root.path().join("a.py");
        fs::write(&source, "a = 1").unwrap();
        let started = fs::metadata(&source).unwrap().modified().unwrap() + age;
        let listed = || kg_ingest::discover(root.path()).unwrap().sources.remove(0).0;

        let processes = <[KnownStamps; 2]>::default();
        let load = |at: usize| {
            Stamps::load(root.path(), Some(Store::in_folder(index.path())), &processes[at], started)
        };
        let first = load(0);
        first.read_source(&listed(), named("python")).unwrap();
        first.save();
        then(&source);
        let known = load(1).known_source(&listed());
        assert_eq!(load(0).known_source(&listed()), known);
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
