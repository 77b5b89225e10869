//! Hashes the rows of each node, so that the next load can tell which rows it has to change.

use std::io::{self, Write};

use parquet::errors::Result;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::part::{Cell, Sink, TablePart};

/// The rows of one part that belong to one node: the node itself, or its edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Group {
    pub key: i64,
    /// For a node, a hash of its text properties. For edges, a hash that stays the same when all of
    /// them move by the same number of lines.
    pub shape: u64,
    /// For a node, a hash of its numeric properties. For edges, their first line.
    pub place: u64,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct PartDigest {
    pub rows: u64,
    /// Sorted by key.
    pub groups: Vec<Group>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Digest {
    pub stats: PatchStats,
    /// In the order of [`TablePart::all`].
    pub parts: Vec<PartDigest>,
}

/// How much the database has been patched since it was last loaded in full.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PatchStats {
    /// Its size after that load.
    pub loaded_bytes: u64,
    pub patches: u64,
}

pub(super) struct Digester {
    part: TablePart,
    line_column: Option<usize>,
    rows: u64,
    sums: Vec<Sums>,
    row: Vec<u8>,
}

/// Row hashes are summed, so that the order of rows does not matter and lines can be made relative
/// to the first one at the end.
#[derive(Clone, Copy)]
struct Sums {
    key: i64,
    hashes: u64,
    hashes_times_lines: u64,
    place: u64,
}

impl Digester {
    pub fn new(part: TablePart) -> Self {
        Self { part, line_column: part.line_column(), rows: 0, sums: Vec::new(), row: Vec::new() }
    }

    pub fn finish(mut self) -> PartDigest {
        self.sums.sort_unstable_by_key(|sums| sums.key);
        self.sums.dedup_by(|next, kept| kept.absorb(next));
        let is_node = self.part.table.is_node();
        let groups =
            self.sums.into_iter().map(|Sums { key, hashes, hashes_times_lines, place }| {
                let relative = hashes_times_lines.wrapping_sub(hashes.wrapping_mul(place));
                let of_edges = || xxh3_64_with_seed(&relative.to_le_bytes(), hashes);
                Group { key, shape: if is_node { hashes } else { of_edges() }, place }
            });
        PartDigest { rows: self.rows, groups: groups.collect() }
    }
}

impl Sink for Digester {
    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        let (is_node, key_column) = (self.part.table.is_node(), self.part.key_column());
        let (mut key, mut place) = (0, 0);
        self.row.clear();
        for (column, cell) in cells.into_iter().enumerate() {
            let number = match cell {
                Cell::Integer(value) if column == key_column => {
                    key = value;
                    continue;
                }
                Cell::Integer(line) if Some(column) == self.line_column => {
                    place = line.cast_unsigned();
                    continue;
                }
                Cell::Integer(value) => value.cast_unsigned(),
                Cell::Float(value) => value.to_bits(),
                Cell::Bool(value) => value.into(),
                Cell::Text(text) => {
                    push_text(&mut self.row, text);
                    continue;
                }
                Cell::TextList(items) => {
                    self.row.extend(items.len().to_le_bytes());
                    items.iter().for_each(|item| push_text(&mut self.row, item));
                    continue;
                }
            };
            match is_node {
                true => place = xxh3_64_with_seed(&number.to_le_bytes(), place),
                false => self.row.extend(number.to_le_bytes()),
            }
        }
        // The hash is made odd, because multiplying by an odd number gives a different product for
        // each line.
        let hashes = xxh3_64(&self.row) | 1;
        let sums = Sums { key, hashes, hashes_times_lines: hashes.wrapping_mul(place), place };
        if !self.sums.last_mut().is_some_and(|last| last.absorb(&sums)) {
            self.sums.push(sums);
        }
        self.rows += 1;
        Ok(())
    }
}

fn push_text(row: &mut Vec<u8>, text: &str) {
    row.extend((text.len() as u32).to_le_bytes());
    row.extend(text.as_bytes());
}

impl Sums {
    /// Adds `other` to these sums if it belongs to the same node, and returns whether it did.
    fn absorb(&mut self, other: &Self) -> bool {
        if self.key == other.key {
            self.hashes = self.hashes.wrapping_add(other.hashes);
            self.hashes_times_lines =
                self.hashes_times_lines.wrapping_add(other.hashes_times_lines);
            self.place = self.place.min(other.place);
        }
        self.key == other.key
    }
}

