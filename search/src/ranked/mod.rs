//! Ranks documents by the words of a query.
//!
//! tantivy keeps the postings. The scores are ours, since BM25 over separate fields counts a word
//! once for each field that it is in.

mod groups;
mod query;
mod related;
mod report;
mod score;
mod segment;

use rayon::prelude::*;

pub(crate) use self::groups::Groups;
pub use self::query::halves;
pub use self::report::QueryReport;
pub use self::score::Scores;
pub use self::segment::Document;
pub(crate) use self::segment::{Segment, StoredSegment, Writer};

/// This is large enough that a segment's fixed cost does not matter, and small enough to keep every
/// thread busy.
const DOCUMENTS_PER_SEGMENT: usize = 2048;

#[derive(Debug, thiserror::Error)]
#[error("the search index cannot be used: {0}")]
pub struct Error(pub(crate) String);

/// Documents, known by their positions.
pub struct Corpus {
    segments: Vec<Segment>,
    /// The position of each part's first document.
    starts: Vec<usize>,
    documents: usize,
}

impl Corpus {
    /// Indexes documents in memory, for a single search.
    pub fn of(documents: &[Document]) -> Result<Self, Error> {
        let segments = documents.par_chunks(DOCUMENTS_PER_SEGMENT).map(|documents| {
            let mut writer = Writer::new()?;
            documents.iter().try_for_each(|document| writer.add(document))?;
            Segment::open(&writer.finish()?)
        });
        segments.collect::<Result<_, _>>().map(Self::of_segments)
    }

    pub(crate) fn of_segments(segments: Vec<Segment>) -> Self {
        let (mut starts, mut documents) = (Vec::with_capacity(segments.len()), 0);
        for segment in &segments {
            starts.push(documents);
            documents += segment.documents();
        }
        Self { segments, starts, documents }
    }

    /// The segment of a document, and its position there.
    pub(crate) fn locate(&self, document: usize) -> (usize, usize) {
        let segment = self.starts.partition_point(|&start| start <= document) - 1;
        (segment, document - self.starts[segment])
    }
}

/// The positions of the `most` highest scores above 0 that `admit` lets through, best first.
pub fn best(scores: &[f32], most: usize, admit: impl Fn(usize) -> bool) -> Vec<usize> {
    // The bits of a positive float sort in the same order as its value. A heap avoids sorting
    // results that are never shown.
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
