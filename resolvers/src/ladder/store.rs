//! What the higher rungs and coverage reports said about a checkout, and the bytes that it is kept
//! as.
//!
//! kg cannot rebuild this, so the stored types change only together with [`VERSION`] and a migration.

use std::collections::BTreeMap;

use kg_model::Rung;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Subject;
use super::external::ExternalSite;
use crate::coverage::StoredCoverage;

const MAGIC: &[u8; 12] = b"kg evidence\n";
const VERSION: u32 = 3;
/// It has all but [`EvidenceStore::external`].
const VERSION_WITHOUT_EXTERNAL: u32 = 2;
/// It has [`EvidenceStore::files`] and nothing else.
const VERSION_WITHOUT_COVERAGE: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EvidenceStore {
    /// The records of each path, oldest first.
    pub(super) files: BTreeMap<String, Vec<SpanRecord>>,
    pub(crate) coverage: StoredCoverage,
    /// By path and then by key, the uses of other packages' symbols that SCIP indexes named.
    pub(super) external: BTreeMap<String, BTreeMap<String, Vec<ExternalSite>>>,
}

/// What one rung resolved in one span of code, with a hash of the declarations that the span
/// depended on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SpanRecord {
    pub fingerprint: u64,
    pub source: HigherRung,
    /// The files that its sites led to, each as the key of its module.
    pub reached: Vec<i64>,
    pub dependencies: u64,
    /// Sorted by offset.
    pub resolutions: Vec<Resolution>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum HigherRung {
    Scip,
    Lsp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Resolution {
    pub offset: SpanOffset,
    pub target: StoredTarget,
    /// A hash of the targets that the syntax rung gave when this was recorded.
    pub syntax_targets_hash: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct SpanOffset {
    /// Counted from the first line of the span.
    pub lines_down: u32,
    pub col: u32,
    pub subject: Subject,
}

/// A [`super::Target`], with symbols as their keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredTarget {
    Symbols(Box<[i64]>),
    External,
    NoSymbol,
    Silent,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is damaged")]
    Damaged,
    #[error("a newer kg wrote it, in format {0}")]
    Newer(u32),
}

impl EvidenceStore {
    /// The length of a file's header, which ends in a checksum of the rest.
    pub const HEADER_BYTES: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>();

    /// Whether a file that starts with `header` is evidence, even if it is damaged.
    pub fn is_header(header: &[u8]) -> bool {
        header.starts_with(MAGIC.trim_ascii_end())
    }

    pub fn is_empty(&self) -> bool {
        !self.has_resolutions() && !self.has_coverage() && self.external.is_empty()
    }

    /// Whether a higher rung has said anything.
    pub fn has_resolutions(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn has_coverage(&self) -> bool {
        !self.coverage.is_empty()
    }

    /// How many symbols have coverage, tests included.
    pub fn covered_symbols(&self) -> usize {
        self.coverage.symbols()
    }

    /// Removes all coverage, and returns how many symbols it was about.
    pub fn forget_coverage(&mut self) -> usize {
        std::mem::take(&mut self.coverage).symbols()
    }

    /// Removes all evidence from `rung`, and returns how many sites it covered.
    pub fn forget(&mut self, rung: Rung) -> usize {
        let mut sites = 0;
        self.external.retain(|_, _| rung != Rung::Scip);
        self.files.retain(|_, records| {
            let dropped = records.extract_if(.., |record| record.source.rung() == rung);
            sites += dropped.map(|record| record.resolutions.len()).sum::<usize>();
            !records.is_empty()
        });
        sites
    }

    /// Equal stores give equal bytes. The format is the oldest that holds it, so that an older kg can
    /// still read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (version, body) = match self.has_coverage() {
            _ if !self.external.is_empty() => (VERSION, postcard::to_stdvec(self)),
            true => (VERSION_WITHOUT_EXTERNAL, postcard::to_stdvec(&(&self.files, &self.coverage))),
            false => (VERSION_WITHOUT_COVERAGE, postcard::to_stdvec(&self.files)),
        };
        let body = body.expect("every list knows its length");
        [MAGIC.as_slice(), &version.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Unreadable> {
        let parts = || {
            let (version, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
            let (checksum, body) = rest.split_first_chunk()?;
            Some((u32::from_le_bytes(*version), u64::from_le_bytes(*checksum), body))
        };
        match parts() {
            Some((version, ..)) if version > VERSION => Err(Unreadable::Newer(version)),
            Some((version, checksum, body)) if checksum == xxh3_64(body) => {
                Self::decode(version, body).ok_or(Unreadable::Damaged)
            }
            _ => Err(Unreadable::Damaged),
        }
    }

    fn decode(version: u32, body: &[u8]) -> Option<Self> {
        let (store, rest) = match version {
            VERSION => postcard::take_from_bytes(body).ok()?,
            VERSION_WITHOUT_EXTERNAL => {
                let ((files, coverage), rest) = postcard::take_from_bytes(body).ok()?;
                (Self { files, coverage, ..Self::default() }, rest)
            }
            VERSION_WITHOUT_COVERAGE => {
                let (files, rest) = postcard::take_from_bytes(body).ok()?;
                (Self { files, ..Self::default() }, rest)
            }
            _ => return None,
        };
        // The checksum does not cover the version. A wrong one shows as bytes that are left over.
        (rest.is_empty() && store.coverage.is_sound()).then_some(store)
    }
}

impl HigherRung {
    pub fn of(rung: Rung) -> Option<Self> {
        match rung {
            Rung::Syntax => None,
            Rung::Scip => Some(Self::Scip),
            Rung::Lsp => Some(Self::Lsp),
        }
    }

    pub fn rung(self) -> Rung {
        match self {
            Self::Scip => Rung::Scip,
            Self::Lsp => Rung::Lsp,
        }
    }

    pub fn confidence(self) -> f64 {
        match self {
            Self::Scip => 0.98,
            Self::Lsp => 0.99,
        }
    }
}
