//! What a process keeps of the checkout from one refresh to the next: its facts, its links, and the
//! linker's tables.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::Linked;
use crate::cache::CachedLinker;
use crate::scan::ScanMemory;

/// After this long without an edit, all of it is dropped to free its memory.
const IDLE_TIME: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(crate) struct Resident {
    pub scans: ScanMemory,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub linker: Option<CachedLinker>,
    pub last: Option<(Arc<Linked>, Instant)>,
}

impl Resident {
    /// Waits while another thread links.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` also while another thread links.
    pub fn last(&self) -> Option<Arc<Linked>> {
        self.state.try_lock().ok()?.last.as_ref().map(|(linked, _)| Arc::clone(linked))
    }

    pub fn release_if_idle(&self) {
        if let Ok(mut state) = self.state.try_lock()
            && state.last.as_ref().is_some_and(|(_, linked_at)| linked_at.elapsed() > IDLE_TIME)
        {
            drop_in_background(std::mem::take(&mut *state));
        }
    }
}

/// Drops `value` on another thread, so that neither the answer nor the exit waits for its memory to
/// be freed.
pub(crate) fn drop_in_background(value: impl Send + 'static) {
    drop(std::thread::Builder::new().spawn(move || drop(value)));
}

impl std::fmt::Debug for Resident {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resident").finish_non_exhaustive()
    }
}
