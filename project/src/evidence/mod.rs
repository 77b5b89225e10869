//! The file that keeps what higher rungs said. kg cannot rebuild it, so it lies outside the cache.

mod folder;
mod follow;
mod similarity;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kg_resolvers::ladder::{EvidenceStore, Unreadable};
use serde::{Deserialize, Serialize};

pub(crate) use self::folder::EvidenceFolder;
use crate::cache::{Folders, create_private};
use crate::folder_id::FolderId;
use crate::lock::WriterLock;
use crate::{Error, Home};

#[derive(Debug)]
pub(crate) struct EvidenceFile {
    folder: EvidenceFolder,
    index_folder: PathBuf,
    home: Home,
}

/// Changes whenever the file does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EvidenceStamp {
    header: Vec<u8>,
    modified: Option<SystemTime>,
}

impl EvidenceFile {
    pub fn of(root: &Path, folders: &Folders) -> Self {
        Self {
            folder: EvidenceFolder { path: folders.evidence().to_owned(), root: root.to_owned() },
            index_folder: folders.index().to_owned(),
            home: folders.home().clone(),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.file()
    }

    /// `None` without a file that can be opened.
    pub fn stamp(&self) -> Option<EvidenceStamp> {
        let (file, mut header) = (File::open(self.path()).ok()?, Vec::new());
        let modified = file.metadata().and_then(|metadata| metadata.modified()).ok();
        file.take(EvidenceStore::HEADER_BYTES as u64).read_to_end(&mut header).ok()?;
        Some(EvidenceStamp { header, modified })
    }

    pub fn read(&self) -> Result<EvidenceStore, Error> {
        self.folder.read()
    }

    /// Writes only if `change` changed something, and never over a file that cannot be read.
    pub fn amend<T>(&self, change: impl FnOnce(&mut EvidenceStore) -> T) -> Result<T, Error> {
        let _lock = self.lock()?;
        self.rewrite(change)
    }

    /// A damaged file is moved aside whole, in case it can be mended.
    pub fn forget(&self, remove: impl FnOnce(&mut EvidenceStore) -> usize) -> Result<usize, Error> {
        let _lock = self.lock()?;
        match self.rewrite(remove) {
            Err(Error::BadEvidence { path, cause: Unreadable::Damaged }) => {
                folder::move_aside(&path, "unreadable").map(|()| 0).map_err(Error::evidence(&path))
            }
            outcome => outcome,
        }
    }

    fn rewrite<T>(&self, change: impl FnOnce(&mut EvidenceStore) -> T) -> Result<T, Error> {
        let mut store = self.read()?;
        let outcome = change(&mut store);
        self.folder.write(&store).map_err(Error::evidence(&self.path()))?;
        Ok(outcome)
    }

    /// Takes the lock, and makes sure that the folder belongs to this checkout so that no other
    /// checkout's evidence is changed.
    fn lock(&self) -> Result<WriterLock, Error> {
        let lock = lock_all(&self.home)?;
        let id = FolderId::of(&self.folder.root).map_err(Error::root(&self.folder.root))?;
        let assigned = self.search(id).and_then(|_| self.folder.assign_to(id));
        assigned.map(|()| lock).map_err(Error::evidence(&self.folder.path))
    }
}

impl Home {
    /// Removes the evidence in `folder`, which is one of [`Home::checkouts`].
    pub fn remove_evidence(&self, folder: &Path) -> Result<(), Error> {
        let _lock = lock_all(self)?;
        let Some(found) = EvidenceFolder::at(folder) else { return Ok(()) };
        let removed = match found.is_left_behind() {
            true => fs::remove_dir_all(folder),
            // The `owner` file stays. Without it, the checkout would search other folders for its
            // evidence.
            false => found.files().iter().try_for_each(fs::remove_file),
        };
        removed.map_err(Error::evidence(folder))
    }
}

/// Only warns, because questions just read the evidence and must work with a read-only data folder.
pub(crate) fn warn_unless_followed(followed: Result<(), Error>) {
    if let Err(error) = followed {
        tracing::warn!("evidence from before a move may be missing: {error}; {}", error.advice());
    }
}

/// One lock serves all checkouts, since evidence moves between their folders.
fn lock_all(home: &Home) -> Result<WriterLock, Error> {
    create_private(&home.evidence()).map_err(Error::evidence(&home.evidence()))?;
    WriterLock::take(&home.data, || {}).map_err(|error| match error {
        Error::Cache { path, cause } => Error::Evidence { path, cause },
        other => other,
    })
}
