//! Folds a linked checkout into the graph: works out what needs all of its edges, and publishes a
//! snapshot.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use kg_graph::{PendingSnapshot, Precomputed, SearchWriter, Snapshot, SnapshotContents, Snapshots};
use kg_model::{FileFacts, SourceFile};
use kg_resolvers::unexplained::Unexplained;
use tracing::info_span;

use crate::resident::drop_in_background;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Error, Linked, Progress, search, summary};

pub(crate) struct Fold<'a> {
    pub root: &'a Path,
    pub snapshots: &'a Snapshots,
    pub pending: PendingSnapshot,
    pub last: Option<&'a Snapshot>,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Fold<'_> {
    pub fn publish(self, linked: Linked) -> Result<(Snapshot, SnapshotMeta), Error> {
        let Linked { overlay, mut summary, texts, layout, config, text_hashes, inputs, .. } =
            linked;
        let clock = Instant::now();
        let (mut files, mut links) = (overlay.files, overlay.links.into_links());
        let analyse = |files: &[SourceFile]| {
            let unexplained = Unexplained::of(files, &texts, &links);
            (
                crate::liveness::of(files, &layout, &links, &unexplained, &config.dead_code),
                unexplained,
            )
        };
        let mut precompute = |files: &[SourceFile]| {
            summary::count_rungs(files, &links, &mut summary.languages);
            summary.joins_languages = summary::joins_languages(files, &links);
            Precomputed::of(files, &links)
        };
        let ((liveness, unexplained), precomputed) = if kg_graph::is_large(&files) {
            // One after the other, the second has the memory that the first leaves.
            let analysed = analyse(&files);
            drop(take_all_but_symbols(&mut files));
            (analysed, precompute(&files))
        } else {
            let both = rayon::join(|| analyse(&files), || precompute(&files));
            drop_in_background(take_all_but_symbols(&mut files));
            both
        };
        let precomputed = precomputed?;
        links.liveness = liveness;
        summary.timings.liveness = clock.elapsed();

        (self.progress)(Progress::Loading);
        let _span = info_span!("load").entered();
        let clock = Instant::now();
        let mut meta = SnapshotMeta { inputs, summary };
        let ranks = precomputed.ranks();
        let search = |files: &[SourceFile], writer: &SearchWriter| {
            search::store(unexplained, writer)?;
            search::build(self.root, files, &text_hashes, &ranks, self.last, writer)
        };
        let published = SnapshotContents { files, links, precomputed, meta: &meta.to_bytes() };
        let (snapshot, effort) = self.snapshots.publish_pending(self.pending, published, search)?;
        meta.summary.timings.load = Some((clock.elapsed(), effort));
        meta.summary.edges = snapshot.counts().edges.clone();
        Ok((snapshot, meta))
    }
}

/// Takes the rest of the facts that nothing else holds. That is most of the memory, which loading can
/// then use.
fn take_all_but_symbols(files: &mut [SourceFile]) -> Vec<FileFacts> {
    let unshared = files.iter_mut().filter_map(|file| Arc::get_mut(&mut file.facts));
    Vec::from_iter(unshared.map(|facts| {
        let bindings = kg_search::symbols::reexporting(facts).into();
        let outline = FileFacts { bindings, ..facts.take_outline() };
        std::mem::replace(facts, outline)
    }))
}
