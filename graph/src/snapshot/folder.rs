use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;
use std::{fs, io};

use kg_model::history::History;
use kg_model::{Links, SourceFile};

use super::hold::Hold;
use super::manifest::{Manifest, damaged, write_durably};
use super::{GRAPH_FILE, Held, SEARCH_FILE, Snapshot};
use crate::{Counts, Error, load};

const POINTER_FILE: &str = "current";
const SNAPSHOT_PREFIX: &str = "snapshot-";

/// The snapshots of one checkout, in a folder that any number of processes may share.
#[derive(Debug)]
pub struct Snapshots {
    folder: PathBuf,
    /// Lets callers share an open database for as long as one of them keeps it.
    last: Mutex<Weak<Held>>,
}

impl Snapshots {
    /// The folder is created by the first [`Snapshots::publish`].
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        // The engine would expand a leading `~`, and a child process may run elsewhere.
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
                // A writer replaced and collected it between the two steps.
                Err(_) if read_pointer(&self.folder)?.as_ref() != Some(&path) => {}
                opened => return opened,
            }
        }
    }

    /// Loads a new graph and makes it current, together with `sidecar`.
    ///
    /// Readers see the old snapshot or the new one, whenever this fails or its process dies.
    /// Of several writers at once, the last to finish wins.
    pub fn publish(
        &self,
        files: &[SourceFile],
        links: &Links,
        sidecar: &[u8],
    ) -> Result<Snapshot, Error> {
        self.publish_with_search(files, links, sidecar, |_| Ok(Vec::new()))
    }

    /// Like [`Snapshots::publish`], with the bytes of a search index. `search` runs while the graph
    /// loads, and gets the PageRank of each symbol of each file.
    pub fn publish_with_search(
        &self,
        files: &[SourceFile],
        links: &Links,
        sidecar: &[u8],
        search: impl FnOnce(&[f64]) -> Result<Vec<u8>, Error> + Send,
    ) -> Result<Snapshot, Error> {
        let load = |folder: &Path| {
            let ranks = load::importance::of(files, links);
            let (counts, searched) = rayon::join(
                || load::load(&folder.join(GRAPH_FILE), files, links, &ranks),
                || write_durably(&folder.join(SEARCH_FILE), &search(&ranks)?),
            );
            searched.and(counts)
        };
        self.replace(load, sidecar)
    }

    /// Like [`Snapshots::publish`], for a copy of `base` with `history` in it. `base` has none.
    pub fn publish_with_history(
        &self,
        base: &Snapshot,
        history: &History,
        sidecar: &[u8],
    ) -> Result<Snapshot, Error> {
        let load = |folder: &Path| {
            write_durably(&folder.join(SEARCH_FILE), &[])?;
            let path = &folder.join(GRAPH_FILE);
            let mut counts = base.counts().clone();
            let added = load::load_history(path, &base.path().join(GRAPH_FILE), history)?;
            counts.edges.extend(added.edges);
            Ok(counts)
        };
        self.replace(load, sidecar)
    }

    /// Removes the snapshots that are neither current nor held, and what killed writers left.
    pub fn collect(&self) {
        let Ok(_gate) = Hold::gate(&self.folder) else { return };
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            remove_if_unused(&entry.path());
        }
    }

    fn open(&self, path: &Path) -> Result<Option<Snapshot>, Error> {
        let last = self.last.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
        if let Some(held) = last.filter(|held| held.path == path) {
            held.manifest.check(path)?;
            return Ok(Some(Snapshot(held)));
        }
        Ok(Snapshot::open_if_compatible(path)?.inspect(|snapshot| self.remember(snapshot)))
    }

    fn remember(&self, snapshot: &Snapshot) {
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&snapshot.0);
    }

    fn replace(
        &self,
        load: impl FnOnce(&Path) -> Result<Counts, Error>,
        sidecar: &[u8],
    ) -> Result<Snapshot, Error> {
        // Leftovers go first, since they may be what fills the disk.
        self.collect();
        let published = self.write(load, sidecar);
        self.collect();
        published.inspect(|snapshot| self.remember(snapshot))
    }

    fn write(
        &self,
        load: impl FnOnce(&Path) -> Result<Counts, Error>,
        sidecar: &[u8],
    ) -> Result<Snapshot, Error> {
        let (path, hold) = self.create_held_folder()?;
        let counts = load(&path)?;
        let manifest = Manifest::write(&path, counts, sidecar)?;

        // Drafted inside the snapshot, so that a killed writer leaves nothing outside it.
        let (draft, pointer) = (path.join(POINTER_FILE), self.folder.join(POINTER_FILE));
        write_durably(&draft, path.file_name().unwrap_or_default().as_encoded_bytes())?;
        fs::rename(&draft, &pointer).map_err(Error::io(&pointer))?;
        Ok(Snapshot::new(&path, manifest, sidecar.to_vec(), hold))
    }

    fn create_held_folder(&self) -> Result<(PathBuf, Hold), Error> {
        fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        let _gate = Hold::gate(&self.folder)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let prefix = format!("{SNAPSHOT_PREFIX}{now}-");
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(&self.folder);
        let path = folder.map_err(Error::io(&self.folder))?.keep();
        let hold = Hold::create(&path)?;
        Ok((path, hold))
    }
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
    // Its writer may have published it and left since the first look at the pointer.
    if let Some(_alone) = Hold::alone(snapshot)
        && is_replaced()
        && let Err(error) = fs::remove_dir_all(snapshot)
    {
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
