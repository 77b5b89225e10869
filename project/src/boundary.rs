//! What a checkout offers to others and takes from them. Few questions need it, so it is worked out on
//! first use, and kept until the checkout changes.

use std::sync::Arc;

use kg_graph::Snapshot;
use kg_model::Links;
use kg_resolvers::boundary::{Surface, Uses};
use kg_resolvers::ladder::EvidenceStore;
use kg_store::Table;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::checksummed;
use crate::inputs::Inputs;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Analysis, Error, Project, version};

impl Project {
    pub fn surface(&self, snapshot: &Snapshot) -> Result<Arc<Surface>, Error> {
        self.kept(snapshot, "surface", |analysis, links, _| {
            analysis.surface(links, &analysis.config)
        })
    }

    pub fn external_uses(&self, snapshot: &Snapshot) -> Result<Arc<Uses>, Error> {
        self.kept(snapshot, "uses", |analysis, links, evidence| {
            analysis.survey(|it| Uses::of(it, &analysis.files, links, evidence))
        })
    }

    fn kept<T: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &self,
        snapshot: &Snapshot,
        name: &str,
        make: impl FnOnce(&Analysis, &Links, &EvidenceStore) -> T,
    ) -> Result<Arc<T>, Error> {
        snapshot.derived(|| {
            let (store, table) =
                (self.folders.store(), Table { name: "boundary", version: version::of_index() });
            let seed = |inputs: &Inputs| xxh3_64(&postcard::to_stdvec(inputs).unwrap_or_default());
            let stored = SnapshotMeta::shared(snapshot).zip(store.get(table, name.as_bytes()));
            if let Some(known) =
                stored.and_then(|(meta, bytes)| checksummed::decode(&bytes, seed(&meta.inputs)))
            {
                return Ok(known);
            }
            let (stamp, evidence) =
                (self.evidence.stamp(), self.read_evidence().unwrap_or_default());
            let mut analysis = self.analyse(&|_| {})?;
            let made =
                make(&analysis, &analysis.ladder().apply_evidence(&evidence).links, &evidence);
            analysis.inputs.evidence = stamp;
            let bytes = checksummed::encode(&made, seed(&analysis.inputs));
            // A failure only costs the next question the same work.
            let _ = store.write(|entries| entries.put(table, name.as_bytes(), &bytes));
            Ok(made)
        })
    }
}
