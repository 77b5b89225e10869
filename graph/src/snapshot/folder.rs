use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use kg_model::history::History;
use kg_model::{Links, SourceFile};

use super::lock::SnapshotLock;
use super::manifest::{Manifest, damaged, write_durably};
use super::search::{Pieces, SearchWriter};
use super::{GRAPH_FILE, OpenSnapshot, PendingSnapshot, Snapshot, recycle};
use crate::load::{self, Precomputed, Prepared};
use crate::{Counts, Error, engine, is_large};

const POINTER_FILE: &str = "current";
const SNAPSHOT_PREFIX: &str = "snapshot-";

/// What a new snapshot is to hold.
pub struct SnapshotContents<'a> {
    pub files: Vec<SourceFile>,
    pub links: Links,
    /// This must have been computed from the same `files` and `links`.
    pub precomputed: Precomputed,
    pub meta: &'a [u8],
}

/// What publishing took. The graph and the search index are written side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub graph: Duration,
    pub search: Duration,
    /// Whether the graph is a patched copy of the last.
    pub is_patched: bool,
}

/// The snapshots of one checkout, in a folder that any number of processes may share.
#[derive(Debug)]
pub struct Snapshots {
    folder: PathBuf,
    /// Lets callers share an open database for as long as one of them keeps it.
    last: Mutex<Weak<OpenSnapshot>>,
}

impl Snapshots {
    /// The folder is created by the first [`Snapshots::publish`].
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        // The path is made absolute, because the engine would expand a leading `~` and a child
        // process may run in another folder.
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        Self { folder, last: Mutex::default() }
    }

    /// Follows the pointer. `None` when nothing is published in this version's format.
    ///
    /// On [`Error::Damaged`], publish again. Keep the result to keep its database open: while it
    /// lives and is current, this call returns it again for the price of a few system calls.
    pub fn current(&self) -> Result<Option<Snapshot>, Error> {
        loop {
            let Some(path) = read_pointer(&self.folder)? else { return Ok(None) };
            match self.open(&path) {
                // A writer replaced and removed that snapshot after the pointer was read, so try
                // again.
                Err(_) if read_pointer(&self.folder)?.as_ref() != Some(&path) => {}
                opened => return opened,
            }
        }
    }

    /// Loads a new graph and makes it current, together with `meta`.
    ///
    /// Readers see either the old snapshot or the new one, even if this fails or its process dies.
    /// Of several writers at once, the last to finish wins.
    pub fn publish(
        &self,
        files: &[SourceFile],
        links: &Links,
        meta: &[u8],
    ) -> Result<Snapshot, Error> {
        let contents = SnapshotContents {
            files: files.to_vec(),
            links: links.clone(),
            precomputed: Precomputed::of(files, links)?,
            meta,
        };
        Ok(self.publish_pending(self.begin(None)?, contents, |_, _| Ok(()))?.0)
    }

    /// Starts a new snapshot. The closer `base` is to the new contents, the faster publishing is.
    /// The resulting rows are the same with any base.
    pub fn begin(&self, base: Option<&Snapshot>) -> Result<PendingSnapshot, Error> {
        // Leftovers go first, since they may be what fills the disk.
        self.collect();
        fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        let _gate = SnapshotLock::gate(&self.folder)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let prefix = format!("{SNAPSHOT_PREFIX}{now}-");
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(&self.folder);
        let path = folder.map_err(Error::io(&self.folder))?.keep();
        let lock = SnapshotLock::create(&path)?;
        Ok(PendingSnapshot::new(path, lock, base))
    }

    /// Like [`Snapshots::publish`], with a search index. `search` writes it while the graph loads.
    pub fn publish_pending(
        &self,
        mut pending: PendingSnapshot,
        SnapshotContents { files, links, precomputed, meta }: SnapshotContents,
        search: impl FnOnce(&[SourceFile], &SearchWriter) -> Result<(), Error> + Send,
    ) -> Result<(Snapshot, Effort), Error> {
        let (graph_file, folder) = (pending.path.join(GRAPH_FILE), pending.path.clone());
        // The symbols of a large checkout are freed before the engine starts loading.
        let (files_of_graph, is_large) = (&files[..], is_large(&files));
        let graph = || {
            let copy = pending.take_patchable();
            let prepared = load::prepare(&graph_file, (files_of_graph, &links), precomputed, copy);
            if is_large { prepared } else { prepared?.load(&graph_file) }
        };
        let search = || {
            let pieces = SearchWriter::new(&folder);
            search(&files, &pieces).and_then(|()| pieces.finish())
        };
        let ((prepared, graph), (searched, search)) =
            rayon::join(|| timed(graph), || timed(search));
        let (pieces, prepared) = (searched?, prepared?);
        match is_large {
            true => drop((files, links)),
            // Neither the answer nor the exit waits for that.
            false => drop(std::thread::Builder::new().spawn(move || drop((files, links)))),
        }
        let (prepared, loading) = timed(|| prepared.load(&graph_file));
        let (Prepared { counts, is_patched, .. }, graph) = (prepared?, graph + loading);

        // Open the graph meanwhile, since a question usually follows an edit and opening takes as
        // long as the rest of publishing.
        let open = || engine::open_to_read(&graph_file, fs::metadata(&graph_file).ok()?.len()).ok();
        let (snapshot, database) = rayon::join(
            || self.make_current(pending, counts, pieces, meta),
            || is_patched.then(open).flatten(),
        );
        let snapshot = snapshot?;
        let _ = database.map(|database| snapshot.0.database.set(database));
        Ok((snapshot, Effort { graph, search, is_patched }))
    }

    /// Like [`Snapshots::publish`], for a copy of `base` with `history` added. `base` must have no
    /// history yet.
    pub fn publish_with_history(
        &self,
        base: &Snapshot,
        history: &History,
        meta: &[u8],
    ) -> Result<Snapshot, Error> {
        let pending = self.begin(None)?;
        let [path, base_path] = [&pending.path, base.path()].map(|it| it.join(GRAPH_FILE));
        let mut counts = base.counts().clone();
        counts.edges.extend(load::load_history(&path, &base_path, history)?.edges);
        self.make_current(pending, counts, Pieces::default(), meta)
    }

    /// Removes the snapshots that are neither current nor open, and what killed writers left.
    pub fn collect(&self) {
        let Ok(_gate) = SnapshotLock::gate(&self.folder) else { return };
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            remove_if_unused(&entry.path());
        }
    }

    /// Leaves no snapshot current, and removes those that nobody has open. An open one is removed
    /// by its last reader. Returns whether none is left.
    pub fn withdraw(&self) -> Result<bool, Error> {
        let pointer = self.folder.join(POINTER_FILE);
        match fs::remove_file(&pointer) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Error::io(&pointer)(error));
            }
            _ => self.collect(),
        }
        recycle::remove_from(&self.folder);
        let mut left = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        Ok(!left.any(|entry| entry.file_name().to_str().is_some_and(is_snapshot_name)))
    }

    fn open(&self, path: &Path) -> Result<Option<Snapshot>, Error> {
        let last = self.last.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
        if let Some(open) = last.filter(|open| open.path == path) {
            open.manifest.check(path)?;
            return Ok(Some(Snapshot(open)));
        }
        Ok(Snapshot::open_if_compatible(path)?.inspect(|snapshot| self.remember(snapshot)))
    }

    fn remember(&self, snapshot: &Snapshot) {
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&snapshot.0);
    }

    fn make_current(
        &self,
        mut pending: PendingSnapshot,
        counts: Counts,
        search: Pieces,
        meta: &[u8],
    ) -> Result<Snapshot, Error> {
        let path = pending.path.clone();
        let manifest = Manifest::write(&path, counts, search, meta)?;
        // Written inside the snapshot, so that a killed writer leaves nothing outside it.
        let (written, pointer) = (path.join(POINTER_FILE), self.folder.join(POINTER_FILE));
        write_durably(&written, path.file_name().unwrap_or_default().as_encoded_bytes())?;
        fs::rename(&written, &pointer).map_err(Error::io(&pointer))?;
        let snapshot = Snapshot::new(&path, manifest, meta.to_vec(), pending.lock.take());
        self.remember(&snapshot);
        self.collect();
        Ok(snapshot)
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let clock = Instant::now();
    (work(), clock.elapsed())
}

