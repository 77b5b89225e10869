//! What the work on one file looked at, so that an edit elsewhere repeats only the work that saw it.
//!
//! The record is kept by the thread, because the world is shared and a look-up in it has no other
//! way to learn whom it serves. Recorded work must therefore stay on its thread.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use kg_model::facts::body_reads::{self, BodyId};
use kg_model::{FileIx, HasherOfIds};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A key of one of the tables that span all files. A collision only repeats some work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DependencyKey([u8; 4]);

/// Keys, each with a fingerprint of what is known about it.
pub type Table = Vec<(DependencyKey, u64)>;

#[derive(Default, Serialize, Deserialize)]
pub struct Reads {
    /// The files whose interfaces were read.
    pub files: Vec<FileIx>,
    pub bodies: Vec<BodyId>,
    pub keys: Vec<DependencyKey>,
}

/// Collects bytes, since hashing them at once is much quicker than as a stream.
struct Collector(Vec<u8>);

thread_local! {
    /// Most look-ups in a row are in one file.
    static LAST_FILE: Cell<Option<FileIx>> = const { Cell::new(None) };
    static FILES: RefCell<FxHashSet<FileIx>> = RefCell::default();
    static KEYS: RefCell<FxHashSet<DependencyKey>> = RefCell::default();
}

impl DependencyKey {
    pub fn of_name(name: &str) -> Self {
        Self((xxh3_64(name.as_bytes()) as u32).to_le_bytes())
    }

    pub fn of(key: &impl Hash) -> Self {
        Self((fingerprint(key) as u32).to_le_bytes())
    }

    pub fn note(self) {
        KEYS.with_borrow_mut(|keys| keys.insert(self));
    }
}

/// Notes a read of the file's interface. A read of its bodies notes itself.
#[inline]
pub fn note_file(file: FileIx) {
    if LAST_FILE.replace(Some(file)) != Some(file) {
        FILES.with_borrow_mut(|files| files.insert(file));
    }
}

pub fn recording<T>(work: impl FnOnce() -> T) -> (Reads, T) {
    LAST_FILE.set(None);
    FILES.with_borrow_mut(FxHashSet::clear);
    KEYS.with_borrow_mut(FxHashSet::clear);
    let (bodies, outcome) = body_reads::recording(work);
    let files = FILES.take().into_iter().collect();
    (Reads { files, bodies, keys: KEYS.take().into_iter().collect() }, outcome)
}

/// While [ids](kg_model::FileIds) are in force, this does not depend on the positions of files.
pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = HasherOfIds(Collector(Vec::with_capacity(64)));
    value.hash(&mut hasher);
    hasher.finish()
}

/// Stands for all of `items`, in any order.
pub fn fingerprint_of_set(items: impl IntoIterator<Item = impl Hash>) -> u64 {
    items.into_iter().fold(0, |sum, item| sum.wrapping_add(fingerprint(&item)))
}

/// The entry of a table whose look-ups note [`DependencyKey::of_name`].
pub fn entry(name: &str, known: impl Hash) -> (DependencyKey, u64) {
    (DependencyKey::of_name(name), fingerprint(&known))
}

impl Hasher for Collector {
    fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }
}
