//! Defers the signals that would end the process in the middle of a write.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The signal that was deferred, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);
static HOLDER: Mutex<()> = Mutex::new(());

/// Dropping this restores the earlier handlers, and raises any signal that arrived meanwhile.
pub(super) struct DeferredSignals {
    #[cfg(unix)]
    _handlers: unix::Handlers,
    _only_holder: MutexGuard<'static, ()>,
}

impl DeferredSignals {
    pub fn new() -> Self {
        let only_holder = HOLDER.lock().unwrap_or_else(PoisonError::into_inner);
        Self {
            #[cfg(unix)]
            _handlers: unix::Handlers::install(),
            _only_holder: only_holder,
        }
    }

    pub fn is_pending(&self) -> bool {
        PENDING.load(SeqCst) != 0
    }
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "no crate swaps a handler for a while and then restores it")]
mod unix {
    use std::ptr;

    use libc::{SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ, c_int, sigaction};

    use super::{PENDING, SeqCst};

    /// Each deferred signal, with its previous handler.
    pub struct Handlers(Vec<(c_int, sigaction)>);

    extern "C" fn note(signal: c_int) {
        PENDING.store(signal, SeqCst);
    }

    impl Handlers {
        /// A signal that is ignored, as under `nohup`, stays so.
        pub fn install() -> Self {
            // SAFETY: all zeros are a valid `sigaction`, and `note` only stores to an atomic.
            let swap = |signal| unsafe {
                let [mut before, mut own]: [sigaction; 2] = std::mem::zeroed();
                own.sa_sigaction = note as extern "C" fn(c_int) as usize;
                own.sa_flags = libc::SA_RESTART;
                let is_swapped = sigaction(signal, ptr::null(), &mut before) == 0
                    && before.sa_sigaction != SIG_IGN
                    && sigaction(signal, &own, ptr::null_mut()) == 0;
                is_swapped.then_some((signal, before))
            };
            Self([SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ].into_iter().filter_map(swap).collect())
        }
    }

    impl Drop for Handlers {
        fn drop(&mut self) {
            for (signal, before) in &self.0 {
                // SAFETY: `before` is what the system gave for this signal.
                unsafe { sigaction(*signal, before, ptr::null_mut()) };
            }
            if let signal @ 1.. = PENDING.swap(0, SeqCst) {
                // SAFETY: it takes any number, and touches no memory of ours.
                unsafe { libc::raise(signal) };
            }
        }
    }
}
