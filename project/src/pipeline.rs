//! Links a tree's facts and publishes the result as a snapshot.

use std::time::Instant;

use kg_graph::{PendingSnapshot, Precomputed, SearchWriter, Snapshot, SnapshotContents, Snapshots};
use kg_resolvers::ladder::{Ladder, MergedLinks};
use kg_resolvers::unexplained::Unexplained;
use rayon::ThreadPoolBuilder;
use tracing::info_span;

use crate::cache::LinkCache;
use crate::deadline::Deadline;
use crate::evidence::EvidenceFile;
use crate::extraction::Extracted;
use crate::retained::Retained;
use crate::scan::Scan;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Error, Progress, Summary, Unfinished, search, summary};

/// Workers get as much stack as a main thread does.
const WORKER_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Pipeline<'a> {
    pub scan: &'a Scan<'a>,
    pub links: LinkCache,
    pub evidence: &'a EvidenceFile,
    pub snapshots: &'a Snapshots,
    pub pending: PendingSnapshot,
    pub last: Option<&'a Snapshot>,
    pub retained: &'a Retained,
    pub deadline: Deadline,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// Runs `work` in a pool of its own, so that a freshness check on the global one never queues behind it.
pub(crate) fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let pool = ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build();
    let span = tracing::Span::current();
    Ok(pool.map_err(|error| Error::Threads(error.to_string()))?.install(|| span.in_scope(work)))
}

impl Pipeline<'_> {
    pub fn publish(self, extracted: Extracted) -> Result<(Snapshot, SnapshotMeta), Error> {
        let Self { scan, progress, .. } = self;
        let Extracted { mut checkout, contents, texts, config, inputs, parsed, left, mut timings } =
            extracted;
        if left > 0 {
            let total = inputs.sources.len();
            return Err(Error::OutOfTime(Unfinished::Parsing { left, total }));
        }
        self.stop_if_late(parsed.len(), Unfinished::Linking)?;

        progress(Progress::Linking);
        let clock = Instant::now();
        let (syntax, linked) =
            info_span!("link").in_scope(|| self.links.link_and_save(&checkout, &contents));
        self.stop_if_late(linked, Unfinished::Loading)?;
        let store = self.evidence.read();
        let MergedLinks { mut links, agreement } = match &store {
            Ok(store) if !store.is_empty() => {
                let syntax = syntax;
                let ladder = Ladder::new(&checkout.files, &syntax);
                let mut merged = ladder.apply_evidence(store);
                merged.links.coverage = ladder.coverage(store);
                merged
            }
            _ => MergedLinks { links: syntax, ..MergedLinks::default() },
        };
        let unused_evidence = store.err().map(|error| format!("{error}; {}", error.advice()));
        timings.link = clock.elapsed();

        let clock = Instant::now();
        let ((liveness, unexplained), (precomputed, languages)) = rayon::join(
            || {
                let unexplained = Unexplained::of(&checkout.files, &checkout.texts, &links);
                (
                    crate::liveness::of(&checkout, &links, &unexplained, &config.dead_code),
                    unexplained,
                )
            },
            || (Precomputed::of(&checkout.files, &links), summary::by_language(&checkout, &links)),
        );
        let precomputed = precomputed?;
        links.liveness = liveness;
        timings.liveness = clock.elapsed();

        progress(Progress::Loading);
        let _span = info_span!("load").entered();
        let clock = Instant::now();
        let invalid_text = inputs.invalid();
        let mut meta = SnapshotMeta {
            inputs,
            summary: Summary {
                indexed_at: scan.started,
                head: scan.head.clone(),
                languages,
                edges: Default::default(),
                agreement,
                frameworks: summary::frameworks(&links),
                endpoints: links.endpoints.len(),
                coverage: summary::coverage(&checkout.files, &links),
                joins_languages: summary::joins_languages(&checkout.files, &links),
                unused_evidence,
                partly_parsed: summary::partly_parsed(&checkout),
                skipped: checkout.skipped,
                invalid_text,
                unparsed: checkout.texts.into_iter().map(|text| text.path).collect(),
                parsed,
                linked,
                warnings: checkout.layout.warnings,
                broken_manifests: checkout.layout.broken,
                timings,
                rebuilt: true,
            },
        };
        self.retained.trim(&mut checkout.files);
        let (files, ranks) = (&checkout.files, precomputed.ranks());
        let search = |writer: &SearchWriter| {
            search::store(unexplained, writer)?;
            search::build(scan.root, files, &texts, &ranks, self.last, writer)
        };
        let published =
            SnapshotContents { files, links: &links, precomputed, meta: &meta.to_bytes() };
        let (snapshot, effort) = self.snapshots.publish_pending(self.pending, published, search)?;
        meta.summary.timings.load = Some((clock.elapsed(), effort));
        meta.summary.edges = snapshot.counts().edges.clone();
        self.retained.keep(checkout.files, contents);
        Ok((snapshot, meta))
    }

    /// Stops at the deadline, unless this run has made no progress yet. That way, repeated runs
    /// always finish.
    fn stop_if_late(&self, files_done: usize, next: Unfinished) -> Result<(), Error> {
        match files_done > 0 && self.deadline.is_past() {
            true => Err(Error::OutOfTime(next)),
            false => Ok(()),
        }
    }
}
