//! The statements that both loading and patching run.

use std::path::Path;
use std::time::Instant;

use kuzu::{Connection, Database, Value};

use super::part::TablePart;
use super::staging::Staged;
use crate::{Error, engine};

pub(super) const GLOB_CHARACTERS: [char; 3] = ['*', '?', '['];
const MAX_LOGGED_CHARS: usize = 80;

pub(super) fn run(connection: &Connection, statement: &str) -> Result<(), Error> {
    let clock = Instant::now();
    connection.query(statement).map_err(failed)?;
    tracing::trace!("{:?} for {statement:.MAX_LOGGED_CHARS$}", clock.elapsed());
    Ok(())
}

pub(super) fn copy(connection: &Connection, staged: &Staged) -> Result<(), Error> {
    if staged.rows == 0 {
        return Ok(());
    }
    let ends = staged.part.ends.map(|(from, to)| format!("(from='{from}', to='{to}')"));
    let (table, source) = (staged.part.table.name, path_literal(&staged.path));
    run(connection, &format!("COPY `{table}` FROM {source} {}", ends.unwrap_or_default()))
}

/// Starts a transaction. It turns off the checkpoint on closing, which takes time even with nothing
/// to write, since [`commit`] makes one.
pub(super) fn begin(connection: &Connection) -> Result<(), Error> {
    run(connection, "CALL force_checkpoint_on_close=false")?;
    run(connection, "BEGIN TRANSACTION")
}

/// Commits, and makes sure that all data is in the file `database` and none in its log.
pub(super) fn commit(connection: &Connection, database: &Path) -> Result<(), Error> {
    run(connection, "COMMIT")?;
    // After a `COPY`, the engine has already made a checkpoint and left no log.
    match engine::log_of(database).exists() {
        true => run(connection, "CHECKPOINT"),
        false => Ok(()),
    }
}

pub(super) fn check_count(
    database: &Database,
    part: TablePart,
    hint: &str,
    expected: u64,
) -> Result<(), Error> {
    let statement = format!("MATCH {} {hint} RETURN count(*)", part.pattern());
    let (name, connection) = (part.table.name, Connection::new(database).map_err(failed)?);
    match connection.query(&statement).map_err(failed)?.next().as_deref() {
        Some([Value::Int64(found)]) if found.cast_unsigned() == expected => Ok(()),
        Some([found]) => Err(Error::Load(format!("{name} has {found} of {expected} rows"))),
        _ => Err(Error::Load(format!("the rows of {name} could not be counted"))),
    }
}

/// The engine reads a path as a string literal, and then as a glob.
pub(super) fn path_literal(path: &Path) -> String {
    let mut literal = String::from("'");
    for c in path.to_string_lossy().chars() {
        match c {
            '\'' | '\\' => literal.extend(['\\', c]),
            _ if GLOB_CHARACTERS.contains(&c) => literal.extend(['[', c, ']']),
            _ => literal.push(c),
        }
    }
    literal + "'"
}

pub(super) fn failed(error: kuzu::Error) -> Error {
    Error::Load(engine::message(error))
}
