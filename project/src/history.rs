//! Git's history, added to a copy of a snapshot when a question first needs it.
//!
//! The copy has its own pointer and its own lock, so that no other question ever waits for it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use kg_graph::{Limits, Params, Snapshot, Snapshots};
use kg_ingest::history::{Gaps, Log, NoHistory, Repository, State, TracedFile, TracedSymbol};
use kg_ingest::{Text, check_real_path};
use kg_model::RepoPath;
use kg_store::Store;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::{CommitCache, Folders, SNAPSHOTS, checksummed};
use crate::inputs::Digest;
use crate::lock::WriterLock;
use crate::pool::in_own_pool;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Error, version};

const SYMBOL_LINES: &str = "MATCH (s:Symbol) WHERE s.kind <> 'module' \
                            RETURN s.file, s.key, s.start_line, s.end_line";

/// How far back a question looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// The year up to `HEAD`.
    Recent,
    /// That year, for a question that reads only `CO_CHANGES`. Those depend on which files there are
    /// and not on their text, so the rest of the graph may be from before the latest edits.
    CoChanges,
    /// Back to this time, in seconds since 1970.
    Since(i64),
    All,
}

/// A graph that has at least the commits of the requested span.
#[derive(Clone, Debug)]
pub struct WithHistory {
    pub snapshot: Snapshot,
    /// Where that span starts, in seconds since 1970.
    pub since: i64,
    pub gaps: Gaps,
    /// The root's path, relative to the top of its worktree.
    pub folder: RepoPath,
    /// How many commits this call had to read from git.
    pub commits_read: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error(transparent)]
    Git(#[from] NoHistory),
    #[error("{0}; {advice}", advice = .0.advice())]
    Index(#[from] Error),
}

#[derive(Debug)]
pub(crate) struct Histories {
    folder: PathBuf,
    store: PathBuf,
    snapshots: Snapshots,
    /// Keeps its graph open for a server's next question.
    last: Mutex<Option<Snapshot>>,
}

/// What a graph with history was built from.
#[derive(Serialize, Deserialize)]
struct Basis {
    base: PathBuf,
    /// A hash of the paths that could be traced.
    files: u128,
    folder: RepoPath,
    state: State,
    since: i64,
    gaps: Gaps,
}

impl Histories {
    pub fn new(folders: &Folders) -> Self {
        let (folder, store) = (folders.history(), folders.store().folder().to_owned());
        Self {
            snapshots: Snapshots::new(folder.join(SNAPSHOTS)),
            folder,
            store,
            last: Mutex::default(),
        }
    }

    pub fn add_to(
        &self,
        root: &Path,
        base: &Snapshot,
        span: Span,
    ) -> Result<WithHistory, HistoryError> {
        let repository = Repository::open(root)?;
        let since = match span {
            Span::Recent | Span::CoChanges => repository.recent_since(),
            Span::Since(time) => time,
            Span::All => i64::MIN,
        };
        // Read at least a year, because `CO_CHANGES` always covers that.
        let oldest = since.min(repository.recent_since());
        let folder = repository.folder().clone();
        let is_alike = |basis: &Basis| {
            basis.base == base.path() || span == Span::CoChanges && basis.files == files_of(base)
        };
        let (snapshot, gaps, commits_read) = match self.published(is_alike, &repository, oldest) {
            Some(found) => found,
            None => {
                fs::create_dir_all(&self.folder).map_err(Error::cache(&self.folder))?;
                let _lock = WriterLock::take(&self.folder, || {})?;
                match self.published(is_alike, &repository, oldest) {
                    Some(found) => found,
                    None => in_own_pool(move || self.publish(root, base, &repository, oldest))??,
                }
            }
        };
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) = Some(snapshot.clone());
        Ok(WithHistory { snapshot, since, gaps, folder, commits_read })
    }

    fn published(
        &self,
        is_alike: impl Fn(&Basis) -> bool,
        repository: &Repository,
        since: i64,
    ) -> Option<(Snapshot, Gaps, usize)> {
        let snapshot = self.snapshots.current().ok()??;
        let basis: Basis = checksummed::decode(snapshot.meta(), version::of_index())?;
        let serves = is_alike(&basis)
            && basis.folder == *repository.folder()
            && basis.state == *repository.state()
            && basis.since <= since;
        serves.then_some((snapshot, basis.gaps, 0))
    }

    fn publish(
        &self,
        root: &Path,
        base: &Snapshot,
        repository: &Repository,
        since: i64,
    ) -> Result<(Snapshot, Gaps, usize), HistoryError> {
        let clock = Instant::now();
        let mut cache =
            CommitCache::new(Store::in_folder(&self.store), repository.folder().as_str());
        let log = repository.log(since, &mut cache)?;
        tracing::debug!("read {} commits after {:?}", log.read, clock.elapsed());
        let history = repository.trace(&log, traced_files(root, base, &log)?);
        tracing::debug!("traced {} commits after {:?}", history.commits.len(), clock.elapsed());
        let basis = Basis {
            base: base.path().to_owned(),
            files: files_of(base),
            folder: repository.folder().clone(),
            state: repository.state().clone(),
            since: if log.reaches_start { i64::MIN } else { since },
            gaps: log.gaps,
        };
        let meta = checksummed::encode(&basis, version::of_index());
        let published = self.snapshots.publish_with_history(base, &history, &meta);
        tracing::debug!("loaded the history after {:?}", clock.elapsed());
        Ok((published.map_err(Error::from)?, log.gaps, log.read))
    }
}

/// The files of `base` that some commit in `log` changed.
fn traced_files<'a>(
    root: &'a Path,
    base: &Snapshot,
    log: &'a Log,
) -> Result<impl Iterator<Item = TracedFile> + use<'a>, Error> {
    let changed = log.paths();
    let mut symbols = FxHashMap::<&RepoPath, Vec<TracedSymbol>>::default();
    for row in base.query(SYMBOL_LINES, &Params::new(), &Limits::default())?.rows {
        let line = |at: usize| row[at].as_u64().unwrap_or_default() as u32;
        if let Some(file) = row[0].as_str().and_then(RepoPath::new).and_then(|it| changed.get(&it))
        {
            let (key, lines) = (row[1].as_i64().unwrap_or_default(), line(2)..=line(3));
            symbols.entry(file).or_default().push(TracedSymbol { key, lines });
        }
    }
    let files = Vec::from_iter(SnapshotMeta::shared(base).iter().flat_map(|meta| {
        let files = meta.indexed().filter(|(path, _)| changed.contains(path));
        files.map(|(path, digest)| (path.clone(), digest))
    }));
    Ok(files.into_iter().map(move |(path, digest)| {
        let text = check_real_path(root, &path).and_then(|()| Text::read(root, &path)).ok();
        let text = text.filter(|text| Digest::of(text) == digest);
        TracedFile { text, symbols: symbols.remove(&path).unwrap_or_default(), path }
    }))
}

fn files_of(base: &Snapshot) -> u128 {
    let meta = SnapshotMeta::shared(base);
    let paths = meta.iter().flat_map(|it| it.indexed()).map(|(path, _)| path.as_str());
    xxhash_rust::xxh3::xxh3_128(Vec::from_iter(paths).join("\0").as_bytes())
}
