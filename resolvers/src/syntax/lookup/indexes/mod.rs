//! Indexes for the look-ups that would otherwise try hundreds of globs, overloads or namesakes.
//!
//! Each file has its own engine, so a search that costs n steps in each of n files is quadratic. An
//! index is built once for all files, and only says which of the candidates are worth trying. Short
//! lists are searched directly, and never get one.

pub mod extensions;
mod globs;
pub mod inquiry;
mod overloads;
mod packages;
mod selection;

use std::hash::Hash;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use kg_languages::modules::reads::{self, DependencyKey};
use kg_languages::modules::{Module, ScopeRef};
use kg_model::{Family, FileIds, FileIx};
use rustc_hash::FxHashMap;

use self::extensions::ExtensionIndex;
use self::globs::GlobIndex;
use self::overloads::OverloadIndex;
use self::packages::Namesakes;
use self::selection::Source;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::{Extended, Extensions};
use crate::syntax::linker::SharedReads;
use crate::syntax::world::World;

/// A list of namesakes or extensions gets an index if it is longer than this.
const MAX_UNINDEXED: usize = 96;

/// The indexes that have been needed so far. Names are given by their hashes.
#[derive(Default)]
pub(in crate::syntax) struct Indexes {
    globs: Table<ScopeRef, Recorded<GlobIndex>>,
    overloads: Table<(Family, Source, i64), Recorded<OverloadIndex>>,
    extensions: Table<(Family, Extended), Recorded<ExtensionIndex>>,
    namesakes: Table<(Family, Module, i64), Namesakes>,
    /// Whether `namesakes` has an entry. Most checkouts are thereby spared its lock.
    has_namesakes: AtomicBool,
    reads: Mutex<Vec<SharedReads>>,
}

/// Which indexes an engine may use. The one that builds an index uses only simpler ones, so that no
/// two wait for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::syntax) enum Allowed {
    None,
    Globs,
    All,
}

struct Table<K, V>(RwLock<FxHashMap<K, Arc<OnceLock<Arc<V>>>>>);

/// An index, with the key that stands for all that was read to build it.
struct Recorded<V> {
    key: DependencyKey,
    index: V,
}

impl Indexes {
    /// What was read for each index that has been built.
    pub fn take_reads(&self) -> Vec<SharedReads> {
        std::mem::take(&mut self.reads.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Finds or builds an index in one of its tables. The caller's work then depends on it.
    fn open<K: Eq + Hash, V: Send>(
        &self,
        table: &Table<K, Recorded<V>>,
        key: K,
        build: impl FnOnce() -> V + Send,
    ) -> Arc<Recorded<V>> {
        let recorded = table.get_or_build(key, || self.record(build));
        recorded.key.note();
        recorded
    }

    /// Reads are recorded by thread, so a thread of its own keeps them apart from the caller's.
    fn record<V: Send>(&self, build: impl FnOnce() -> V + Send) -> Recorded<V> {
        let ids = FileIds::in_force();
        let work = || {
            let (reads, index) = reads::recording(build);
            (SharedReads::of(reads), index)
        };
        let built = std::thread::scope(|scope| scope.spawn(|| ids.apply(work)).join());
        let (reads, index) = built.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let key = reads.key();
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).push(reads);
        Recorded { key, index }
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V> Table<K, V> {
    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(key)?.get().cloned()
    }

    fn get_or_build(&self, key: K, build: impl FnOnce() -> V) -> Arc<V> {
        self.get(&key).unwrap_or_else(|| {
            let mut slots = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let slot = slots.entry(key).or_default().clone();
            drop(slots);
            slot.get_or_init(|| Arc::new(build())).clone()
        })
    }
}

/// Runs `work` with an engine that knows no extensions, frameworks or passed arguments. Those grow
/// while linking goes on, and an index must be the same whoever asks for it first.
fn with_plain_engine<T>(
    world: &World<'_>,
    file: FileIx,
    allowed: Allowed,
    work: impl FnOnce(&mut Engine<'_>) -> T,
) -> T {
    let none = Extensions::default();
    let mut engine = Engine::new(world, &none, file);
    (engine.frameworks, engine.follows_arguments) = (&[], false);
    engine.allowed_indexes = allowed;
    work(&mut engine)
}
