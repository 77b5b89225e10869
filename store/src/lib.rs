//! The embedded store that holds kg's caches: bytes by key, in a SQLite file that processes share.
//!
//! All of it can be made again. So nothing is forced to disk, each value has a checksum, a damaged
//! file is started anew, and a read that fails for any reason is a miss.

mod transaction;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use self::transaction::{Table, Transaction};

const FILE: &str = "store.sqlite";
/// How long to wait for another process. A store that stays locked is then done without.
const MAX_WAIT: Duration = Duration::from_secs(10);
const SET_UP: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA page_size = 16384;
    CREATE TABLE IF NOT EXISTS entries (
        name TEXT NOT NULL, key BLOB NOT NULL, used INTEGER NOT NULL, checksum INTEGER NOT NULL,
        value BLOB NOT NULL, UNIQUE (name, key)
    )";

/// Open one for each piece of work, since its folder may be deleted in between.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    connection: Mutex<State>,
}

#[derive(Debug)]
enum State {
    Closed,
    Open(Connection),
    Locked,
}

impl Store {
    /// The store has `folder` to itself. That is created on first use, if the folder above it exists.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), connection: Mutex::new(State::Closed) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, table: Table, key: &[u8]) -> Option<Vec<u8>> {
        self.read(|entries| entries.get(table, key))?
    }

    /// Runs `work` on one state of the store. `None` if that fails.
    pub fn read<T>(&self, work: impl FnOnce(&Transaction) -> io::Result<T>) -> Option<T> {
        self.run(TransactionBehavior::Deferred, work).ok()
    }

    /// Makes all of the changes, or none.
    pub fn write<T>(&self, work: impl FnOnce(&Transaction) -> io::Result<T>) -> io::Result<T> {
        self.run(TransactionBehavior::Immediate, work)
    }

    fn run<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut state = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = self.connect(&mut state).and_then(|connection| {
            let transaction = connection.transaction_with_behavior(behavior);
            let transaction = Transaction(transaction.map_err(io::Error::other)?);
            let value = work(&transaction)?;
            transaction.0.commit().map_err(io::Error::other).map(|()| value)
        });
        outcome.inspect_err(|error| {
            tracing::debug!("cannot use the store in {}: {error}", self.folder.display());
            let cause = error.get_ref().and_then(|it| it.downcast_ref::<rusqlite::Error>());
            match cause.map(rusqlite::Error::sqlite_error_code) {
                Some(Some(ErrorCode::DatabaseBusy)) => *state = State::Locked,
                // Damage can also show as a value of the wrong type, or as a header that forbids writing.
                Some(
                    Some(
                        ErrorCode::ReadOnly
                        | ErrorCode::DatabaseCorrupt
                        | ErrorCode::NotADatabase
                        | ErrorCode::Unknown,
                    )
                    | None,
                ) => {
                    *state = State::Closed;
                    let _ = fs::remove_file(self.folder.join(FILE));
                }
                Some(_) => *state = State::Closed,
                None => {}
            }
        })
    }

    fn connect<'s>(&self, state: &'s mut State) -> io::Result<&'s mut Connection> {
        if let State::Closed = state {
            let path = self.folder.join(FILE);
            if !path.exists() {
                self.clear_folder()?;
            }
            let connection = Connection::open(path).and_then(|connection| {
                connection.busy_timeout(MAX_WAIT)?;
                connection.execute_batch(SET_UP).map(|()| connection)
            });
            *state = State::Open(connection.map_err(io::Error::other)?);
        }
        match state {
            State::Open(connection) => Ok(connection),
            _ => Err(io::Error::other("another process keeps it locked")),
        }
    }

    /// Creates the folder, or removes from it what is not the store's.
    fn clear_folder(&self) -> io::Result<()> {
        if let Err(error) = fs::create_dir(&self.folder)
            && error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(error);
        }
        let entries = fs::read_dir(&self.folder)?.flatten();
        let others = entries.filter(|it| !it.file_name().to_string_lossy().starts_with(FILE));
        others.for_each(|entry| drop(fs::remove_file(entry.path())));
        Ok(())
    }
}
