//! The vectors of one model, by content, shared by every checkout.

use std::fs;
use std::path::PathBuf;

use kg_store::{Store, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;

const VECTORS: Table = Table { name: "vectors", version: 0 };
/// Past this, the vectors that were used longest ago are removed.
const MAX_BYTES: u64 = 4 << 30;

type Key = [u8; 16];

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
        let store = Store::in_folder(&self.folder);
        store.read(|entries| {
            for key in &wanted {
                let Some(bytes) = entries.get(VECTORS, key)? else { continue };
                let values = bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it));
                self.loaded.insert(*key, values.collect());
            }
            Ok(())
        });
        // A failure only lets them be removed sooner.
        let _ =
            store.write(|entries| wanted.iter().try_for_each(|key| entries.touch(VECTORS, key)));
    }

    pub fn save(&mut self, rows: Vec<(Key, Vec<f32>)>) -> Result<(), Error> {
        let written = fs::create_dir_all(&self.folder).and_then(|()| {
            Store::in_folder(&self.folder).write(|entries| {
                for (key, vector) in &rows {
                    let bytes = Vec::from_iter(vector.iter().flat_map(|value| value.to_le_bytes()));
                    entries.put(VECTORS, key, &bytes)?;
                }
                entries.trim(MAX_BYTES)
            })
        });
        self.loaded.extend(rows);
        written.map_err(Error::cache(&self.folder))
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
