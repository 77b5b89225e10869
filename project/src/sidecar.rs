//! What is published beside a graph.

use kg_graph::Snapshot;
use serde::{Deserialize, Serialize};

use crate::cache::sealed;
use crate::inputs::Inputs;
use crate::{Summary, version};

#[derive(Serialize, Deserialize)]
pub(crate) struct Sidecar {
    pub inputs: Inputs,
    pub summary: Summary,
}

impl Sidecar {
    /// `None` when another build of kg wrote the snapshot.
    pub fn of(snapshot: &Snapshot) -> Option<Self> {
        let mut sidecar: Self = sealed::decode(snapshot.sidecar(), version::of_index())?;
        sidecar.summary.edges = snapshot.counts().edges.clone();
        Some(sidecar)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        sealed::encode(self, version::of_index())
    }
}
