//! A snapshot before it has contents. Getting ready to patch takes as long as linking, and needs
//! nothing from it.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use super::hold::Hold;
use super::{GRAPH_FILE, Snapshot, folder, spare};
use crate::Error;
use crate::load::Patchable;

/// Its folder goes with it, unless it is published.
pub struct Draft {
    pub(super) path: PathBuf,
    pub(super) hold: Option<Hold>,
    preparing: Option<JoinHandle<Result<Option<Patchable>, Error>>>,
}

impl Draft {
    pub(super) fn new(path: PathBuf, hold: Hold, base: Option<&Snapshot>) -> Self {
        let preparing = base.cloned().and_then(|base| {
            let draft = path.clone();
            let prepare = move || {
                let hash = spare::copy_graph(base.path(), &draft).map_err(Error::io(&draft))?;
                base.0.manifest.check_graph_hash(base.path(), hash)?;
                Patchable::open(&draft.join(GRAPH_FILE), &base.path().join(GRAPH_FILE))
            };
            thread::Builder::new().spawn(prepare).ok()
        });
        Self { path, hold: Some(hold), preparing }
    }

    /// Waits until the copy is open.
    pub(super) fn take_patchable(&mut self) -> Option<Patchable> {
        let prepared = self.preparing.take()?.join().ok()?;
        prepared.inspect_err(|error| tracing::info!("cannot patch the last graph: {error}")).ok()?
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drop(self.take_patchable());
        if self.hold.take().is_some() {
            folder::remove_if_unused(&self.path);
        }
    }
}
