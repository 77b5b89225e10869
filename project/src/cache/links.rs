//! Keeps the linker's memory between processes, with a row for each file. It is checked against the
//! files' contents, so even a very old one is safe to use.

use std::hash::{BuildHasher, RandomState};

use kg_resolvers::{IncrementalLinker, StoredLinks};
use kg_store::{Store, Table};

use crate::version;

const GLOBALS: &[u8] = b"globals";
const GENERATION: &[u8] = b"generation";

#[derive(Default)]
pub(crate) struct CachedLinker {
    pub linker: IncrementalLinker,
    /// Tells the state of the store that the linker last matched from one that another process has
    /// written since. The rows of two such states do not fit together.
    generation: Option<Vec<u8>>,
}

impl CachedLinker {
    pub fn load(store: &Store) -> Self {
        let [checkout, files] = tables();
        let mut rows = Vec::new();
        let stored = store.read(|entries| {
            entries.for_each(files, |_, row| rows.push(row.to_vec()))?;
            Ok(entries.get(checkout, GLOBALS)?.zip(entries.get(checkout, GENERATION)?))
        });
        let restored = stored.flatten().and_then(|(globals, generation)| {
            let (_, count): (u64, usize) = postcard::from_bytes(&generation).ok()?;
            let linker =
                IncrementalLinker::restore(&globals, &rows).filter(|_| count == rows.len())?;
            Some(Self { linker, generation: Some(generation) })
        });
        restored.unwrap_or_default()
    }

    /// A failure only costs the next process some linking.
    pub fn save(&mut self, store: &Store) {
        let [checkout, files] = tables();
        let random = RandomState::new().hash_one(());
        let generation = postcard::to_stdvec(&(random, self.linker.files())).unwrap_or_default();
        let saved = store.write(|entries| {
            let stored = entries.get(checkout, GENERATION)?;
            let is_whole = stored.is_none() || stored != self.generation;
            if is_whole {
                entries.clear(files)?;
            }
            let StoredLinks { globals, rows } = self.linker.unsaved(is_whole);
            for (id, row) in rows {
                match row {
                    Some(row) => entries.put(files, &id.to_be_bytes(), &row)?,
                    None => entries.delete(files, &id.to_be_bytes())?,
                }
            }
            entries.put(checkout, GLOBALS, &globals)?;
            entries.put(checkout, GENERATION, &generation)
        });
        if saved.is_ok() {
            self.generation = Some(generation);
            self.linker.mark_saved();
        }
    }
}

fn tables() -> [Table; 2] {
    ["linker", "links"].map(|name| Table { name, version: version::of_index() })
}
