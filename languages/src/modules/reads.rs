//! What the work on one file looked at, so that an edit elsewhere repeats only the work that saw it.
//!
//! The record is kept by the thread, because the world is shared and a look-up in it has no other
//! way to learn whom it serves. Recorded work must therefore stay on its thread.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use kg_model::FileIx;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// A key of one of the tables that span all files. A collision only repeats some work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DependencyKey([u8; 4]);

#[derive(Serialize, Deserialize)]
pub struct Reads {
    pub files: Vec<FileIx>,
    pub keys: Vec<DependencyKey>,
}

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
    let outcome = work();
    let files = FILES.take().into_iter().collect();
    (Reads { files, keys: KEYS.take().into_iter().collect() }, outcome)
}

pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Stands for all of `items`, in any order.
pub fn fingerprint_of_set(items: impl IntoIterator<Item = impl Hash>) -> u64 {
    items.into_iter().fold(0, |sum, item| sum.wrapping_add(fingerprint(&item)))
}
