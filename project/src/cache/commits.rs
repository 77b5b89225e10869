//! Caches what was read of each commit. Any failure here only means that a commit is read again.

use kg_ingest::history::{CommitId, Record, RecordStore};
use kg_store::{Store, Table};
use xxhash_rust::xxh3::xxh3_64;

use crate::version;

pub(crate) struct CommitCache {
    store: Store,
    table: Table,
}

impl CommitCache {
    /// Paths in the records are relative to `root_in_worktree`.
    pub fn new(store: Store, root_in_worktree: &str) -> Self {
        let version = version::of_index() ^ xxh3_64(root_in_worktree.as_bytes());
        Self { store, table: Table { name: "commits", version } }
    }
}

impl RecordStore for CommitCache {
    fn take(&mut self, id: CommitId) -> Option<Record> {
        postcard::from_bytes(&self.store.get(self.table, &encoded(&id))?).ok()
    }

    fn put(&mut self, records: &[&Record]) {
        if !records.is_empty() {
            let _ = self.store.write(|entries| {
                let put = |it: &&Record| entries.put(self.table, &encoded(&it.id()), &encoded(it));
                records.iter().try_for_each(put)
            });
        }
    }
}

fn encoded(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap_or_default()
}
