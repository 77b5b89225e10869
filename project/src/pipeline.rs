//! A listed tree → facts → edges → a published snapshot.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use kg_graph::{Snapshot, Snapshots};
use kg_ingest::{ListedFile, ReadError, extract_isolated, read_layout, role_of};
use kg_model::{Checkout, FileFacts, Language, RepoPath, SourceFile};
use kg_resolvers::ladder::{Climbed, Ladder};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::cache::{FactsCache, Stamps};
use crate::config::Config;
use crate::evidence::EvidenceFile;
use crate::inputs::{Content, Digest, Inputs, listed_manifests};
use crate::scan::Scan;
use crate::sidecar::Sidecar;
use crate::{Error, Progress, Summary, Timings, search, summary};

/// As much as a main thread gets.
const WORKER_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Pipeline<'a> {
    pub scan: &'a Scan<'a>,
    pub facts: FactsCache,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// A tree's facts, and what they were read from.
pub(crate) struct Extracted {
    pub checkout: Checkout,
    config: Config,
    inputs: Inputs,
    parsed: Vec<RepoPath>,
    timings: Timings,
}

/// Runs `work` in a pool of its own, so that a freshness check on the global one never queues behind it.
pub(crate) fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let pool = ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build();
    Ok(pool.map_err(|error| Error::Threads(error.to_string()))?.install(work))
}

impl Pipeline<'_> {
    pub fn publish(
        self,
        evidence: &EvidenceFile,
        snapshots: &Snapshots,
    ) -> Result<(Snapshot, Summary), Error> {
        let (scan, progress) = (self.scan, self.progress);
        let Extracted { checkout, config, inputs, parsed, mut timings } = self.extract();

        progress(Progress::Linking);
        let clock = Instant::now();
        let syntax = kg_resolvers::link(&checkout.files, &checkout.layout);
        let testimony = evidence.read();
        let Climbed { mut links, agreement } = match &testimony {
            Ok(testimony) if !testimony.is_empty() => {
                Ladder::new(&checkout.files, &syntax).climb(testimony)
            }
            _ => Climbed { links: syntax, ..Climbed::default() },
        };
        let unused_evidence = testimony.err().map(|error| format!("{error}; {}", error.advice()));
        links.liveness = crate::liveness::of(&checkout, &links, &config.dead_code);
        timings.link = clock.elapsed();

        progress(Progress::Loading);
        let clock = Instant::now();
        let sidecar = Sidecar {
            inputs,
            summary: Summary {
                indexed_at: scan.started,
                head: scan.head.clone(),
                languages: summary::by_language(&checkout, &links),
                edges: Default::default(),
                agreement,
                unused_evidence,
                partly_parsed: summary::partly_parsed(&checkout),
                skipped: checkout.skipped,
                parsed,
                warnings: checkout.layout.warnings,
                timings,
                rebuilt: true,
            },
        };
        let search = |importance: &[f64]| {
            search::build(scan.root, &checkout.files, &sidecar.inputs, importance, snapshots)
        };
        let snapshot =
            snapshots.publish_with_search(&checkout.files, &links, &sidecar.to_bytes(), search)?;
        timings.load = Some(clock.elapsed());
        let summary =
            Summary { edges: snapshot.counts().edges.clone(), timings, ..sidecar.summary };
        Ok((snapshot, summary))
    }

    pub fn extract(self) -> Extracted {
        let Scan { listing, stamps, head, started, evidence, .. } = self.scan;
        let mut read_manifests = Vec::new();
        let mut read = |path: &RepoPath| {
            let read = stamps.read_manifest(path);
            read_manifests.push((path.clone(), read.as_ref().map(|it| it.0).map_err(Clone::clone)));
            read.map(|(_, text)| text)
        };
        let mut layout = read_layout(listing, &mut read);
        // Only the questions that it configures fail over a bad file.
        let config = Config::read(read).unwrap_or_else(|error| {
            layout.warnings.push(format!("{error}; {}", error.advice()));
            Config::default()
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
        let inputs = Inputs {
            head: head.clone(),
            sources,
            listed_manifests: listed_manifests(listing),
            read_manifests,
            unlisted: listing.skipped.clone(),
            evidence: evidence.clone(),
        };
        Extracted { checkout, config, inputs, parsed, timings }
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
