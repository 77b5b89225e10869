//! The SCIP rung: what compiler indexes say about the sites of a checkout.
//!
//! `stream` reads an index, `path_mapping` maps its paths to files, `reading` checks each
//! occurrence against the text, and `findings` joins those that fit with the syntax tree's sites.

mod findings;
mod fit;
pub mod indexers;
mod reading;
mod report;
mod stream;
mod symbols;
mod targets;

use std::io;
use std::path::Path;

use kg_model::{FileIx, Layout};

use self::reading::LoadedIndex;
pub use self::report::{Coverage, IndexReport, Unmatched, UnmatchedReason};
use self::stream::IndexOverview;
use crate::ladder::{Finding, Ladder};
use crate::path_mapping::{self, Mapping, Namesakes, Origin};

/// Why an index gave nothing. [`Error::advice`] names the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("is truncated, damaged or not a SCIP index ({0})")]
    Corrupt(String),
    #[error("holds no documents")]
    Empty,
    #[error("matches no file under this root")]
    NoFile { example: String },
    #[error("fits several folders equally well: {}", .0.join(", "))]
    SeveralFolders(Vec<String>),
    #[error("matches no name in the files that it covers")]
    NoName,
}

/// Joins any number of indexes with one checkout. They may refer to each other's symbols.
pub struct Joiner<'j, 'a> {
    ladder: &'j Ladder<'a>,
    layout: &'j Layout,
    text: &'j dyn Fn(FileIx) -> Option<String>,
    readings: Vec<LoadedIndex>,
}

#[derive(Debug, Default)]
pub struct Joined {
    pub findings: Vec<Finding>,
    /// The uses of other packages' symbols, each with its [key](crate::boundary).
    pub external: Vec<(kg_model::Place, String)>,
    pub indexes: Vec<IndexReport>,
    /// Every language of the checkout, by name.
    pub coverage: Vec<Coverage>,
    pub unmatched: Vec<Unmatched>,
}

impl Joined {
    /// Whether the index gave nothing because the text has changed. A few names may still have
    /// matched by chance.
    pub fn is_wholly_stale(&self) -> bool {
        self.findings.is_empty()
            && self.unmatched.iter().any(|it| it.reason == UnmatchedReason::ChangedText)
    }
}

impl Error {
    pub fn advice(&self) -> String {
        match self {
            Self::Unreadable(_) => "name the file that the indexer wrote, often index.scip".into(),
            Self::Corrupt(_) => "run the indexer again, or download the file again".into(),
            Self::Empty => "the indexer found no source; check its output and run it again".into(),
            Self::NoFile { example } => format!(
                "its paths look like `{example}`; try --prefix, or run from the repository's top folder"
            ),
            Self::SeveralFolders(_) => "name the folder that was indexed with --prefix".into(),
            Self::NoName => {
                "it is of other source; index again, or name its commit with --rev".into()
            }
        }
    }
}

/// A [`Joiner`] for one index.
pub fn join(
    index: &Path,
    ladder: &Ladder,
    layout: &Layout,
    text: &dyn Fn(FileIx) -> Option<String>,
    prefix: Option<&str>,
) -> Result<Joined, Error> {
    let mut joiner = Joiner::new(ladder, layout, text);
    joiner.add(index, prefix)?;
    Ok(joiner.finish())
}

impl<'j, 'a> Joiner<'j, 'a> {
    /// `text` gives the text that a file's facts were extracted from.
    pub fn new(
        ladder: &'j Ladder<'a>,
        layout: &'j Layout,
        text: &'j dyn Fn(FileIx) -> Option<String>,
    ) -> Self {
        Self { ladder, layout, text, readings: Vec::new() }
    }

    /// Reads a plain or gzipped index. `prefix` is a folder to add to the front of its paths, or to
    /// remove from there.
    pub fn add(&mut self, index: &Path, prefix: Option<&str>) -> Result<(), Error> {
        let contents = stream::contents(index)?;
        let mut readings = Vec::new();
        for mapping in self.mappings(&contents, index, prefix)? {
            readings.push(LoadedIndex::of(index, &contents, mapping, self.ladder, self.text)?);
            // Only the best matches are kept, since each one holds all of the index's occurrences
            // in memory.
            let best = readings.iter().map(|reading| reading.fitting).max();
            readings.retain(|reading| Some(reading.fitting) == best);
        }
        if readings.iter().all(|reading| reading.fitting == 0) {
            return Err(Error::NoName);
        }
        let nearest = readings.iter().map(|reading| reading.mapping.hints).max();
        readings.retain(|reading| Some(reading.mapping.hints) == nearest);
        if readings.len() > 1 {
            return Err(Error::SeveralFolders(
                readings.iter().map(|it| it.mapping.to_string()).collect(),
            ));
        }
        self.readings.append(&mut readings);
        Ok(())
    }

    pub fn finish(self) -> Joined {
        findings::of(&self.readings, self.ladder, self.layout)
    }

    fn mappings(
        &self,
        IndexOverview { metadata, paths }: &IndexOverview,
        index: &Path,
        prefix: Option<&str>,
    ) -> Result<Vec<Mapping>, Error> {
        let found = || {
            let namesakes = Namesakes::of(self.ladder);
            namesakes.propose(paths, |it| it.is_one_sided() && !it.strip.contains("../"))
        };
        let proposed = prefix.map_or_else(found, Mapping::either_way);
        let origin = Origin { file: index, roots: std::slice::from_ref(&metadata.project_root) };
        let mappings = path_mapping::candidates(proposed, paths, origin, self.ladder);
        match mappings.is_empty() {
            true => Err(Error::NoFile { example: path_mapping::example(paths) }),
            false => Ok(mappings),
        }
    }
}
