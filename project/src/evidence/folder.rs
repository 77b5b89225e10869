//! The folder that holds one checkout's evidence, with files that say which checkout that is.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kg_resolvers::ladder::EvidenceStore;

use crate::Error;
use crate::cache::{Folders, temp_file};
use crate::folder_id::FolderId;
use crate::home::{entries, is_gone, root_of};

const FILE: &str = "evidence.kge";
const OWNER_FILE: &str = "owner";

#[derive(Clone, Debug)]
pub(crate) struct EvidenceFolder {
    pub path: PathBuf,
    /// Where the checkout was when kg last saw it.
    pub root: PathBuf,
}

impl EvidenceFolder {
    /// Returns `None` if the folder has no `root` file.
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), root: root_of(path)? })
    }

    pub fn all_in(parent: &Path) -> Vec<Self> {
        let mut all: Vec<_> = entries(parent).filter_map(|it| Self::at(&it.path())).collect();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all
    }

    pub fn file(&self) -> PathBuf {
        self.path.join(FILE)
    }

    /// The id of the checkout's folder. It is missing from evidence that the first release of kg
    /// wrote.
    pub fn owner(&self) -> Option<FolderId> {
        serde_json::from_slice(&fs::read(self.path.join(OWNER_FILE)).ok()?).ok()
    }

    /// Records `owner` as the checkout of this folder, and creates the folder if necessary.
    pub fn assign_to(&self, owner: FolderId) -> io::Result<()> {
        Folders::create_for(&self.root, &self.path)?;
        if self.owner() == Some(owner) {
            return Ok(());
        }
        fs::write(self.path.join(OWNER_FILE), serde_json::to_vec(&owner)?)
    }

    /// Whether its checkout is no longer at `root`. It may have been moved or deleted, and kg
    /// cannot tell which.
    pub fn is_left_behind(&self) -> bool {
        let is_replaced = |owner| FolderId::of(&self.root).is_ok_and(|now| now != owner);
        !self.path.ends_with(Folders::name_for(&self.root))
            || is_gone(&self.root)
            || self.owner().is_some_and(is_replaced)
    }

    /// The evidence, and any that could not be read and was moved aside.
    pub fn files(&self) -> Vec<PathBuf> {
        let paths = entries(&self.path).map(|entry| entry.path());
        paths.filter(|path| path.file_stem() == Path::new(FILE).file_stem()).collect()
    }

    pub fn written_at(&self) -> Option<SystemTime> {
        fs::metadata(self.file()).and_then(|metadata| metadata.modified()).ok()
    }

    pub fn read(&self) -> Result<EvidenceStore, Error> {
        let path = self.file();
        match fs::read(&path) {
            Ok(bytes) => EvidenceStore::from_bytes(&bytes)
                .map_err(|cause| Error::BadEvidence { path, cause }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(EvidenceStore::default()),
            Err(cause) => Err(Error::Evidence { path, cause }),
        }
    }

    /// Does not touch the file if its content would stay the same.
    pub fn write(&self, store: &EvidenceStore) -> io::Result<()> {
        let (path, bytes) = (self.file(), store.to_bytes());
        if store.is_empty() {
            return if path.exists() { fs::remove_file(path) } else { Ok(()) };
        }
        if fs::read(&path).is_ok_and(|present| present == bytes) {
            return Ok(());
        }
        Folders::create_for(&self.root, &self.path)?;
        temp_file::remove_abandoned(&self.path);
        let mut temp = temp_file::create(&self.path)?;
        temp.write_all(&bytes)?;
        temp.as_file().sync_all()?;
        temp.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

/// Renames `path` to itself with `extension`, and a number if that name is taken.
pub(super) fn move_aside(path: &Path, extension: &str) -> io::Result<()> {
    let (mut aside, mut number) = (path.with_extension(extension), 1);
    while aside.try_exists()? {
        number += 1;
        aside = path.with_extension(format!("{extension}-{number}"));
    }
    fs::rename(path, aside)
}
