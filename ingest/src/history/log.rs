//! The commits behind `HEAD`, each read at most once.

use std::collections::BinaryHeap;

use git2::Oid;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::record::{CommitId, Extent, Record};
use super::{NoHistory, Repository};

/// At most this many of the newest commits are read.
pub const MAX_COMMITS: usize = 50_000;
/// Clocks can be wrong, so the walk ends only after this many commits in a row that are too old.
const MAX_OLD_IN_A_ROW: usize = 20;
/// Records are stored in batches of this size, so that a killed run keeps most of its work.
const BATCH: usize = 2048;
/// Consecutive commits share most of their trees, so each thread reads this many in a row.
const RUN: usize = 128;

/// Where the records of one root are kept.
pub trait RecordStore {
    fn take(&mut self, id: CommitId) -> Option<Record>;

    fn put(&mut self, records: &[&Record]);
}

pub struct Log {
    /// The commits, each before its parents.
    pub(super) records: Vec<Record>,
    /// How many commits the store did not have.
    pub read: usize,
    /// Whether no commit was left out for its age.
    pub reaches_start: bool,
    pub gaps: Gaps,
}

/// What a log lacks of the span that was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gaps {
    /// The time of the newest commit at which a shallow clone ends.
    pub shallow_at: Option<i64>,
    /// The time of the oldest commit read, if [`MAX_COMMITS`] was reached.
    pub capped_at: Option<i64>,
    /// How many commits lack the contents of a file.
    pub without_contents: usize,
    /// How many commits are missing, or lack a tree.
    pub unreadable: usize,
}

impl Repository {
    /// The commits from `since`, in seconds since 1970, up to `HEAD`.
    pub fn log(&self, since: i64, store: &mut dyn RecordStore) -> Result<Log, NoHistory> {
        let (oids, mut log) = self.walk(since, MAX_COMMITS)?;
        let mut unread = Vec::new();
        for oid in oids {
            match store.take(oid.into()).filter(|_| !self.is_boundary(oid.into())) {
                Some(record) => log.records.push(record),
                None => unread.push(oid),
            }
        }
        log.read = unread.len();
        for batch in unread.chunks(BATCH) {
            let records = self.read(batch)?;
            // Incomplete records are not stored, since a later fetch may supply what is missing.
            store.put(&Vec::from_iter(records.iter().filter(|it| it.extent == Extent::Whole)));
            log.records.extend(records);
        }
        for record in &log.records {
            match record.extent {
                Extent::Whole => {}
                Extent::Paths => log.gaps.without_contents += 1,
                Extent::Nothing if self.is_boundary(record.id) => {
                    log.gaps.shallow_at = log.gaps.shallow_at.max(Some(record.time));
                }
                Extent::Nothing => log.gaps.unreadable += 1,
            }
        }
        log.records = children_first(log.records);
        Ok(log)
    }

    /// Lists the `most` newest commits since a time. libgit2's sorted walk is not used, because it loads every
    /// commit however short the span.
    pub(super) fn walk(&self, since: i64, most: usize) -> Result<(Vec<Oid>, Log), git2::Error> {
        let (mut oids, mut wanted, mut gaps) = (Vec::new(), 0, Gaps::default());
        let mut seen = FxHashSet::from_iter([self.head]);
        let mut queue = BinaryHeap::from([(self.head_time, self.head)]);
        while oids.len() - wanted <= MAX_OLD_IN_A_ROW
            && gaps.capped_at.is_none()
            && let Some((time, oid)) = queue.pop()
        {
            oids.push(oid);
            let is_wanted = time >= since;
            if is_wanted {
                wanted = oids.len();
            }
            if !self.is_boundary(oid.into()) {
                for parent in self.git.find_commit(oid)?.parent_ids().filter(|&it| seen.insert(it))
                {
                    match self.git.find_commit(parent) {
                        Ok(commit) => queue.push((commit.time().seconds(), parent)),
                        Err(_) => gaps.unreadable += usize::from(is_wanted),
                    }
                }
            }
            gaps.capped_at = (wanted >= most && !queue.is_empty()).then_some(time);
        }
        let reaches_start = wanted == oids.len() && queue.is_empty();
        oids.truncate(wanted);
        Ok((oids, Log { records: Vec::new(), read: 0, reaches_start, gaps }))
    }

    fn read(&self, oids: &[Oid]) -> Result<Vec<Record>, git2::Error> {
        let (path, folder, boundary) = (self.git.path(), &self.folder, &self.state.boundary);
        let runs = oids.par_chunks(RUN).map(|run| {
            let git = git2::Repository::open(path)?;
            let read = |&oid: &Oid| Record::read(&git, oid, folder, boundary.contains(&oid.into()));
            run.iter().map(read).collect()
        });
        Ok(runs.collect::<Result<Vec<Vec<_>>, _>>()?.into_iter().flatten().collect())
    }

    fn is_boundary(&self, id: CommitId) -> bool {
        self.state.boundary.contains(&id)
    }
}

/// Sorts commits so that each comes before its parents, and otherwise newest first.
fn children_first(records: Vec<Record>) -> Vec<Record> {
    let mut children = FxHashMap::<CommitId, usize>::default();
    for parent in records.iter().flat_map(|record| &record.parents) {
        *children.entry(*parent).or_default() += 1;
    }
    let tips = records.iter().filter(|record| !children.contains_key(&record.id));
    let mut ready: BinaryHeap<_> = tips.map(|record| (record.time, record.id)).collect();
    let mut waiting: FxHashMap<_, _> = records.into_iter().map(|it| (it.id, it)).collect();
    let mut sorted = Vec::with_capacity(waiting.len());
    while let Some(record) = ready.pop().and_then(|(_, id)| waiting.remove(&id)) {
        for parent in &record.parents {
            let left = children.entry(*parent).or_insert(1);
            *left -= 1;
            ready.extend(waiting.get(parent).filter(|_| *left == 0).map(|it| (it.time, it.id)));
        }
        sorted.push(record);
    }
    sorted
}
