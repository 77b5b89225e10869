//! Caches the linker's results for one checkout. They are keyed by content, so even a very old
//! cache is safe to use.

use std::fs;
use std::path::{Path, PathBuf};

use kg_model::{Checkout, Links};
use kg_resolvers::{ContentHash, LinkMemory, Relinked};

use super::checksummed;
use crate::version;

const FILE: &str = "links";

pub(crate) struct LinkCache(PathBuf);

impl LinkCache {
    pub fn of(index_folder: &Path) -> Self {
        Self(index_folder.join(FILE))
    }

    /// Links the checkout and returns the syntax rung's edges, without saving anything.
    pub fn link(&self, checkout: &Checkout, contents: &[ContentHash]) -> Links {
        self.with_memory(checkout, contents, |relinked| relinked.links)
    }

    /// Also says how many files it had to link. Only the holder of the writer's lock may call it.
    pub fn link_and_save(&self, checkout: &Checkout, contents: &[ContentHash]) -> (Links, usize) {
        self.with_memory(checkout, contents, |Relinked { links, memory, linked }| {
            if linked > 0 {
                self.save(&memory);
            }
            (links, linked)
        })
    }

    fn save(&self, memory: &LinkMemory) {
        // The old file is removed first, because overwriting a file makes some file systems wait
        // for the disk.
        let _ = fs::remove_file(&self.0);
        if let Err(error) = fs::write(&self.0, checksummed::encode(memory, version::of_index())) {
            tracing::debug!("cannot save the linker's memory: {error}");
            let _ = fs::remove_file(&self.0);
        }
    }

    fn with_memory<T>(
        &self,
        Checkout { files, layout, .. }: &Checkout,
        contents: &[ContentHash],
        finish: impl FnOnce(Relinked) -> T,
    ) -> T {
        let bytes = fs::read(&self.0).unwrap_or_default();
        let last: LinkMemory = checksummed::decode(&bytes, version::of_index()).unwrap_or_default();
        finish(kg_resolvers::relink(files, layout, kg_frameworks::ALL, contents, &last))
    }
}
