//! Facts by content, language and extractor, shared by every checkout. Whatever goes wrong here
//! costs a parse, and never fails a refresh.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use kg_model::{FileFacts, Language};
use kg_store::{Store, Table};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::inputs::Digest;
use crate::version;

const FACTS: Table = Table { name: "facts", version: 0 };
/// Past this, the facts that were used longest ago are removed.
const MAX_CACHE_BYTES: u64 = 1 << 30;
/// New facts are written once they come to this, so that a killed index keeps most of its work.
const BATCH_BYTES: usize = 4 << 20;

type Key = [u8; 16];

pub(crate) struct FactsCache {
    store: Store,
    version: u64,
    unwritten: Mutex<Batch>,
}

#[derive(Default)]
struct Batch {
    new: Vec<(Key, Vec<u8>)>,
    bytes: usize,
    used: Vec<Key>,
}

impl FactsCache {
    pub fn open(folder: PathBuf) -> Self {
        let (store, version) = (Store::in_folder(folder), version::of_facts());
        Self { store, version, unwritten: Mutex::default() }
    }

    pub fn get(&self, language: Language, digest: &Digest) -> Option<FileFacts> {
        let key = self.key(language, digest);
        let facts = postcard::from_bytes(&self.store.get(FACTS, &key)?).ok()?;
        self.unwritten().used.push(key);
        Some(facts)
    }

    /// `language` is what the file's name suggests, which may differ from the language that its
    /// text was parsed as.
    pub fn put(&self, language: Language, digest: &Digest, facts: &FileFacts) {
        let Ok(entry) = postcard::to_stdvec(facts) else { return };
        let mut batch = self.unwritten();
        batch.bytes += entry.len();
        batch.new.push((self.key(language, digest), entry));
        let full = (batch.bytes >= BATCH_BYTES).then(|| std::mem::take(&mut *batch));
        drop(batch);
        full.inspect(|batch| self.write(batch, u64::MAX));
    }

    pub fn folder(&self) -> &Path {
        self.store.folder()
    }

    /// Saves what was put, and makes room.
    pub fn close(self) {
        let batch = self.unwritten();
        if batch.new.len() + batch.used.len() > 0 {
            self.write(&batch, MAX_CACHE_BYTES);
        }
    }

    fn write(&self, Batch { new, used, .. }: &Batch, max_bytes: u64) {
        let _ = self.store.write(|entries| {
            used.iter().try_for_each(|key| entries.touch(FACTS, key))?;
            new.iter().try_for_each(|(key, entry)| entries.put(FACTS, key, entry))?;
            entries.trim(max_bytes)
        });
    }

    /// The extractor's version is a part of it, so that two builds do not replace each other's facts.
    fn key(&self, language: Language, digest: &Digest) -> Key {
        let content = [&digest.hash, language.as_str().as_bytes()].concat();
        xxh3_128_with_seed(&content, self.version).to_le_bytes()
    }

    fn unwritten(&self) -> MutexGuard<'_, Batch> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use kg_languages::named;

    use super::*;

    #[test]
    fn facts_are_kept_by_content_language_and_extractor() {
        let folder = tempfile::tempdir().unwrap();
        let [text, other] = ["a", "b"].map(|text| Digest::of(&text.into()));
        let (cache, facts) =
            (FactsCache::open(folder.path().into()), FileFacts::new(named("go"), 2));
        cache.put(named("go"), &text, &facts);
        cache.close();
        let mut cache = FactsCache::open(folder.path().into());
        assert_eq!(cache.get(named("go"), &text), Some(facts));
        assert_eq!(cache.get(named("go"), &other), None);
        assert_eq!(cache.get(named("java"), &text), None);
        cache.version += 1;
        assert_eq!(cache.get(named("go"), &text), None);
    }
}
