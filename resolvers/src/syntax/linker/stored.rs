//! The linker's memory as rows of bytes, of which an edit changes only a few.

use rayon::prelude::*;
use serde_bytes::Bytes;

use super::IncrementalLinker;
use super::memory::{FileMemory, Memory, Results};

/// It is of use only to the same version of the linker.
pub struct StoredLinks<Rows> {
    /// What is known of the checkout as a whole.
    pub globals: Vec<u8>,
    /// The row of each file, by its id. A file that is gone has `None`.
    pub rows: Rows,
}

impl IncrementalLinker {
    /// Goes on from all the rows that [`Self::unsaved`] gave. `None` if they cannot be decoded.
    pub fn restore(globals: &[u8], rows: &[impl AsRef<[u8]> + Sync]) -> Option<Self> {
        let files = rows.par_iter().map(|row| {
            let (state, encoded): (_, &Bytes) = postcard::from_bytes(row.as_ref()).ok()?;
            let (results, encoded) = (Results::default(), Some(encoded.to_vec()));
            Some(FileMemory { state, results, encoded, is_saved: true })
        });
        let mut files: Vec<_> = files.collect::<Option<_>>()?;
        files.sort_unstable_by(|a, b| a.state.path.cmp(&b.state.path));
        let globals = postcard::from_bytes(globals).ok()?;
        Some(Self { memory: Memory { globals, files, ..Memory::default() }, tables: None })
    }

    /// What has changed since [`Self::mark_saved`], or with `is_whole` all that there is.
    pub fn unsaved(
        &self,
        is_whole: bool,
    ) -> StoredLinks<impl Iterator<Item = (u32, Option<Vec<u8>>)>> {
        const FILES_AT_ONCE: usize = 256;
        let Memory { globals, files, ids, removed } = &self.memory;
        let row = move |file: &FileMemory| {
            let encoded = file.encode_results(ids);
            (file.state.id, postcard::to_stdvec(&(&file.state, Bytes::new(&encoded))).ok())
        };
        let rows = files.chunks(FILES_AT_ONCE).flat_map(move |files| {
            let unsaved = Vec::from_iter(files.iter().filter(|it| is_whole || !it.is_saved));
            unsaved.into_par_iter().map(row).collect::<Vec<_>>()
        });
        let rows = removed.iter().map(|&id| (id, None)).chain(rows);
        StoredLinks { globals: postcard::to_stdvec(globals).unwrap_or_default(), rows }
    }

    pub fn mark_saved(&mut self) {
        self.memory.files.iter_mut().for_each(|file| file.is_saved = true);
        self.memory.removed.clear();
    }

    /// How many rows its memory has.
    pub fn files(&self) -> usize {
        self.memory.files.len()
    }
}
