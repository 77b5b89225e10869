//! The index of symbols as named pieces of bytes.
//!
//! Files are cut into runs at paths that a hash picks, and each run is indexed alone. So an edit
//! costs one run, and the result is that of a cold index, with nothing deleted and nothing to merge.

use std::io;

use kg_model::{Language, RepoPath, Role, SourceFile};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_128};

use super::{Entry, entry, prior};
use crate::SEARCH_VERSION;
use crate::ranked::{Error, StoredSegment, Writer};

/// A search costs time for each run, and an edit for each file of its run. Runs of about the square
/// root of the number of files balance the two, and this is the lower bound on that size.
const MIN_FILES_PER_RUN: usize = 32;

/// A run is in memory while it is indexed, and generated headers can have a million symbols together.
const MAX_SYMBOLS_PER_RUN: usize = 50_000;

/// The name of the piece that holds the [`TableOfContents`].
pub(super) const CONTENTS: &str = "contents";

/// The hash of a file's text.
pub type TextHash = [u8; 16];

#[derive(Serialize, Deserialize)]
pub(super) struct TableOfContents {
    /// The names of the pieces that hold a [`Run`] each, in order.
    pub runs: Vec<String>,
    pub files: Vec<IndexedFile>,
    /// The traits of each symbol, by position.
    pub traits: Vec<prior::Traits>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Run<'a> {
    pub segment: StoredSegment,
    #[serde(with = "serde_bytes")]
    pub entries: &'a [u8],
}

#[derive(Debug, Serialize, Deserialize)]
pub struct IndexedFile {
    pub path: RepoPath,
    pub language: Language,
    pub role: Role,
    pub(super) hash: TextHash,
    /// The position of its module, which its other symbols follow.
    pub(crate) first: usize,
}

/// What an index is built from.
pub struct Sources<'a> {
    /// Sorted by path.
    pub files: &'a [SourceFile],
    /// For each file, the hash of the text that its facts were extracted from.
    pub hashes: &'a [TextHash],
    /// The PageRank of each symbol of each file, with a mean of 1.
    pub importance: &'a [f64],
    pub read: &'a (dyn Fn(&SourceFile) -> Option<String> + Sync),
}

/// Where the pieces of an index go.
pub struct Store<'a> {
    /// Reuses the piece of this name from an earlier index, and returns whether it could.
    pub keep: &'a (dyn Fn(&str) -> bool + Sync),
    pub write: &'a (dyn Fn(&str, &[u8]) -> io::Result<()> + Sync),
}

pub fn hash_text(text: &str) -> TextHash {
    xxh3_128(text.as_bytes()).to_le_bytes()
}

/// Runs are written as they are done, so that a large index is never in memory whole.
pub fn build(sources: &Sources, store: &Store) -> Result<(), Error> {
    let Sources { files, hashes, importance, .. } = *sources;
    let hashed: Vec<_> = files.iter().zip(hashes.iter().copied()).collect();
    let mut cuts = cuts(files).into_iter().skip(1);
    let runs: Vec<_> = hashed.chunk_by(|_, _| cuts.next() == Some(false)).collect();
    let runs = runs.par_iter().with_max_len(1).map(|run| {
        let name = format!("{:032x}", key(run));
        if (store.keep)(&name) { Ok(name) } else { index(run, name, sources, store) }
    });
    let runs = runs.collect::<Result<_, _>>()?;
    let (mut indexed, mut traits) = (Vec::new(), Vec::new());
    for (file, hash) in hashed {
        let (SourceFile { path, role, facts }, first) = (file, traits.len());
        let ranked = facts.symbols.iter().zip(&importance[first..]);
        traits.extend(ranked.map(|(symbol, &rank)| prior::Traits::of(file, symbol, rank)));
        let (path, language) = (path.clone(), facts.language);
        indexed.push(IndexedFile { path, language, role: *role, hash, first });
    }
    Ok((store.write)(
        CONTENTS,
        &postcard::to_stdvec(&TableOfContents { runs, files: indexed, traits })?,
    )?)
}

/// Whether each file starts a run: its path has the least hash among its neighbours, or the run before
/// it is full. Runs then have much the same length, and a new file moves only the cuts near it.
fn cuts(files: &[SourceFile]) -> Vec<bool> {
    let reach = files.len().isqrt().max(MIN_FILES_PER_RUN).next_power_of_two() / 2;
    let hashes: Vec<_> = files.iter().map(|file| xxh3_64(file.path.as_str().as_bytes())).collect();
    let around = |at: usize| &hashes[at.saturating_sub(reach)..hashes.len().min(at + reach + 1)];
    let mut symbols = 0;
    let starts_run = |(at, file): (usize, &SourceFile)| {
        let starts = symbols > MAX_SYMBOLS_PER_RUN || around(at).iter().all(|&it| hashes[at] <= it);
        symbols = file.facts.symbols.len() + if starts { 0 } else { symbols };
        starts
    };
    files.iter().enumerate().map(starts_run).collect()
}

fn key(run: &[(&SourceFile, TextHash)]) -> u128 {
    let mut hasher = Xxh3Default::new();
    hasher.update([SEARCH_VERSION, kg_ingest::EXTRACTOR_VERSION].concat().as_bytes());
    for (file, hash) in run {
        hasher.update(file.path.as_str().as_bytes());
        hasher.update(hash);
    }
    hasher.digest128()
}

/// Returns the name that the run is stored under.
fn index(
    run: &[(&SourceFile, TextHash)],
    name: String,
    sources: &Sources,
    store: &Store,
) -> Result<String, Error> {
    let (mut writer, mut entries, mut is_whole) = (Writer::new()?, Vec::<Entry>::new(), true);
    for (file, hash) in run {
        // Only the headings and keys of documents and data files are indexed here. Their text is
        // left to other kinds of search.
        let text = match file.facts.language.is_code() {
            true => (sources.read)(file).filter(|text| hash_text(text) == *hash),
            false => Some(String::new()),
        };
        // If the file was edited since it was parsed, its bodies are missing, so the next index
        // must not reuse this run.
        is_whole &= text.is_some();
        let lines: Vec<_> = text.iter().flat_map(|text| text.lines()).collect();
        entry::visit(file, &lines, |entry, document| {
            entries.push(entry);
            writer.add(document)
        })?;
    }
    let run = Run { segment: writer.finish()?, entries: &postcard::to_stdvec(&entries)? };
    let name = if is_whole { name } else { name + "-partial" };
    (store.write)(&name, &postcard::to_stdvec(&run)?)?;
    Ok(name)
}
