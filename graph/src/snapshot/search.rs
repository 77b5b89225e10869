//! The files of a snapshot's search index. Those that an edit did not change are hard links to the
//! last snapshot's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::fingerprint::Fingerprint;
use crate::Error;

/// By name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pieces(BTreeMap<String, Fingerprint>);

/// Writes the pieces of a new search index, from any thread. Their names must be valid file names.
pub struct SearchWriter<'a> {
    snapshot: &'a Path,
    /// Each with whether it has yet to be forced to disk.
    pieces: Mutex<Vec<(String, Fingerprint, bool)>>,
}

impl Pieces {
    pub fn check(&self, snapshot: &Path) -> Result<(), Error> {
        self.0.iter().try_for_each(|(name, piece)| piece.check(&path_of(snapshot, name)))
    }

    pub fn read(
        &self,
        snapshot: &Path,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        let pieces =
            Vec::from_iter(self.0.iter().filter(|(name, _)| is_wanted(name))).into_par_iter();
        pieces.map(|(name, it)| Ok((name.clone(), it.read(&path_of(snapshot, name))?))).collect()
    }
}

impl<'a> SearchWriter<'a> {
    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let piece = Fingerprint::write(&path_of(self.snapshot, name), bytes)?;
        self.add(name, piece, true);
        Ok(())
    }

    /// Reuses the piece of that name from `last`. Returns `false` if that piece is missing or
    /// damaged.
    pub fn keep(&self, name: &str, last: &Snapshot) -> bool {
        let Some(piece) = last.0.manifest.search.0.get(name) else { return false };
        let [from, to] = [last.path(), self.snapshot].map(|it| path_of(it, name));
        if piece.is_untouched(&from).unwrap_or(false) && fs::hard_link(&from, &to).is_ok() {
            self.add(name, *piece, false);
            return true;
        }
        // Fall back to a copy, since some file systems have no hard links.
        let copy =
            |bytes: Vec<u8>| self.write(name, &bytes).inspect_err(|_| _ = fs::remove_file(&to));
        piece.read(&from).is_ok_and(|bytes| copy(bytes).is_ok())
    }

    pub(super) fn new(snapshot: &'a Path) -> Self {
        Self { snapshot, pieces: Mutex::default() }
    }

    /// Forces the new pieces to disk.
    pub(super) fn finish(self) -> Result<Pieces, Error> {
        let pieces = self.pieces.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (name, ..) in pieces.iter().filter(|(.., is_new)| *is_new) {
            let path = path_of(self.snapshot, name);
            let file = File::options().write(true).open(&path);
            file.and_then(|file| file.sync_all()).map_err(Error::io(&path))?;
        }
        Ok(Pieces(pieces.into_iter().map(|(name, piece, _)| (name, piece)).collect()))
    }

    fn add(&self, name: &str, piece: Fingerprint, is_new: bool) {
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner).push((
            name.into(),
            piece,
            is_new,
        ));
    }
}

fn path_of(snapshot: &Path, name: &str) -> PathBuf {
    snapshot.join(name).with_added_extension("search")
}
