//! Reads and changes the entries of a store.

use std::io;
use std::time::{Duration, SystemTime};

use rusqlite::{OptionalExtension, Params, Row, params};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// An entry's time of use is kept only this exactly, so that most reads need no write.
const TICK: Duration = Duration::from_secs(3600);

/// A set of entries. Those that were written with another `version` read as missing.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub name: &'static str,
    pub version: u64,
}

pub struct Transaction<'c>(pub(crate) rusqlite::Transaction<'c>);

impl Transaction<'_> {
    pub fn get(&self, table: Table, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let found = (self.0)
            .prepare_cached("SELECT key, checksum, value FROM entries WHERE name = ? AND key = ?")
            .and_then(|mut it| {
                it.query_row(params![table.name, key], |row| {
                    Ok(table.entry(row)?.map(|(_, value)| value.to_vec()))
                })
            });
        Ok(found.optional().map_err(io::Error::other)?.flatten())
    }

    /// Visits the key and the value of each entry.
    pub fn for_each(&self, table: Table, mut visit: impl FnMut(&[u8], &[u8])) -> io::Result<()> {
        let mut read = || {
            let select = "SELECT key, checksum, value FROM entries WHERE name = ?";
            let mut statement = self.0.prepare_cached(select)?;
            let mut rows = statement.query([table.name])?;
            while let Some(row) = rows.next()? {
                table.entry(row)?.inspect(|(key, value)| visit(key, value));
            }
            Ok::<_, rusqlite::Error>(())
        };
        read().map_err(io::Error::other)
    }

    pub fn put(&self, table: Table, key: &[u8], value: &[u8]) -> io::Result<()> {
        let values = params![table.name, key, now(), table.checksum(key, value), value];
        self.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", values)
    }

    pub fn delete(&self, table: Table, key: &[u8]) -> io::Result<()> {
        self.execute("DELETE FROM entries WHERE name = ? AND key = ?", params![table.name, key])
    }

    pub fn clear(&self, table: Table) -> io::Result<()> {
        self.execute("DELETE FROM entries WHERE name = ?", [table.name])
    }

    /// Says that an entry is in use, so that [`Self::trim`] takes others first.
    pub fn touch(&self, table: Table, key: &[u8]) -> io::Result<()> {
        let update = "UPDATE entries SET used = ?3 WHERE name = ?1 AND key = ?2 AND used < ?3";
        self.execute(update, params![table.name, key, now()])
    }

    /// While the store holds more than `max_bytes`, deletes the entries that were used longest ago.
    /// Those of the last hour stay, so that a checkout which is larger than that does not evict itself.
    pub fn trim(&self, max_bytes: u64) -> io::Result<()> {
        let size = "SELECT (page_count - freelist_count) * page_size \
                    FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let bytes: i64 = self.0.query_row(size, [], |row| row.get(0)).map_err(io::Error::other)?;
        let excess = bytes.saturating_sub_unsigned(max_bytes);
        let delete = "DELETE FROM entries WHERE rowid IN (SELECT id FROM (
                          SELECT rowid AS id, length(value) AS own,
                                 sum(length(value)) OVER (ORDER BY used, rowid) AS freed
                          FROM entries WHERE used < ?
                      ) WHERE freed - own < ?)";
        if excess > 0 { self.execute(delete, [now() - 1, excess]) } else { Ok(()) }
    }

    fn execute(&self, statement: &str, values: impl Params) -> io::Result<()> {
        let done = self.0.prepare_cached(statement).and_then(|mut it| it.execute(values));
        done.map(drop).map_err(io::Error::other)
    }
}

impl Table {
    fn checksum(self, key: &[u8], value: &[u8]) -> i64 {
        xxh3_64_with_seed(value, self.version ^ xxh3_64(key)).cast_signed()
    }

    /// The key and the value of a row, unless its checksum is wrong.
    fn entry<'r>(self, row: &'r Row<'_>) -> rusqlite::Result<Option<(&'r [u8], &'r [u8])>> {
        let (key, value) = (row.get_ref(0)?.as_blob()?, row.get_ref(2)?.as_blob()?);
        Ok((row.get::<_, i64>(1)? == self.checksum(key, value)).then_some((key, value)))
    }
}

fn now() -> i64 {
    (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / TICK.as_secs()).cast_signed()
}
