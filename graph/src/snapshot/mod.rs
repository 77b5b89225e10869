//! Published graphs. Each is a folder that never changes, and a pointer file names the current one.

mod fingerprint;
mod folder;
mod lock;
mod manifest;
mod pending;
mod recycle;
mod search;

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use folder::{Effort, SnapshotContents, Snapshots};
pub use pending::PendingSnapshot;
pub use search::SearchWriter;

use self::lock::SnapshotLock;
use self::manifest::Manifest;
use crate::{Counts, Error, Limits, Params, Rows, engine, query};

const GRAPH_FILE: &str = "graph.kuzu";
const META_FILE: &str = "sidecar";

/// One published graph, read-only. It stays on disk for as long as any clone of this lives.
#[derive(Clone)]
pub struct Snapshot(Arc<OpenSnapshot>);

impl Snapshot {
    /// Opens the snapshot at another process's [`Snapshot::path`], current or not.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_if_compatible(path)?
            .ok_or_else(|| Error::Open("another version of kg wrote it; restart kg".into()))
    }

    /// Its folder, which no other snapshot ever has.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The bytes that were published with the graph.
    pub fn meta(&self) -> &[u8] {
        &self.0.meta
    }

    /// The pieces of the search index that was published with the graph, by name.
    pub fn read_search(
        &self,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        self.0.manifest.search.read(self.path(), is_wanted)
    }

    pub fn counts(&self) -> &Counts {
        &self.0.manifest.counts
    }

    /// The size of the graph's file.
    pub fn bytes(&self) -> u64 {
        self.0.manifest.graph.bytes
    }

    /// Runs one statement, unless the guard refuses it. Parameters that it does not name are ignored.
    pub fn query(&self, cypher: &str, params: &Params, limits: &Limits) -> Result<Rows, Error> {
        let statement = crate::cypher::translate(cypher, params)?;
        Ok(query::run(self.database()?, &statement, params, limits)?)
    }

    /// Skips closing the graph, which saves time in a process that is about to exit.
    pub fn leave_open(&self) {
        self.0.is_left_open.store(true, Ordering::Relaxed);
    }

    /// Returns the value of type `T` that is cached with this snapshot, and calls `derive` if there
    /// is none yet.
    pub fn derived<T: Any + Send + Sync, E>(
        &self,
        derive: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let all = || self.0.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = || all().iter().find_map(|value| Arc::clone(value).downcast().ok());
        if let Some(kept) = kept() {
            return Ok(kept);
        }
        // `derive` runs outside the lock, since it may itself ask for another derived value.
        let fresh = Arc::new(derive()?);
        Ok(kept().unwrap_or_else(|| {
            all().push(fresh.clone());
            fresh
        }))
    }

    fn open_if_compatible(path: &Path) -> Result<Option<Self>, Error> {
        let lock = SnapshotLock::share(path)?;
        let Some(manifest) = Manifest::read(path)? else { return Ok(None) };
        manifest.check(path)?;
        let meta = manifest.read_meta(path)?;
        Ok(Some(Self::new(path, manifest, meta, Some(lock))))
    }

    fn new(path: &Path, manifest: Manifest, meta: Vec<u8>, lock: Option<SnapshotLock>) -> Self {
        let (path, database, derived) = (path.to_owned(), OnceLock::new(), Mutex::default());
        let is_left_open = AtomicBool::new(false);
        Self(Arc::new(OpenSnapshot { path, manifest, meta, database, is_left_open, derived, lock }))
    }

    /// The database is opened on first use, since many questions need only the metadata.
    fn database(&self) -> Result<&kuzu::Database, Error> {
        if let Some(database) = self.0.database.get() {
            return Ok(database);
        }
        let database = engine::open_to_read(&self.path().join(GRAPH_FILE), self.bytes())?;
        Ok(self.0.database.get_or_init(|| database))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshot").field(&self.path()).finish()
    }
}

struct OpenSnapshot {
    path: PathBuf,
    manifest: Manifest,
    meta: Vec<u8>,
    database: OnceLock<kuzu::Database>,
    is_left_open: AtomicBool,
    derived: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    lock: Option<SnapshotLock>,
}

impl Drop for OpenSnapshot {
    /// The last reader of a replaced snapshot removes it.
    fn drop(&mut self) {
        let database = self.database.take();
        if *self.is_left_open.get_mut() {
            std::mem::forget(database)
        } else {
            drop(database)
        }
        drop(self.lock.take());
        folder::remove_if_unused(&self.path);
    }
}
