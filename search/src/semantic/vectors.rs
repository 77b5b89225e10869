//! The vectors of one model, by content, shared by every checkout.
//!
//! A pack holds a count, that many keys, their vectors, and a checksum. Writers only add and remove
//! whole packs, so they need no lock, and a damaged pack costs only its vectors.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Error;

const EXTENSION: &str = "vectors";
/// Past this, the packs that were used longest ago are removed.
const MAX_BYTES: u64 = 4 << 30;
/// Every edit adds a small pack. Too many of them are merged.
const SMALL_PACK_BYTES: u64 = 256 << 10;
const MAX_SMALL_PACKS: usize = 32;

type Key = [u8; 16];
type Rows = Vec<(Key, Vec<f32>)>;

pub(super) struct Vectors {
    folder: PathBuf,
    loaded: FxHashMap<Key, Vec<f32>>,
}

impl Vectors {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, loaded: FxHashMap::default() }
    }

    pub fn get(&self, key: &Key) -> Option<&[f32]> {
        self.loaded.get(key).map(Vec::as_slice)
    }

    /// Reads those of `wanted` that are saved, and forgets all others.
    pub fn load_only(&mut self, mut wanted: FxHashSet<Key>) {
        self.loaded.retain(|key, _| wanted.remove(key));
        if wanted.is_empty() {
            return;
        }
        for (pack, _) in self.packs() {
            let rows = read(&pack, |keys| keys.iter().any(|key| wanted.contains(key)));
            self.loaded.extend(rows.into_iter().filter(|(key, _)| wanted.remove(key)));
        }
    }

    pub fn save(&mut self, rows: Rows) -> Result<(), Error> {
        if rows.is_empty() {
            return Ok(());
        }
        let written = self.write(&rows).and_then(|_| self.tidy());
        self.loaded.extend(rows);
        written.map_err(Error::cache(&self.folder))
    }

    fn write(&self, rows: &Rows) -> io::Result<PathBuf> {
        let mut bytes = (rows.len() as u32).to_le_bytes().to_vec();
        bytes.extend(rows.iter().flat_map(|(key, _)| key));
        bytes.extend(
            rows.iter().flat_map(|(_, vector)| vector).flat_map(|value| value.to_le_bytes()),
        );
        let checksum = xxh3_64(&bytes);
        bytes.extend(checksum.to_le_bytes());
        fs::create_dir_all(&self.folder)?;
        let (mut temp, path) = (
            tempfile::NamedTempFile::new_in(&self.folder)?,
            self.folder.join(format!("{checksum:016x}.{EXTENSION}")),
        );
        temp.write_all(&bytes)?;
        temp.persist(&path)?;
        Ok(path)
    }

    fn tidy(&self) -> io::Result<()> {
        let (mut total, mut small) = (0, Vec::new());
        for (pack, bytes) in self.packs() {
            total += bytes;
            if total > MAX_BYTES {
                let _ = fs::remove_file(pack);
            } else if bytes < SMALL_PACK_BYTES {
                small.push(pack);
            }
        }
        if small.len() > MAX_SMALL_PACKS {
            let merged =
                self.write(&small.iter().flat_map(|pack| read(pack, |_| true)).collect())?;
            small
                .iter()
                .filter(|pack| **pack != merged)
                .for_each(|pack| drop(fs::remove_file(pack)));
        }
        Ok(())
    }

    /// With their sizes. The most recently used come first.
    fn packs(&self) -> Vec<(PathBuf, u64)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let packs =
            entries.filter(|entry| entry.path().extension().is_some_and(|it| it == EXTENSION));
        let mut packs: Vec<_> =
            packs.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        packs.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        packs.into_iter().map(|(path, metadata)| (path, metadata.len())).collect()
    }
}

/// Reads a pack if `are_wanted` accepts its keys. A damaged pack gives nothing and is removed.
fn read(pack: &Path, are_wanted: impl Fn(&[Key]) -> bool) -> Rows {
    let read = || -> io::Result<Option<Rows>> {
        let (mut file, mut bytes) =
            (File::options().read(true).write(true).open(pack)?, Vec::new());
        (&mut file).take(4).read_to_end(&mut bytes)?;
        let count = bytes.first_chunk().map_or(0, |count| u32::from_le_bytes(*count) as usize);
        let header = 4 + count * size_of::<Key>();
        (&mut file).take(header as u64 - 4).read_to_end(&mut bytes)?;
        if count == 0 || bytes.len() < header {
            return Ok(None);
        }
        let keys = bytes[4..].as_chunks().0.to_vec();
        if !are_wanted(&keys) {
            return Ok(Some(Vec::new()));
        }
        file.read_to_end(&mut bytes)?;
        file.set_modified(SystemTime::now())?;
        let sound = bytes
            .split_last_chunk()
            .filter(|(payload, sum)| xxh3_64(payload) == u64::from_le_bytes(**sum));
        Ok(sound.map(|(payload, _)| {
            let values: Vec<_> =
                payload[header..].as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
            keys.into_iter().zip(values.chunks(values.len() / count).map(<[f32]>::to_vec)).collect()
        }))
    };
    match read() {
        Ok(Some(rows)) => return rows,
        Ok(None) => drop(fs::remove_file(pack)),
        Err(error) => tracing::debug!("cannot read {}: {error}", pack.display()),
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(folder: &Path, keys: std::ops::Range<u8>) -> Vec<f32> {
        let mut vectors = Vectors::new(folder.into());
        vectors.load_only(keys.clone().map(|key| [key; 16]).collect());
        keys.filter_map(|key| Some(vectors.get(&[key; 16])?[1])).collect()
    }

    #[test]
    fn many_small_saves_leave_few_packs_and_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut vectors = Vectors::new(folder.path().into());
        (0..100).for_each(|key| vectors.save(vec![([key; 16], vec![0.5, key.into()])]).unwrap());
        assert!(vectors.packs().len() <= MAX_SMALL_PACKS);
        assert_eq!(found(folder.path(), 0..200), Vec::from_iter((0..100u8).map(f32::from)));
    }

    #[test]
    fn a_pack_cut_at_any_length_gives_nothing_and_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let pack =
            Vectors::new(folder.path().into()).write(&vec![([1; 16], vec![0.0, 1.0])]).unwrap();
        let bytes = fs::read(&pack).unwrap();
        for length in 0..bytes.len() {
            fs::write(&pack, &bytes[..length]).unwrap();
            assert!(found(folder.path(), 1..2).is_empty() && !pack.exists(), "cut at {length}");
        }
    }
}
