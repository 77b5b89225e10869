//! The vectors of one model, by content, shared by every checkout.

use std::fs;
use std::path::PathBuf;

use kg_store::{Store, Table};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, dot};

const VECTORS: Table = Table { name: "vectors", version: 0 };
const PROBES: Table = Table { name: "probes", version: 0 };
/// One model gives one text nearly the same vector each time, even on other hardware.
const MIN_COSINE_OF_SAME_MODEL: f32 = 0.995;
/// Past this, the vectors that were used longest ago are removed.
const MAX_BYTES: u64 = 4 << 30;

type Key = [u8; 16];

pub(super) struct Vectors {
    folder: PathBuf,
    loaded: FxHashMap<Key, Vec<f32>>,
    /// What an endpoint's model gave for some fixed texts, encoded. A hash of this is a part of each
    /// stored key, so the vectors of an earlier model under its name are never read.
    probes: Vec<u8>,
}

impl Vectors {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, loaded: FxHashMap::default(), probes: Vec::new() }
    }

    /// Whether the vectors are from the model that gave `probes`. The first to be asked about is.
    pub fn are_from(&mut self, probes: Vec<Vec<f32>>) -> Result<bool, Error> {
        if self.probes.is_empty() {
            self.read_probes();
        }
        let Ok(known) = postcard::from_bytes::<Vec<Vec<f32>>>(&self.probes) else {
            return self.start_with(probes).map(|()| true);
        };
        let is_same = |(a, b): (&Vec<f32>, &Vec<f32>)| {
            a == b || a.len() == b.len() && dot(a, b) >= MIN_COSINE_OF_SAME_MODEL
        };
        Ok(known.iter().zip(&probes).all(is_same))
    }

    /// Begins again, without any vector, for the model that gave `probes`.
    pub fn start_with(&mut self, probes: Vec<Vec<f32>>) -> Result<(), Error> {
        (self.probes, self.loaded) =
            (postcard::to_stdvec(&probes).unwrap_or_default(), <_>::default());
        let save =
            |()| Store::in_folder(&self.folder).write(|it| it.put(PROBES, &[0], &self.probes));
        fs::create_dir_all(&self.folder).and_then(save).map_err(Error::cache(&self.folder))
    }

    pub fn get(&self, key: &Key) -> Option<&[f32]> {
        self.loaded.get(key).map(Vec::as_slice)
    }

    /// Reads those of `wanted` that are saved, and forgets all others.
    pub fn load_only(&mut self, mut wanted: FxHashSet<Key>) {
        self.read_probes();
        self.loaded.retain(|key, _| wanted.remove(key));
        if wanted.is_empty() {
            return;
        }
        let store = Store::in_folder(&self.folder);
        store.read(|entries| {
            for key in &wanted {
                let Some(bytes) = entries.get(VECTORS, &self.stored(key))? else { continue };
                let values = bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it));
                self.loaded.insert(*key, values.collect());
            }
            Ok(())
        });
        // A failure only lets them be removed sooner.
        let _ = store.write(|entries| {
            wanted.iter().try_for_each(|key| entries.touch(VECTORS, &self.stored(key)))
        });
    }

    pub fn save(&mut self, rows: Vec<(Key, Vec<f32>)>) -> Result<(), Error> {
        let written = fs::create_dir_all(&self.folder).and_then(|()| {
            Store::in_folder(&self.folder).write(|entries| {
                for (key, vector) in &rows {
                    let bytes = Vec::from_iter(vector.iter().flat_map(|value| value.to_le_bytes()));
                    entries.put(VECTORS, &self.stored(key), &bytes)?;
                }
                entries.touch(PROBES, &[0])?;
                entries.trim(MAX_BYTES)
            })
        });
        self.loaded.extend(rows);
        written.map_err(Error::cache(&self.folder))
    }

    /// Another process may have begun again.
    fn read_probes(&mut self) {
        let stored = Store::in_folder(&self.folder).get(PROBES, &[0]);
        if let Some(stored) = stored.filter(|it| *it != self.probes) {
            (self.probes, self.loaded) = (stored, FxHashMap::default());
        }
    }

    fn stored(&self, key: &Key) -> Vec<u8> {
        [&xxh3_64(&self.probes).to_le_bytes()[..], key].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_process_finds_the_saved_vectors_that_it_wants() {
        let folder = tempfile::tempdir().unwrap();
        let mut vectors = Vectors::new(folder.path().into());
        (0..3).for_each(|key| vectors.save(vec![([key; 16], vec![0.5, key.into()])]).unwrap());
        let mut other = Vectors::new(folder.path().into());
        other.load_only((1..5).map(|key| [key; 16]).collect());
        let found = [0, 1, 2, 3].map(|key| other.get(&[key; 16]));
        assert_eq!(found, [None, Some(&[0.5, 1.0][..]), Some(&[0.5, 2.0]), None]);
    }
}