/// Writes words of eight bytes: the parts, the stats, and a checksum. The parts come first so that
/// they can be freed before the database is loaded.
pub(super) struct DigestWriter<W> {
    out: W,
    checksum: Xxh3,
}

impl<W: Write> DigestWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, checksum: Xxh3::new() }
    }

    pub fn add(&mut self, PartDigest { rows, groups }: &PartDigest) -> io::Result<()> {
        const GROUPS_PER_WRITE: usize = 1 << 14;
        self.write([*rows, groups.len() as u64])?;
        groups.chunks(GROUPS_PER_WRITE).try_for_each(|groups| {
            self.write(groups.iter().flat_map(|it| [it.key.cast_unsigned(), it.shape, it.place]))
        })
    }

    pub fn finish(mut self, stats: PatchStats) -> io::Result<()> {
        self.write([stats.loaded_bytes, stats.patches])?;
        self.write([self.checksum.digest()])?;
        self.out.flush()
    }

    fn write(&mut self, words: impl IntoIterator<Item = u64>) -> io::Result<()> {
        let words = Vec::from_iter(words.into_iter().map(u64::to_le_bytes));
        self.checksum.update(words.as_flattened());
        self.out.write_all(words.as_flattened())
    }
}

impl Digest {
    /// `None` for damaged bytes.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (payload, checksum) = bytes.split_last_chunk()?;
        (xxh3_64(payload) == u64::from_le_bytes(*checksum)).then_some(())?;
        let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
        let (mut rest, [loaded_bytes, patches]) = payload.as_chunks().0.split_last_chunk()?;
        let mut parts = Vec::new();
        while let Some(([rows, length], after)) = rest.split_first_chunk() {
            let words = usize::try_from(word(length).checked_mul(3)?).ok()?;
            let (groups, after) = after.split_at_checked(words)?;
            let groups = groups.as_chunks().0.iter().map(|[key, shape, place]| Group {
                key: word(key).cast_signed(),
                shape: word(shape),
                place: word(place),
            });
            parts.push(PartDigest { rows: word(rows), groups: groups.collect() });
            rest = after;
        }
        Some(Self {
            stats: PatchStats { loaded_bytes: word(loaded_bytes), patches: word(patches) },
            parts,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::UNRESOLVED;

    /// Of one symbol's unresolved calls, each a name and a line.
    fn digest(calls: &[(i64, i64)]) -> PartDigest {
        let mut digester =
            Digester::new(TablePart { table: &UNRESOLVED, ends: Some(UNRESOLVED.ends[0]) });
        for &(name, line) in calls {
            let numbers = [7, name, line, 1].map(Cell::Integer);
            digester.row(numbers.into_iter().chain([Cell::Text("unknown_name")])).unwrap();
        }
        digester.finish()
    }

    #[test]
    fn edges_keep_their_shape_only_when_all_move_alike() {
        let group = |calls: &[_]| digest(calls).groups[0];
        let first = group(&[(1, 10), (2, 12)]);
        assert_eq!(group(&[(2, 12), (1, 10)]), first);
        assert_eq!(group(&[(1, 15), (2, 17)]), Group { place: 15, ..first });
        for other in [&[(1, 10), (2, 13)][..], &[(2, 10), (1, 12)], &[(1, 10), (2, 12), (2, 12)]] {
            assert_ne!(group(other).shape, first.shape);
        }
    }

    #[test]
    fn only_whole_bytes_are_read_back() {
        let whole = Digest {
            stats: PatchStats { loaded_bytes: 9, patches: 2 },
            parts: vec![digest(&[]), digest(&[(1, 2)])],
        };
        let mut bytes = Vec::new();
        let mut writer = DigestWriter::new(&mut bytes);
        whole.parts.iter().for_each(|part| writer.add(part).unwrap());
        writer.finish(whole.stats).unwrap();
        assert_eq!(Digest::from_bytes(&bytes), Some(whole));
        assert!((0..bytes.len()).all(|length| Digest::from_bytes(&bytes[..length]).is_none()));
    }
}
