//! Files and links become Parquet files, which the engine copies into a new database.

mod history;
pub(crate) mod importance;
mod liveness;
mod rows;
mod staging;

use std::collections::BTreeMap;
use std::path::Path;

use kg_model::history::History;
use kg_model::{Links, SourceFile};
use kuzu::{Connection, Value};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use self::staging::Staged;
use crate::schema::{self, Table};
use crate::{Error, engine};

/// How many rows a graph has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub files: u64,
    /// Each file's module symbol included.
    pub symbols: u64,
    /// By label, for every edge table that indexing fills.
    pub edges: BTreeMap<String, u64>,
}

const GLOB_CHARACTERS: [char; 3] = ['*', '?', '['];

/// Writes a closed database at `path`. After an error, the caller must discard it.
pub(crate) fn load(
    path: &Path,
    files: &[SourceFile],
    links: &Links,
    ranks: &[f64],
) -> Result<Counts, Error> {
    let staging = staging_folder(path.parent().unwrap_or(path))?;
    let staged = rows::stage(staging.path(), files, links, ranks)?;
    fill(path, 0, schema::TABLES, &staged)
}

/// Like [`load`], for a copy of the database `base` with `history` in it. Counts only the new rows.
pub(crate) fn load_history(path: &Path, base: &Path, history: &History) -> Result<Counts, Error> {
    let staging = staging_folder(path.parent().unwrap_or(path))?;
    let staged = history::stage(staging.path(), history)
        .map_err(|error| Error::Load(format!("{error}, in {}", staging.path().display())))?;
    let bytes = std::fs::copy(base, path).map_err(Error::io(path))?;
    fill(path, bytes, &[], &staged)
}

/// `bytes` is the size of what is at `path` already.
fn fill(path: &Path, bytes: u64, create: &[Table], staged: &[Staged]) -> Result<Counts, Error> {
    let counts = {
        let staged_bytes: u64 = staged.iter().map(|part| part.bytes).sum();
        let database = engine::create(path, bytes + staged_bytes)?;
        let connection = Connection::new(&database).map_err(failed)?;
        copy(&connection, create, staged).map_err(failed)?;
        checked_counts(&connection, staged)?
    };
    if engine::log_of(path).exists() {
        return Err(Error::Load("the engine did not close it cleanly".into()));
    }
    Ok(counts)
}

/// Inside the snapshot, where a killed writer's files get collected, unless the engine cannot read
/// them there: its globs never match a hidden folder, so one cannot have its name escaped.
fn staging_folder(snapshot: &Path) -> Result<TempDir, Error> {
    let Some(text) = snapshot.to_str() else {
        let path = snapshot.display();
        return Err(Error::Load(format!("{path} is not Unicode; set KG_HOME to a path that is")));
    };
    let mut parts = text.split(std::path::is_separator);
    let unreachable = parts.any(|part| part.starts_with('.') && part.contains(GLOB_CHARACTERS));
    let parent = if unreachable { std::env::temp_dir() } else { snapshot.to_owned() };
    tempfile::Builder::new().prefix("kg-staging-").tempdir_in(&parent).map_err(Error::io(&parent))
}

fn copy(connection: &Connection, create: &[Table], staged: &[Staged]) -> Result<(), kuzu::Error> {
    connection.query("BEGIN TRANSACTION")?;
    for table in create {
        connection.query(&table.ddl())?;
    }
    for part in staged.iter().filter(|part| part.rows > 0) {
        let ends = part.ends.map(|(from, to)| format!("(from='{from}', to='{to}')"));
        let (table, source) = (part.table.name, path_literal(&part.path));
        connection.query(&format!("COPY `{table}` FROM {source} {}", ends.unwrap_or_default()))?;
    }
    connection.query("COMMIT")?;
    connection.query("CHECKPOINT").map(drop)
}

/// The engine reads a path as a string literal, and then as a glob.
fn path_literal(path: &Path) -> String {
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

fn checked_counts(connection: &Connection, staged: &[Staged]) -> Result<Counts, Error> {
    let mut counts = Counts::default();
    let is_staged = |table: &&Table| staged.iter().any(|part| part.table.name == table.name);
    for table in schema::TABLES.iter().filter(is_staged) {
        let parts = staged.iter().filter(|part| part.table.name == table.name);
        let expected: u64 = parts.map(|part| part.rows).sum();
        let found = count_rows(connection, table)?;
        if found != expected {
            return Err(Error::Load(format!("{} has {found} of {expected} rows", table.name)));
        }
        if !table.is_node() {
            counts.edges.insert(table.name.to_owned(), found);
        } else if table.name == schema::FILE.name {
            counts.files = found;
        } else if table.name == schema::SYMBOL.name {
            counts.symbols = found;
        }
    }
    Ok(counts)
}

fn count_rows(connection: &Connection, table: &Table) -> Result<u64, Error> {
    let name = table.name;
    let pattern =
        if table.is_node() { format!("(:`{name}`)") } else { format!("()-[:`{name}`]->()") };
    let mut result =
        connection.query(&format!("MATCH {pattern} RETURN count(*)")).map_err(failed)?;
    match result.next().as_deref() {
        Some([Value::Int64(count)]) => Ok(count.cast_unsigned()),
        _ => Err(Error::Load(format!("the rows of {name} could not be counted"))),
    }
}

fn failed(error: kuzu::Error) -> Error {
    Error::Load(engine::message(error))
}
