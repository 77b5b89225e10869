//! The file that keeps what higher rungs said. kg cannot rebuild it, so it lies outside the cache.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kg_model::Rung;
use kg_resolvers::ladder::Testimony;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cache::{Folders, draft};
use crate::lock::WriterLock;

const FILE: &str = "evidence.kge";

#[derive(Debug)]
pub(crate) struct EvidenceFile {
    folder: PathBuf,
}

/// Changes whenever the file does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EvidenceStamp {
    header: Vec<u8>,
    modified: Option<SystemTime>,
}

impl EvidenceFile {
    pub fn of(folders: &Folders) -> Self {
        Self { folder: folders.evidence().to_owned() }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    /// `None` without a file that can be opened.
    pub fn stamp(&self) -> Option<EvidenceStamp> {
        let (file, mut header) = (File::open(self.path()).ok()?, Vec::new());
        let modified = file.metadata().and_then(|metadata| metadata.modified()).ok();
        file.take(Testimony::HEADER_BYTES as u64).read_to_end(&mut header).ok()?;
        Some(EvidenceStamp { header, modified })
    }

    pub fn read(&self) -> Result<Testimony, Error> {
        let path = self.path();
        match fs::read(&path) {
            Ok(bytes) => {
                Testimony::from_bytes(&bytes).map_err(|cause| Error::BadEvidence { path, cause })
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Testimony::default()),
            Err(cause) => Err(Error::Evidence { path, cause }),
        }
    }

    /// Writes only if `change` changed something.
    pub fn amend<T>(
        &self,
        root: &Path,
        change: impl FnOnce(&mut Testimony) -> T,
    ) -> Result<T, Error> {
        let _lock = self.lock(root)?;
        let mut testimony = self.read()?;
        let outcome = change(&mut testimony);
        self.write(&testimony).map_err(|cause| Error::Evidence { path: self.path(), cause })?;
        Ok(outcome)
    }

    /// A file that cannot be read is moved aside whole, in case it can be mended.
    pub fn forget(&self, root: &Path, rung: Rung) -> Result<usize, Error> {
        match self.amend(root, |testimony| testimony.forget(rung)) {
            Err(Error::BadEvidence { path, .. }) => {
                let moved = fs::rename(&path, path.with_extension("unreadable"));
                moved.map(|()| 0).map_err(|cause| Error::Evidence { path, cause })
            }
            outcome => outcome,
        }
    }

    fn lock(&self, root: &Path) -> Result<WriterLock, Error> {
        let created = Folders::create_for(root, &self.folder);
        created.map_err(|cause| Error::Evidence { path: self.folder.clone(), cause })?;
        WriterLock::take(&self.folder, || {})
    }

    fn write(&self, testimony: &Testimony) -> io::Result<()> {
        let (path, bytes) = (self.path(), testimony.to_bytes());
        if testimony.is_empty() {
            return if path.exists() { fs::remove_file(path) } else { Ok(()) };
        }
        if fs::read(&path).is_ok_and(|present| present == bytes) {
            return Ok(());
        }
        draft::remove_abandoned(&self.folder);
        let mut draft = draft::create(&self.folder)?;
        draft.write_all(&bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    }
}
