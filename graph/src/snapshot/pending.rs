//! A snapshot that is still being built. It copies and opens the last graph in the background,
//! since that takes as long as linking and does not depend on it.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use super::lock::SnapshotLock;
use super::{GRAPH_FILE, Snapshot, folder, recycle};
use crate::Error;
use crate::load::Patchable;

/// Dropping this removes its folder, unless it was published.
pub struct PendingSnapshot {
    pub(super) path: PathBuf,
    pub(super) lock: Option<SnapshotLock>,
    preparing: Option<JoinHandle<Result<Option<Patchable>, Error>>>,
}

impl PendingSnapshot {
    pub(super) fn new(path: PathBuf, lock: SnapshotLock, base: Option<&Snapshot>) -> Self {
        let preparing = base.cloned().and_then(|base| {
            let pending = path.clone();
            let prepare = move || {
                let hash =
                    recycle::copy_graph(base.path(), &pending).map_err(Error::io(&pending))?;
                base.0.manifest.check_graph_hash(base.path(), hash)?;
                Patchable::open(&pending.join(GRAPH_FILE), &base.path().join(GRAPH_FILE))
            };
            thread::Builder::new().spawn(prepare).ok()
        });
        Self { path, lock: Some(lock), preparing }
    }

    /// Waits until the copy is open.
    pub(super) fn take_patchable(&mut self) -> Option<Patchable> {
        let prepared = self.preparing.take()?.join().ok()?;
        prepared.inspect_err(|error| tracing::info!("cannot patch the last graph: {error}")).ok()?
    }
}

impl Drop for PendingSnapshot {
    fn drop(&mut self) {
        drop(self.take_patchable());
        if self.lock.take().is_some() {
            folder::remove_if_unused(&self.path);
        }
    }
}
