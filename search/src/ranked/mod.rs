//! Ranks documents by the words of a query.
//!
//! tantivy keeps the postings. The scores are ours, since BM25 over separate fields counts a word
//! once for each field that it is in.

mod part;
mod query;
mod related;
mod score;

use rayon::prelude::*;

pub use self::part::Document;
pub(crate) use self::part::{Part, StoredPart, Writer};
pub use self::query::{halves, identifiers};
pub use self::score::{Reading, Scores};

/// Enough that a part's fixed cost does not count, and few enough to keep every thread busy.
const DOCUMENTS_PER_PART: usize = 2048;

#[derive(Debug, thiserror::Error)]
#[error("the search index cannot be used: {0}")]
pub struct Error(pub(crate) String);

/// Documents, known by their positions.
pub struct Corpus {
    parts: Vec<Part>,
    /// The position of each part's first document.
    starts: Vec<usize>,
    documents: usize,
}

impl Corpus {
    /// For documents that are searched once.
    pub fn of(documents: &[Document]) -> Result<Self, Error> {
        let parts = documents.par_chunks(DOCUMENTS_PER_PART).map(|documents| {
            let mut writer = Writer::new()?;
            documents.iter().try_for_each(|document| writer.add(document))?;
            Part::open(&writer.finish()?)
        });
        parts.collect::<Result<_, _>>().map(Self::of_parts)
    }

    pub(crate) fn of_parts(parts: Vec<Part>) -> Self {
        let (mut starts, mut documents) = (Vec::with_capacity(parts.len()), 0);
        for part in &parts {
            starts.push(documents);
            documents += part.documents();
        }
        Self { parts, starts, documents }
    }

    /// The part of a document, and its position there.
    pub(crate) fn locate(&self, document: usize) -> (usize, usize) {
        let part = self.starts.partition_point(|&start| start <= document) - 1;
        (part, document - self.starts[part])
    }
}

/// The positions of the `most` highest scores above 0 that `admit` lets through, best first.
pub fn best(scores: &[f32], most: usize, admit: impl Fn(usize) -> bool) -> Vec<usize> {
    // The bits of a positive float sort as it does. A heap spares sorting what is never looked at.
    let positive = scores.iter().enumerate().filter(|(_, score)| **score > 0.0);
    let mut heap: std::collections::BinaryHeap<_> =
        positive.map(|(at, score)| (score.to_bits(), std::cmp::Reverse(at))).collect();
    std::iter::from_fn(|| heap.pop())
        .map(|(_, at)| at.0)
        .filter(|&at| admit(at))
        .take(most)
        .collect()
}

impl From<tantivy::TantivyError> for Error {
    fn from(error: tantivy::TantivyError) -> Self {
        Self(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<postcard::Error> for Error {
    fn from(error: postcard::Error) -> Self {
        Self(error.to_string())
    }
}
