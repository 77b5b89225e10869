//! Runs long work on threads of its own, so that a freshness check on the global pool never queues
//! behind it.

use rayon::ThreadPoolBuilder;

use crate::Error;

/// Workers get as much stack as a main thread does.
const WORKER_STACK_BYTES: usize = 8 << 20;

pub(crate) fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let pool = ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build();
    let span = tracing::Span::current();
    Ok(pool.map_err(|error| Error::Threads(error.to_string()))?.install(|| span.in_scope(work)))
}
