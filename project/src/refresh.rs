//! Checks whether the published snapshot is fresh. If it is not, links what has changed, and folds
//! that into the next snapshot.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use kg_graph::Snapshot;
use kg_ingest::{Head, Worktree};

use crate::cache::{CachedLinker, FactsCache, stat_cache};
use crate::deadline::Deadline;
use crate::evidence::warn_unless_followed;
use crate::extraction::Extraction;
use crate::fold::Fold;
use crate::pool::in_own_pool;
use crate::resident::{State, drop_in_background};
use crate::scan::Scan;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Error, LastIndex, Linked, Progress, Project, Summary, Unfinished};

type Published = (Snapshot, Arc<SnapshotMeta>);

/// A state of the checkout that holds every change made before it was asked for.
#[derive(Clone, Debug)]
pub enum Fresh {
    Published(Box<LastIndex>),
    /// The graph does not have it yet.
    Linked(Arc<Linked>),
}

/// What a check of the published snapshot found.
enum Check<'a> {
    Fresh(Snapshot, Box<Summary>),
    Stale(Published, Box<Scan<'a>>),
    Missing,
}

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
        let stale = match self.check(progress)? {
            Check::Fresh(snapshot, summary) => return Ok((snapshot, *summary)),
            Check::Stale((snapshot, _), scan) => Some((snapshot, *scan)),
            Check::Missing => None,
        };
        match self.rebuild(request, stale) {
            // The cache was deleted while this process was writing to it, so start again.
            Err(Error::Graph(_) | Error::Cache { .. }) if !self.folders.is_created() => {
                self.rebuild(request, None)
            }
            outcome => outcome,
        }
    }

    /// Takes in every change, but leaves the graph to a later [`Project::refresh`]. It never waits for
    /// the writer. `None` where that refresh is the better next step.
    pub fn relink(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Option<Fresh>, Error> {
        let _span = tracing::info_span!("refresh").entered();
        let request = Request { asked_at: SystemTime::now(), deadline: Deadline::NONE, progress };
        let ((_, meta), mut scan) = match self.check(progress)? {
            Check::Fresh(snapshot, summary) => {
                let index = LastIndex { snapshot, summary: *summary, changed: Vec::new() };
                return Ok(Some(Fresh::Published(index.into())));
            }
            Check::Stale(published, scan) => (published, scan),
            Check::Missing => return Ok(None),
        };
        warn_unless_followed(self.evidence.follow_after_edit());
        scan.evidence = self.evidence.stamp();
        let linked = in_own_pool(|| self.link(&scan, Some(&meta), request))??;
        // An earlier command has linked these edits. Opening a graph is quicker than loading all links,
        // so now that the checkout is at rest the fold pays off.
        let is_at_rest = linked.summary.parsed.is_empty() && linked.summary.linked == 0;
        Ok((self.stays_running || !is_at_rest).then_some(Fresh::Linked(linked)))
    }

    /// The state that `snapshot` was folded from, if this process still has it in memory.
    pub fn linked_as(&self, snapshot: &Snapshot) -> Option<Arc<Linked>> {
        let (linked, meta) = (self.resident.last()?, SnapshotMeta::shared(snapshot)?);
        (linked.inputs == meta.inputs).then_some(linked)
    }

    /// Never builds, and never waits for a writer. `None` until there is a usable snapshot.
    pub fn last(&self) -> Result<Option<LastIndex>, Error> {
        let Some((snapshot, meta)) = self.published()? else { return Ok(None) };
        let scan = self.scan()?;
        let changed = meta.inputs.changes(&scan.inputs(&meta.inputs));
        Ok(Some(LastIndex { snapshot, summary: summary_at(&meta, scan.head), changed }))
    }

    fn check(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Check<'_>, Error> {
        progress(Progress::Scanning);
        self.resident.release_if_idle();
        warn_unless_followed(self.evidence.follow());
        let Some((snapshot, meta)) = self.published()? else { return Ok(Check::Missing) };
        let (store, evidence) = (self.folders.store(), self.evidence.stamp());
        if stat_cache::is_untouched(self.root(), &store, snapshot.path(), evidence.clone()) {
            let head = Worktree::enclosing(self.root()).as_ref().map(Worktree::head);
            return Ok(Check::Fresh(snapshot, summary_at(&meta, head).into()));
        }
        let scan = Scan::of(self.root(), Some(store), &self.resident.scans, evidence)?;
        Ok(match finds_fresh(&scan, &snapshot, &meta) {
            true => Check::Fresh(snapshot, summary_at(&meta, scan.head).into()),
            false => Check::Stale((snapshot, meta), scan.into()),
        })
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
                        || finds_fresh(&scan, snapshot, meta))
                {
                    return Ok((snapshot.clone(), summary_at(meta, scan.head)));
                }
                scan
            }
        };
        let (snapshot, meta) = in_own_pool(|| self.build(&scan, last.as_ref(), request))??;
        stat_cache::save(&scan, &meta.inputs, snapshot.path());
        self.folders.remove_unused_builds();
        Ok((snapshot, Summary { head: scan.head, ..meta.summary }))
    }

    fn build(
        &self,
        scan: &Scan,
        last: Option<&Published>,
        request @ Request { progress, .. }: Request,
    ) -> Result<(Snapshot, SnapshotMeta), Error> {
        let (last, meta) = last.map(|(snapshot, meta)| (snapshot, &**meta)).unzip();
        let pending = self.snapshots.begin(last)?;
        let linked = self.link(scan, meta, request)?;
        if !self.stays_running {
            *self.resident.lock() = State::default();
        }
        request.stop_if_late(linked.summary.linked, Unfinished::Loading)?;
        let fold = Fold { root: self.root(), snapshots: &self.snapshots, pending, last, progress };
        let published = fold.publish(Arc::unwrap_or_clone(linked));
        self.resident.lock().linker.iter_mut().for_each(|it| it.save(&self.folders.store()));
        published
    }

    /// The checkout as `scan` found it, or as it has been since.
    fn link(
        &self,
        scan: &Scan,
        meta: Option<&SnapshotMeta>,
        request @ Request { deadline, progress, .. }: Request,
    ) -> Result<Arc<Linked>, Error> {
        let mut state = self.resident.lock();
        let State { linker, last } = &mut *state;
        let earlier = last.as_ref().map(|(linked, _)| linked);
        if let Some(linked) = earlier.filter(|it| scan.finds(&it.inputs)) {
            return Ok(Arc::clone(linked));
        }
        let (earlier, cache) = (earlier.map(|it| &**it), FactsCache::open(self.folders.facts()));
        let extraction = Extraction { scan, cache, last: meta, earlier, deadline, progress };
        let load = || linker.take().unwrap_or_else(|| CachedLinker::load(&self.folders.store()));
        let (extracted, loaded) = rayon::join(|| extraction.run(), load);
        let linker = linker.insert(loaded);
        if extracted.left > 0 {
            let (left, total) = (extracted.left, extracted.inputs.sources.len());
            return Err(Error::OutOfTime(Unfinished::Parsing { left, total }));
        }
        request.stop_if_late(extracted.parsed.len(), Unfinished::Linking)?;

        progress(Progress::Linking);
        let clock = Instant::now();
        let relinked = tracing::info_span!("link").in_scope(|| extracted.link(&mut linker.linker));
        // A server saves once it has folded, so that no answer waits for that.
        if !self.stays_running {
            linker.save(&self.folders.store());
        }
        let linked = Linked::new(scan, extracted, (relinked, clock), self.evidence.read(), earlier);
        let Summary { timings, linked: count, .. } = &linked.summary;
        tracing::debug!("linked {count} files: {timings:?}");
        let linked = Arc::new(linked);
        drop_in_background(last.replace((Arc::clone(&linked), Instant::now())));
        Ok(linked)
    }

    fn scan(&self) -> Result<Scan<'_>, Error> {
        Scan::of(
            self.root(),
            Some(self.folders.store()),
            &self.resident.scans,
            self.evidence.stamp(),
        )
    }

    /// `None` also for a snapshot that is damaged.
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

impl Request<'_> {
    /// Stops at the deadline, unless this run has made no progress yet. That way, repeated runs
    /// always finish.
    fn stop_if_late(&self, files_done: usize, next: Unfinished) -> Result<(), Error> {
        match files_done > 0 && self.deadline.is_past() {
            true => Err(Error::OutOfTime(next)),
            false => Ok(()),
        }
    }
}

fn finds_fresh(scan: &Scan, snapshot: &Snapshot, meta: &SnapshotMeta) -> bool {
    let is_fresh = scan.finds(&meta.inputs);
    if is_fresh {
        stat_cache::save(scan, &meta.inputs, snapshot.path());
    }
    is_fresh
}

/// A commit that changes no file leaves a snapshot fresh, so `HEAD` is read for each answer.
fn summary_at(meta: &SnapshotMeta, head: Option<Head>) -> Summary {
    Summary { head, ..meta.summary.clone() }
}
