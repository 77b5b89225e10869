//! What was read for work that many files share, such as an index of a thousand overloads.
//!
//! If each of those files noted all of it, the notes would grow with the square of the checkout. So
//! it is kept once, and a file notes one key that stands for it.

use kg_languages::modules::reads::{DependencyKey, Reads};
use kg_model::FileIds;
use serde::{Deserialize, Serialize};

/// Encoded with the ids of the files, which outlast their positions.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::syntax) struct SharedReads(#[serde(with = "serde_bytes")] Vec<u8>);

impl SharedReads {
    /// The ids must be in force. Equal reads give equal bytes.
    pub fn of(mut reads: Reads) -> Self {
        reads.files.sort_unstable();
        reads.bodies.sort_unstable();
        reads.keys.sort_unstable();
        Self(postcard::to_stdvec(&reads).unwrap_or_default())
    }

    pub fn key(&self) -> DependencyKey {
        DependencyKey::of(&self.0)
    }

    /// `None` if one of the files is gone.
    pub(super) fn get(&self, ids: &FileIds) -> Option<Reads> {
        ids.apply(|| postcard::from_bytes(&self.0).ok())
    }
}
