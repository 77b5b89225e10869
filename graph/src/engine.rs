//! Opens the engine with limits on memory and threads.
//!
//! By default it maps 8 TB, which fails under `ulimit -v`, and sizes its buffer pool and its
//! threads by the host, whatever a container allows. Both sizes only reserve addresses until they
//! are used.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use kuzu::{Connection, Database, SystemConfig};

use crate::Error;
use crate::memory::MemoryLimits;

const MIB: u64 = 1 << 20;
/// What sorts, joins and paths may use on the smallest graph.
const BASE_POOL_BYTES: u64 = 768 * MIB;
const POOL_BYTES_PER_THREAD: u64 = 64 * MIB;
const POOL_BYTES_PER_DATA_BYTE: u64 = 4;
/// Loading fills whatever pool it gets, and spills to disk what does not fit.
const AMPLE_LOADING_POOL_BYTES: u64 = 2560 * MIB;
const STAGED_BYTES_PER_LOADING_POOL_BYTE: u64 = 2;
/// Room for the catalog and for the pages that even an empty table takes.
const BASE_FILE_BYTES: u64 = 128 * MIB;
/// Edges are stored in both directions, and keys again in an index.
const FILE_BYTES_PER_STAGED_BYTE: u64 = 8;
/// A patch may move every column once.
const FILE_BYTES_PER_PATCHED_BYTE: u64 = 3;
/// Each node table's index takes megabytes however few its keys, and twice that while it is written.
const BASE_ROOM_BYTES: u64 = 64 * MIB;
const ROOM_PER_STAGED_BYTE: u64 = 2;
const MAX_THREADS: u64 = 8;
/// A buffer pool gets at most half of a container's memory. The rest is for facts, edges and the
/// search index.
const POOLS_PER_CONTAINER: u64 = 2;
/// A server may have four graphs open: the current one, the previous one, one with history and one
/// that it is writing.
const POOLS_PER_ADDRESS_SPACE: u64 = 10;
/// The engine does not open with much less.
const MIN_POOL_BYTES: u64 = 64 * MIB;

/// Statements with the syntax that nearly every question uses, for warming up the parser. Adding
/// rarer syntax would only slow the warm-up.
const SAMPLE_QUESTIONS: &str = "\
    MATCH (s:Absent) WHERE s.key = -1 RETURN s.a AS a, s.b AS b;
    MATCH (s:Absent)<-[e:X]-(t:Absent) WHERE s.a IN $a RETURN DISTINCT s.a AS a;
    MATCH (s:Absent)<-[e:X|Y]-(t:Absent) WHERE s.key = -1
    WITH s, e WHERE e.a IS NULL OR e.a = 'a' RETURN s.a AS a;
    CALL enable_zone_map=false";

static IS_WARM_FOR_QUESTIONS: AtomicBool = AtomicBool::new(false);

pub(crate) fn open_to_read(path: &Path, file_bytes: u64) -> Result<Database, Error> {
    let warm = || {
        let smallest = config(0, 0).buffer_pool_size(MIN_POOL_BYTES).max_num_threads(1);
        Database::in_memory(smallest).map(|empty| warm_parser(&empty, SAMPLE_QUESTIONS))
    };
    std::thread::scope(|scope| {
        if !IS_WARM_FOR_QUESTIONS.swap(true, Ordering::Relaxed) {
            let _ = std::thread::Builder::new().spawn_scoped(scope, warm);
        }
        let config = config(file_bytes, file_bytes).read_only(true);
        Database::new(path, config).map_err(|error| Error::Open(message(error)))
    })
}

/// Warms up the engine's parser, which builds its tables on first meeting each construct. That
/// takes about as long as opening a graph. `sample` names a table that does not exist, so none of
/// it runs.
fn warm_parser(database: &Database, sample: &str) {
    let outcome = Connection::new(database).and_then(|it| it.query(sample).map(drop));
    debug_assert!(!outcome.is_err_and(|error| message(error).starts_with("Parser")), "{sample}");
}

