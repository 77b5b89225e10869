//! A listed tree → facts → edges → a published snapshot.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use kg_graph::{Snapshot, Snapshots};
use kg_ingest::{ListedFile, ReadError, extract_isolated, read_layout, role_of};
use kg_model::{Checkout, FileFacts, Language, RepoPath, SourceFile};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::cache::{FactsCache, Stamps};
use crate::inputs::{Content, Digest, Inputs, listed_manifests};
use crate::scan::Scan;
use crate::sidecar::Sidecar;
use crate::{Error, Progress, Summary, Timings, summary};

/// As much as a main thread gets.
const WORKER_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Pipeline<'a> {
    pub scan: &'a Scan<'a>,
    pub facts: FactsCache,
    pub snapshots: &'a Snapshots,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Pipeline<'_> {
    pub fn run(self) -> Result<(Snapshot, Summary), Error> {
        // A pool of its own, so that a freshness check on the global one never queues behind it.
        let pool = ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build();
        pool.map_err(|error| Error::Threads(error.to_string()))?.install(|| self.build())
    }

    fn build(self) -> Result<(Snapshot, Summary), Error> {
        let Scan { listing, stamps, head, started, .. } = self.scan;
        let mut read_manifests = Vec::new();
        let layout = read_layout(listing, |path| {
            let read = stamps.read_manifest(path);
            read_manifests.push((path.clone(), read.as_ref().map(|it| it.0).map_err(Clone::clone)));
            read.map(|(_, text)| text)
        });
        read_manifests.sort_by(|a, b| a.0.cmp(&b.0));
        let mut timings =
            Timings { scan: started.elapsed().unwrap_or_default(), ..Timings::default() };

        let clock = Instant::now();
        let mut checkout = Checkout { files: Vec::new(), layout, skipped: listing.skipped.clone() };
        let (sources, parsed) = self.extract_into(&mut checkout);
        self.facts.close();
        stamps.save();
        timings.extract = clock.elapsed();

        (self.progress)(Progress::Linking);
        let clock = Instant::now();
        let links = kg_resolvers::link(&checkout.files, &checkout.layout);
        timings.link = clock.elapsed();

        (self.progress)(Progress::Loading);
        let clock = Instant::now();
        let sidecar = Sidecar {
            inputs: Inputs {
                head: head.clone(),
                sources,
                listed_manifests: listed_manifests(listing),
                read_manifests,
                unlisted: listing.skipped.clone(),
            },
            summary: Summary {
                indexed_at: *started,
                head: head.clone(),
                languages: summary::by_language(&checkout, &links),
                edges: Default::default(),
                partly_parsed: summary::partly_parsed(&checkout),
                skipped: checkout.skipped,
                parsed,
                warnings: checkout.layout.warnings,
                timings,
                rebuilt: true,
            },
        };
        let snapshot = self.snapshots.publish(&checkout.files, &links, &sidecar.to_bytes())?;
        timings.load = Some(clock.elapsed());
        let summary =
            Summary { edges: snapshot.counts().edges.clone(), timings, ..sidecar.summary };
        Ok((snapshot, summary))
    }

    /// Returns the content that each file had when it was read, and the files that were parsed.
    fn extract_into(&self, checkout: &mut Checkout) -> (Vec<(RepoPath, Content)>, Vec<RepoPath>) {
        let Scan { listing, stamps, .. } = self.scan;
        let (done, total) = (AtomicUsize::new(0), listing.sources.len());
        (self.progress)(Progress::Extracting { done: 0, total });
        // One file a job: sizes differ too much for even shares.
        let outcomes = listing.sources.par_iter().with_max_len(1).map(|(file, language)| {
            let outcome = facts_of(file, *language, stamps, &self.facts);
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            (self.progress)(Progress::Extracting { done, total });
            (&file.path, outcome)
        });

        let (mut sources, mut parsed) = (Vec::with_capacity(total), Vec::new());
        for (path, outcome) in outcomes.collect::<Vec<_>>() {
            sources.push((path.clone(), outcome.as_ref().map(|it| it.0).map_err(Clone::clone)));
            let (digest, facts) = match outcome {
                Ok((digest, Facts::Cached(facts))) => (digest, facts),
                Ok((digest, Facts::Parsed(facts))) => {
                    parsed.push(path.clone());
                    (digest, facts)
                }
                Ok((_, Facts::Failed(error))) | Err(error) => {
                    checkout.skipped.extend(error.into_skipped(path));
                    continue;
                }
            };
            let role = role_of(path, facts.language, digest.has_generated_header);
            checkout.files.push(SourceFile { path: path.clone(), role, facts });
        }
        checkout.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        (sources, parsed)
    }
}

enum Facts {
    Cached(FileFacts),
    Parsed(FileFacts),
    Failed(ReadError),
}

fn facts_of(
    file: &ListedFile,
    language: Language,
    stamps: &Stamps,
    cache: &FactsCache,
) -> Result<(Digest, Facts), ReadError> {
    if let Some(digest) = stamps.known_source(file).transpose()?
        && let Some(facts) = cache.get(language, &digest)
    {
        return Ok((digest, Facts::Cached(facts)));
    }
    // The digest is taken from the very text that is parsed, since the file may change meanwhile.
    let (digest, text) = stamps.read_source(file, language)?;
    if let Some(facts) = cache.get(language, &digest) {
        return Ok((digest, Facts::Cached(facts)));
    }
    tracing::debug!("parsing {:?}", file.path.as_str());
    let facts = extract_isolated(language, &text).inspect(|facts| cache.put(&digest, facts));
    Ok((digest, facts.map_or_else(Facts::Failed, Facts::Parsed)))
}
