//! The SQLite file in which coverage.py keeps what ran, usually named `.coverage`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Row};

use super::{Error, Item, MAX_LINE_NUMBER, Take};

pub(super) const MAGIC: &[u8] = b"SQLite format 3\0";

/// A plug-in's files, such as Django's templates, have a tracer. Their lines are not Python's.
const FILES: &str = "SELECT id, path FROM file
    WHERE id NOT IN (SELECT file_id FROM tracer WHERE tracer <> '') ORDER BY path";
const LINES: &str = "SELECT context_id, numbits FROM line_bits WHERE file_id = ?1";
const ARCS: &str = "SELECT context_id, fromno, tono FROM arc WHERE file_id = ?1";
const CONTEXT: &str = "SELECT context FROM context WHERE id = ?1";

/// Refuses a file that is cut short, damaged or another program's.
pub(super) fn check(path: &Path) -> Result<(), Error> {
    let (mut file, mut header) = (File::open(path)?, [0; 32]);
    let length = file.metadata()?.len();
    file.read_exact(&mut header).map_err(|_| Error::Corrupt("its header is cut short".into()))?;
    let page_bytes = match u16::from_be_bytes([header[16], header[17]]) {
        1 => 1 << 16,
        bytes => u64::from(bytes),
    };
    let pages = u32::from_be_bytes([header[28], header[29], header[30], header[31]]);
    let expected = page_bytes * u64::from(pages);
    if length < expected {
        return Err(Error::Corrupt(format!("it has {length} of its {expected} bytes")));
    }
    let database = open(path).map_err(damage)?;
    let verdict = database.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    if verdict.map_err(damage)? != "ok" {
        return Err(Error::Corrupt("SQLite's check of it fails".into()));
    }
    let is_known = database.table_exists(None, "coverage_schema").map_err(damage)?;
    is_known.then_some(()).ok_or(Error::UnknownFormat)
}

pub(super) fn read(path: &Path, take: Take) -> Result<(), Error> {
    open(path).and_then(|database| read_tables(&database, take)).map_err(damage)
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // A view in place of a table could run for ever.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    Ok(database)
}

fn read_tables(database: &Connection, take: Take) -> rusqlite::Result<()> {
    let (mut files, mut contexts) = (database.prepare(FILES)?, database.prepare(CONTEXT)?);
    let (mut lines, mut arcs) = (database.prepare(LINES)?, database.prepare(ARCS)?);
    let mut last_context = None;
    let mut enter_context = |row: &Row, take: Take| {
        let id: i64 = row.get(0)?;
        if last_context.replace(id) != Some(id) {
            take(Item::Test(&contexts.query_row([id], |row| row.get::<_, String>(0))?));
        }
        Ok::<_, rusqlite::Error>(())
    };
    let mut files = files.query([])?;
    while let Some(file) = files.next()? {
        let id: i64 = file.get(0)?;
        take(Item::File(&file.get::<_, String>(1)?));
        let mut rows = lines.query([id])?;
        while let Some(row) = rows.next()? {
            enter_context(row, take)?;
            // Bit n of the blob stands for line n.
            for (at, byte) in (0..).zip(row.get_ref(1)?.as_blob()?).filter(|it| *it.1 != 0) {
                for bit in (0..8).filter(|bit| byte >> bit & 1 == 1) {
                    trace(at * 8 + bit, take)?;
                }
            }
        }
        let mut rows = arcs.query([id])?;
        while let Some(row) = rows.next()? {
            enter_context(row, take)?;
            trace(row.get(1)?, take)?;
            trace(row.get(2)?, take)?;
        }
    }
    Ok(())
}

/// The negative end of an arc stands for entering or leaving a function, and an empty file has
/// line 0.
fn trace(line: i64, take: Take) -> rusqlite::Result<()> {
    match line {
        ..=0 => {}
        _ if line <= MAX_LINE_NUMBER.into() => take(Item::Traced(line as u32)),
        _ => return Err(rusqlite::Error::IntegralValueOutOfRange(1, line)),
    }
    Ok(())
}

fn damage(error: rusqlite::Error) -> Error {
    Error::Corrupt(error.to_string())
}
