//! Facts by content, language and extractor, shared by every checkout.
//!
//! Writers only add and remove whole packs, so they need no lock. Whatever goes wrong here costs
//! a parse and never fails a refresh.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use kg_model::{FileFacts, Language};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::pack::{self, Key, PackWriter, Slot};
use super::{checksummed, temp_file};
use crate::inputs::Digest;
use crate::version;

/// Past this, the packs that were used longest ago are removed.
const MAX_CACHE_BYTES: u64 = 1 << 30;
/// A pack is closed at this size, so that a killed index keeps most of its work.
const FULL_PACK_BYTES: u64 = 4 << 20;
/// Every edit adds a small pack. More than this many are merged.
const MAX_SMALL_PACKS: usize = 32;

pub(crate) struct FactsCache {
    folder: PathBuf,
    version: u64,
    max_bytes: u64,
    packs: Vec<Pack>,
    /// Where each entry is stored: the index of its pack, and its slot there.
    slots: FxHashMap<Key, (usize, Slot)>,
    writer: Mutex<Option<PackWriter>>,
}

struct Pack {
    path: PathBuf,
    is_used: AtomicBool,
    has_bad_entry: AtomicBool,
}

impl FactsCache {
    pub fn open(folder: PathBuf) -> Self {
        let (mut packs, mut slots) = (Vec::new(), FxHashMap::default());
        for PackFile { path, .. } in pack_files(&folder) {
            match pack::slots(&path) {
                Ok(Some(list)) => {
                    for slot in list {
                        slots.entry(slot.key).or_insert((packs.len(), slot));
                    }
                    packs.push(Pack { path, is_used: false.into(), has_bad_entry: false.into() });
                }
                Ok(None) => tolerate(fs::remove_file(path)),
                Err(error) => tolerate(Err(error)),
            }
        }
        let (version, max_bytes) = (version::of_facts(), MAX_CACHE_BYTES);
        Self { folder, version, max_bytes, packs, slots, writer: Mutex::default() }
    }

    /// Finds only what was there when the cache was opened.
    pub fn get(&self, language: Language, digest: &Digest) -> Option<FileFacts> {
        let (at, slot) = self.slots.get(&self.key(language, digest))?;
        let pack = &self.packs[*at];
        let facts = checksummed::decode(&slot.read(&pack.path).ok()?, xxh3_64(&slot.key));
        let flag = if facts.is_some() { &pack.is_used } else { &pack.has_bad_entry };
        flag.store(true, Ordering::Relaxed);
        facts
    }

    /// `language` is what the file's name suggests, which may differ from the language that its
    /// text was parsed as.
    pub fn put(&self, language: Language, digest: &Digest, facts: &FileFacts) {
        let key = self.key(language, digest);
        let entry = checksummed::encode(facts, xxh3_64(&key));
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        tolerate(append(&mut writer, &self.folder, key, &entry).map(drop));
    }

    /// Saves what was put, and tidies the folder.
    pub fn close(self) {
        let Self { folder, packs, writer, max_bytes, .. } = self;
        if let Some(writer) = writer.into_inner().unwrap_or_else(PoisonError::into_inner) {
            tolerate(writer.finish(&folder).map(drop));
        }
        for Pack { path, is_used, has_bad_entry } in packs {
            if has_bad_entry.into_inner() {
                tolerate(merge(&folder, &[path]));
            } else if is_used.into_inner() {
                let file = File::options().write(true).open(path);
                tolerate(file.and_then(|file| file.set_modified(SystemTime::now())));
            }
        }
        let (mut total, mut small) = (0, Vec::new());
        for PackFile { path, bytes, .. } in pack_files(&folder) {
            total += bytes;
            if total > max_bytes {
                tolerate(fs::remove_file(path));
            } else if bytes < FULL_PACK_BYTES {
                small.push(path);
            }
        }
        if small.len() > MAX_SMALL_PACKS {
            tolerate(merge(&folder, &small));
        }
        temp_file::remove_abandoned(&folder);
    }

    fn key(&self, language: Language, digest: &Digest) -> Key {
        let content = [&digest.hash, language.as_str().as_bytes()].concat();
        xxh3_128_with_seed(&content, self.version).to_le_bytes()
    }
}

struct PackFile {
    path: PathBuf,
    bytes: u64,
    used_at: SystemTime,
}

/// The most recently used come first.
fn pack_files(folder: &Path) -> Vec<PackFile> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let packs = paths.filter(|path| path.extension().is_some_and(|it| it == pack::EXTENSION));
    let files = packs.filter_map(|path| {
        let metadata = fs::metadata(&path).ok()?;
        Some(PackFile { bytes: metadata.len(), used_at: metadata.modified().ok()?, path })
    });
    let mut files: Vec<_> = files.collect();
    files.sort_by_key(|file| Reverse(file.used_at));
    files
}

