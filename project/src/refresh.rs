//! Checks whether the published snapshot is fresh, and builds the next one if it is not.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use kg_graph::Snapshot;

use crate::cache::{FactsCache, stat_cache};
use crate::deadline::Deadline;
use crate::evidence::warn_unless_followed;
use crate::extraction::Extraction;
use crate::pipeline::{Pipeline, in_own_pool};
use crate::scan::Scan;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Error, LastIndex, Progress, Project, Summary};

type Published = (Snapshot, Arc<SnapshotMeta>);

/// One call for a fresh snapshot.
#[derive(Clone, Copy)]
struct Request<'a> {
    asked_at: SystemTime,
    deadline: Deadline,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl Project {
    /// A snapshot that holds every change made before this call. Builds one only if it must.
    pub fn refresh(
        &self,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Snapshot, Summary), Error> {
        self.refresh_by(None, progress)
    }

    /// Like [`Project::refresh`], but ends in [`Error::OutOfTime`] at the first point after
    /// `deadline` from which a later call can go on.
    pub fn refresh_by(
        &self,
        deadline: Option<Instant>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Snapshot, Summary), Error> {
        let _span = tracing::info_span!("refresh").entered();
        let request =
            Request { asked_at: SystemTime::now(), deadline: Deadline(deadline), progress };
        progress(Progress::Scanning);
        self.retained.release_if_idle();
        warn_unless_followed(self.evidence.follow());
        let mut stale = None;
        if let Some((snapshot, meta)) = self.published()? {
            if self.is_untouched(&snapshot) {
                return Ok((snapshot, meta.summary.clone()));
            }
            let scan = self.scan()?;
            if self.finds_fresh(&scan, &snapshot, &meta) {
                return Ok((snapshot, meta.summary.clone()));
            }
            stale = Some((snapshot, scan));
        }
        match self.rebuild(request, stale) {
            // The cache was deleted while this process was writing to it, so start again.
            Err(Error::Graph(_) | Error::Cache { .. }) if !self.folders.is_created() => {
                self.rebuild(request, None)
            }
            outcome => outcome,
        }
    }

    /// Never builds, and never waits for a writer. `None` until there is a usable snapshot.
    pub fn last(&self) -> Result<Option<LastIndex>, Error> {
        let Some((snapshot, meta)) = self.published()? else { return Ok(None) };
        let changed = meta.inputs.changes(&self.scan()?.inputs(&meta.inputs));
        Ok(Some(LastIndex { snapshot, summary: meta.summary.clone(), changed }))
    }

    /// `stale` is the snapshot that was current, with the scan that showed it to be out of date.
    fn rebuild(
        &self,
        request: Request,
        stale: Option<(Snapshot, Scan)>,
    ) -> Result<(Snapshot, Summary), Error> {
        let Request { asked_at, deadline, progress } = request;
        let stale = stale.map(|(snapshot, scan)| (snapshot.path().to_owned(), scan));
        let on_wait = || progress(Progress::Waiting);
        let _lock = self.folders.lock_index(self.root(), deadline, on_wait)?;
        warn_unless_followed(self.evidence.follow_after_edit());
        let stale = stale.filter(|(_, scan)| scan.evidence == self.evidence.stamp());
        let last = self.published()?;
        let is_still_current = |path| last.as_ref().is_some_and(|last| last.0.path() == path);
        let scan = match stale {
            Some((path, scan)) if is_still_current(path.clone()) => scan,
            _ => {
                let scan = self.scan()?;
                if let Some((snapshot, meta)) = &last
                    // A snapshot that was started after this call is fresh enough. Without that
                    // test, constant edits would make each waiting reader build its own.
                    && ((asked_at..scan.started).contains(&meta.summary.indexed_at)
                        || self.finds_fresh(&scan, snapshot, meta))
                {
                    return Ok((snapshot.clone(), meta.summary.clone()));
                }
                scan
            }
        };
        let (snapshot, meta) = in_own_pool(|| self.build(&scan, last.as_ref(), request))??;
        stat_cache::save(&scan, &meta.inputs, self.folders.index(), snapshot.path());
        Ok((snapshot, meta.summary))
    }

    fn build(
        &self,
        scan: &Scan,
        last: Option<&Published>,
        Request { deadline, progress, .. }: Request,
    ) -> Result<(Snapshot, SnapshotMeta), Error> {
        let pending = self.snapshots.begin(last.map(|it| &it.0))?;
        let cache = FactsCache::open(self.folders.facts());
        let extraction =
            Extraction { scan, cache, last: last.map(|it| &*it.1), deadline, progress };
        let pipeline = Pipeline {
            scan,
            links: self.link_cache(),
            evidence: &self.evidence,
            snapshots: &self.snapshots,
            pending,
            last: last.map(|it| &it.0),
            retained: &self.retained,
            deadline,
            progress,
        };
        pipeline.publish(extraction.run(self.retained.take()))
    }

    fn is_untouched(&self, snapshot: &Snapshot) -> bool {
        let (index, evidence) = (self.folders.index(), self.evidence.stamp());
        stat_cache::is_untouched(self.root(), index, snapshot.path(), evidence)
    }

    fn finds_fresh(
        &self,
        scan: &Scan,
        snapshot: &Snapshot,
        SnapshotMeta { inputs, .. }: &SnapshotMeta,
    ) -> bool {
        let is_fresh = scan.inputs(inputs) == *inputs;
        if is_fresh {
            stat_cache::save(scan, inputs, self.folders.index(), snapshot.path());
        }
        is_fresh
    }

    fn scan(&self) -> Result<Scan<'_>, Error> {
        Scan::of(self.root(), self.folders.index(), self.evidence.stamp())
    }

    /// `None` also for a snapshot that is damaged, or that another build of kg wrote.
    fn published(&self) -> Result<Option<Published>, Error> {
        let snapshot = match self.snapshots.current() {
            Err(error) if error.is_damaged() => {
                tracing::info!("{error}");
                None
            }
            other => other?,
        };
        Ok(snapshot.and_then(|snapshot| SnapshotMeta::shared(&snapshot).map(|it| (snapshot, it))))
    }
}
