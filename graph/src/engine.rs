//! Opens the engine within bounds.
//!
//! Left alone it maps 8 TB, which fails under `ulimit -v`, and sizes its pool and its threads by
//! the host, whatever a container allows. Both sizes only reserve addresses until they are used.

use std::path::{Path, PathBuf};

use kuzu::{Database, SystemConfig};

use crate::Error;

const MIB: u64 = 1 << 20;
/// What sorts, joins and paths may use on the smallest graph.
const BASE_POOL_BYTES: u64 = 768 * MIB;
const POOL_BYTES_PER_THREAD: u64 = 64 * MIB;
const POOL_BYTES_PER_DATA_BYTE: u64 = 4;
/// Room for the catalog and for the pages that even an empty table takes.
const BASE_FILE_BYTES: u64 = 128 * MIB;
/// Edges are stored in both directions, and keys again in an index.
const FILE_BYTES_PER_STAGED_BYTE: u64 = 8;
const MAX_THREADS: u64 = 8;

pub(crate) fn open_to_read(path: &Path, file_bytes: u64) -> Result<Database, Error> {
    let config = config(file_bytes, file_bytes).read_only(true);
    Database::new(path, config).map_err(|error| Error::Open(message(error)))
}

pub(crate) fn create(path: &Path, staged_bytes: u64) -> Result<Database, Error> {
    let config = config(staged_bytes, staged_bytes * FILE_BYTES_PER_STAGED_BYTE);
    Database::new(path, config).map_err(|error| Error::Load(message(error)))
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
    let pool =
        BASE_POOL_BYTES + threads * POOL_BYTES_PER_THREAD + data_bytes * POOL_BYTES_PER_DATA_BYTE;
    SystemConfig::default()
        .max_num_threads(threads)
        .buffer_pool_size(pool)
        .max_db_size((BASE_FILE_BYTES + file_bytes).next_power_of_two())
}