/// Returns the pack that this entry filled, if any. A writer that fails is dropped.
fn append(
    open: &mut Option<PackWriter>,
    folder: &Path,
    key: Key,
    entry: &[u8],
) -> io::Result<Option<PathBuf>> {
    let mut writer = open.take().map_or_else(|| PackWriter::create(folder), Ok)?;
    writer.add(key, entry)?;
    if writer.bytes() >= FULL_PACK_BYTES {
        return writer.finish(folder).map(Some);
    }
    *open = Some(writer);
    Ok(None)
}

/// Replaces `packs` with new ones that hold each of their sound entries once.
fn merge(folder: &Path, packs: &[PathBuf]) -> io::Result<()> {
    let (mut writer, mut seen, mut written) = (None, FxHashSet::default(), Vec::new());
    for pack in packs {
        for slot in pack::slots(pack)?.unwrap_or_default() {
            let entry = slot.read(pack)?;
            if checksummed::payload(&entry, xxh3_64(&slot.key)).is_some() && seen.insert(slot.key) {
                written.extend(append(&mut writer, folder, slot.key, &entry)?);
            }
        }
    }
    written.extend(writer.map(|writer| writer.finish(folder)).transpose()?);
    // Packs are named by their content, so a new one can have the name of an old one.
    packs.iter().filter(|pack| !written.contains(pack)).try_for_each(fs::remove_file)
}

fn tolerate(outcome: io::Result<()>) {
    if let Err(error) = outcome {
        tracing::debug!("the facts cache is not fully usable: {error}");
    }
}

#[cfg(test)]
mod tests {
    use kg_languages::named;

    use std::ops::Range;
    use std::time::Duration;

    use super::*;

    fn digest(number: u32) -> Digest {
        Digest::of(&number.to_string().as_str().into())
    }

    fn store(folder: &Path, numbers: Range<u32>) {
        let cache = FactsCache::open(folder.into());
        numbers.for_each(|n| cache.put(named("go"), &digest(n), &FileFacts::new(named("go"), n)));
        cache.close();
    }

    fn found(folder: &Path, numbers: Range<u32>) -> Vec<u32> {
        let cache = FactsCache::open(folder.into());
        let facts = numbers.filter_map(|n| cache.get(named("go"), &digest(n)));
        let found = facts.map(|facts| facts.lines).collect();
        cache.close();
        found
    }

    #[test]
    fn facts_are_kept_by_content_language_and_extractor() {
        let folder = tempfile::tempdir().unwrap();
        store(folder.path(), 1..3);
        let mut cache = FactsCache::open(folder.path().into());
        assert_eq!(cache.get(named("go"), &digest(2)), Some(FileFacts::new(named("go"), 2)));
        assert_eq!(cache.get(named("go"), &digest(3)), None);
        assert_eq!(cache.get(named("java"), &digest(2)), None);
        cache.version += 1;
        assert_eq!(cache.get(named("go"), &digest(2)), None);
    }

    #[test]
    fn a_flipped_byte_costs_one_entry_until_it_is_stored_again() {
        let folder = tempfile::tempdir().unwrap();
        store(folder.path(), 1..4);
        let pack = pack_files(folder.path()).remove(0).path;
        let mut bytes = fs::read(&pack).unwrap();
        bytes[1] ^= 1;
        fs::write(&pack, bytes).unwrap();
        assert_eq!(found(folder.path(), 1..4), [2, 3]);
        assert!(!pack.exists());
        store(folder.path(), 1..2);
        assert_eq!(found(folder.path(), 1..4), [1, 2, 3]);
    }

    #[test]
    fn a_pack_cut_at_any_length_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        store(folder.path(), 1..3);
        let pack = pack_files(folder.path()).remove(0).path;
        let bytes = fs::read(&pack).unwrap();
        for length in 0..bytes.len() {
            fs::write(&pack, &bytes[..length]).unwrap();
            assert_eq!(found(folder.path(), 1..3), [0; 0], "cut at {length}");
            assert!(!pack.exists());
        }
    }

    #[test]
    fn many_edits_leave_few_packs_and_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        (0..100).for_each(|n| store(folder.path(), n..n + 1));
        assert!(fs::read_dir(folder.path()).unwrap().count() <= MAX_SMALL_PACKS);
        assert_eq!(found(folder.path(), 0..100), Vec::from_iter(0..100));
    }

    #[test]
    fn past_the_bound_the_pack_used_longest_ago_goes() {
        let folder = tempfile::tempdir().unwrap();
        for n in 1..4 {
            store(folder.path(), n..n + 1);
            let newest = File::options().write(true).open(&pack_files(folder.path())[0].path);
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(u64::from(n) * 1000);
            newest.unwrap().set_modified(long_ago).unwrap();
        }
        let mut cache = FactsCache::open(folder.path().into());
        cache.max_bytes = pack_files(folder.path())[0].bytes * 2;
        cache.get(named("go"), &digest(1)).unwrap();
        cache.close();
        assert_eq!(found(folder.path(), 1..4), [1, 3]);
    }
}