/// A failure only leaves the snapshot for the next collection.
pub(super) fn remove_if_unused(snapshot: &Path) {
    let (Some(folder), Some(name)) = (snapshot.parent(), snapshot.file_name()) else { return };
    let is_replaced = || match read_pointer(folder) {
        Ok(current) => current.as_deref() != Some(snapshot),
        Err(error) => error.is_damaged(),
    };
    if !name.to_str().is_some_and(is_snapshot_name) || !is_replaced() {
        return;
    }
    // Check the pointer again under the lock, since the snapshot's writer may have published it and
    // exited meanwhile.
    let Some(_exclusive) = SnapshotLock::try_exclusive(snapshot).filter(|_| is_replaced()) else {
        return;
    };
    if folder.join(POINTER_FILE).exists() {
        recycle::keep_from(snapshot);
    }
    if let Err(error) = fs::remove_dir_all(snapshot) {
        tracing::debug!("cannot remove {}: {error}", snapshot.display());
    }
}

fn read_pointer(folder: &Path) -> Result<Option<PathBuf>, Error> {
    let pointer = folder.join(POINTER_FILE);
    match fs::read(&pointer) {
        Ok(bytes) => match str::from_utf8(&bytes) {
            Ok(name) if is_snapshot_name(name) => Ok(Some(folder.join(name))),
            _ => Err(damaged(&pointer, "it names no snapshot")),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(&pointer)(error)),
    }
}

fn is_snapshot_name(name: &str) -> bool {
    name.starts_with(SNAPSHOT_PREFIX) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}