pub(crate) fn create(path: &Path, staged_bytes: u64) -> Result<Database, Error> {
    check_room(path, staged_bytes * ROOM_PER_STAGED_BYTE)?;
    let ample = AMPLE_LOADING_POOL_BYTES.max(staged_bytes / STAGED_BYTES_PER_LOADING_POOL_BYTE);
    let data_bytes = staged_bytes.min((ample - BASE_POOL_BYTES) / POOL_BYTES_PER_DATA_BYTE);
    let config = config(data_bytes, staged_bytes * FILE_BYTES_PER_STAGED_BYTE);
    Database::new(path, config).map_err(|error| Error::Load(message(error)))
}

/// `sample` uses the same syntax as the coming statements, and warms up the parser.
pub(crate) fn open_to_patch(path: &Path, file_bytes: u64, sample: &str) -> Result<Database, Error> {
    check_room(path, file_bytes)?;
    let config = config(file_bytes, file_bytes * FILE_BYTES_PER_PATCHED_BYTE);
    let database = Database::new(path, config).map_err(|error| Error::Load(message(error)))?;
    warm_parser(&database, sample);
    if !IS_WARM_FOR_QUESTIONS.swap(true, Ordering::Relaxed) {
        warm_parser(&database, SAMPLE_QUESTIONS);
    }
    Ok(database)
}

/// Checks for free disk space first, because some of the engine's writes abort the process when
/// they fail.
fn check_room(database: &Path, bytes: u64) -> Result<(), Error> {
    let (folder, needed) = (database.parent().unwrap_or(database), BASE_ROOM_BYTES + bytes);
    match free_bytes(folder).filter(|&free| free < needed) {
        Some(free) => Err(Error::Load(format!(
            "it needs up to {} MiB of disk space, and {} MiB are free",
            needed / MIB,
            free / MIB
        ))),
        None => Ok(()),
    }
}

#[cfg(unix)]
fn free_bytes(folder: &Path) -> Option<u64> {
    // Some file systems report no sizes at all.
    let system = rustix::fs::statvfs(folder).ok().filter(|system| system.f_blocks > 0)?;
    Some(system.f_bavail.saturating_mul(system.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}

/// Removes a database, if there is one, with all that the engine keeps beside it.
pub(crate) fn discard(database: &Path) -> Result<(), Error> {
    let beside = ["wal", "shadow", "tmp"].map(|extension| database.with_added_extension(extension));
    let mut present =
        beside.iter().map(PathBuf::as_path).chain([database]).filter(|it| it.exists());
    present.try_for_each(|path| std::fs::remove_file(path).map_err(Error::io(path)))
}

/// The write-ahead log of a database. A leftover one can crash even a read-only open.
pub(crate) fn log_of(database: &Path) -> PathBuf {
    database.with_added_extension("wal")
}

pub(crate) fn message(error: kuzu::Error) -> String {
    match error {
        kuzu::Error::FailedQuery(text) | kuzu::Error::FailedPreparedStatement(text) => text,
        other => other.to_string(),
    }
}

fn config(data_bytes: u64, file_bytes: u64) -> SystemConfig {
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
    let threads = cores.min(MAX_THREADS);
    let pool = pool_bytes(data_bytes, threads, MemoryLimits::of_this_process());
    tracing::debug!("the engine gets a pool of {} MiB", pool / MIB);
    SystemConfig::default()
        .max_num_threads(threads)
        .buffer_pool_size(pool)
        .max_db_size((BASE_FILE_BYTES + file_bytes).next_power_of_two())
}

fn pool_bytes(data_bytes: u64, threads: u64, limits: MemoryLimits) -> u64 {
    let wanted =
        BASE_POOL_BYTES + threads * POOL_BYTES_PER_THREAD + data_bytes * POOL_BYTES_PER_DATA_BYTE;
    let resident = limits.resident.map(|limit| limit / POOLS_PER_CONTAINER);
    let addresses = limits.addresses.map(|limit| limit / POOLS_PER_ADDRESS_SPACE);
    resident.into_iter().chain(addresses).fold(wanted, u64::min).max(MIN_POOL_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_stays_within_each_limit() {
        let pool = |resident: Option<u64>, addresses: Option<u64>| {
            let [resident, addresses] = [resident, addresses].map(|limit| Some(limit? * MIB));
            pool_bytes(MIB, 2, MemoryLimits { resident, addresses }) / MIB
        };
        assert_eq!(pool(None, None), 900);
        assert_eq!(pool(Some(512), None), 256);
        assert_eq!(pool(Some(100_000), Some(4000)), 400);
        assert_eq!(pool(Some(16), None), 64);
    }
}
