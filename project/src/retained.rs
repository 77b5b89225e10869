//! Keeps the facts of the last refresh in memory, so that a long-running process need not decode
//! them from the cache.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kg_model::{FileFacts, RepoPath, SourceFile};
use kg_resolvers::ContentHash;
use rustc_hash::FxHashMap;

/// After this long without an edit, the facts are dropped to free their memory.
const IDLE_TIME: Duration = Duration::from_secs(600);

pub(crate) type KnownFacts = FxHashMap<RepoPath, (ContentHash, FileFacts)>;

#[derive(Default)]
pub(crate) struct Retained {
    is_wanted: bool,
    facts: Mutex<Option<(Instant, KnownFacts)>>,
}

impl Retained {
    pub fn new(is_wanted: bool) -> Self {
        Self { is_wanted, ..Self::default() }
    }

    pub fn take(&self) -> KnownFacts {
        self.facts().take().map(|(_, facts)| facts).unwrap_or_default()
    }

    /// Once `files` are linked, frees everything but their symbols, unless the facts are being
    /// retained. That is most of the memory, which loading can then use.
    pub fn trim(&self, files: &mut [SourceFile]) {
        if !self.is_wanted {
            let trim = |file: &mut SourceFile| {
                let outline = file.facts.take_outline();
                std::mem::replace(&mut file.facts, outline)
            };
            drop_in_background(Vec::from_iter(files.iter_mut().map(trim)));
        }
    }

    pub fn keep(&self, files: Vec<SourceFile>, contents: Vec<ContentHash>) {
        if !self.is_wanted {
            return drop_in_background(files);
        }
        let known = files.into_iter().zip(contents).map(|(it, hash)| (it.path, (hash, it.facts)));
        *self.facts() = Some((Instant::now(), known.collect()));
    }

    pub fn release_if_idle(&self) {
        self.facts().take_if(|(kept_at, _)| kept_at.elapsed() > IDLE_TIME);
    }

    fn facts(&self) -> MutexGuard<'_, Option<(Instant, KnownFacts)>> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Drops `value` on another thread, so that neither the answer nor the exit waits for its memory to
/// be freed.
fn drop_in_background(value: impl Send + 'static) {
    drop(std::thread::Builder::new().spawn(move || drop(value)));
}

impl std::fmt::Debug for Retained {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Retained").finish_non_exhaustive()
    }
}
