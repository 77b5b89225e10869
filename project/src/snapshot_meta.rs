//! The metadata that is published beside a graph: its inputs and its summary.

use std::sync::Arc;

use kg_graph::Snapshot;
use kg_ingest::ReadError;
use kg_model::{RepoPath, SkipReason};
use serde::{Deserialize, Serialize};

use crate::cache::checksummed;
use crate::inputs::{Digest, Inputs};
use crate::{Summary, version};

#[derive(Serialize, Deserialize)]
pub(crate) struct SnapshotMeta {
    pub inputs: Inputs,
    pub summary: Summary,
}

impl SnapshotMeta {
    /// `None` when another build of kg wrote the snapshot.
    pub fn of(snapshot: &Snapshot) -> Option<Self> {
        let mut meta: Self = checksummed::decode(snapshot.meta(), version::of_index())?;
        meta.summary.edges = snapshot.counts().edges.clone();
        Some(meta)
    }

    /// Like [`SnapshotMeta::of`], but decodes it only once while the snapshot is open.
    pub fn shared(snapshot: &Snapshot) -> Option<Arc<Self>> {
        snapshot.derived(|| Self::of(snapshot).ok_or(())).ok()
    }

    /// Returns why this exact text could not be parsed last time. Trying again could take as long
    /// as the parser's time-out.
    pub fn parse_failure(&self, path: &RepoPath, digest: Digest) -> Option<ReadError> {
        let (skipped, sources) = (&self.summary.skipped, &self.inputs.sources);
        let skip =
            &skipped[skipped.binary_search_by(|it| it.path.as_str().cmp(path.as_str())).ok()?];
        let (_, content) = &sources[sources.binary_search_by(|it| it.0.cmp(path)).ok()?];
        (skip.reason == SkipReason::Unparsable && *content == Ok(digest))
            .then(|| ReadError::Skipped { reason: skip.reason, detail: skip.detail.clone() })
    }

    /// The source files that are in the graph.
    pub fn indexed(&self) -> impl Iterator<Item = (&RepoPath, Digest)> {
        let skipped = &self.summary.skipped;
        self.inputs.sources.iter().filter_map(|(path, content)| {
            let found = skipped.binary_search_by(|it| it.path.as_str().cmp(path.as_str()));
            Some((path, *content.as_ref().ok().filter(|_| found.is_err())?))
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        checksummed::encode(self, version::of_index())
    }
}
