//! Files that are written under a temporary name, and renamed once they are complete.

use std::io::Write;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use serde::Serialize;
use tempfile::NamedTempFile;

use crate::Error;

const PREFIX: &str = "draft-";
/// A temporary file that is this old belongs to a writer that has died.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub(crate) fn create(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder)
}

/// Saves a setting, or removes it for `None`.
pub(crate) fn replace_json(path: &Path, value: Option<&impl Serialize>) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        let Some(value) = value else {
            return if path.exists() { fs::remove_file(path) } else { Ok(()) };
        };
        let mut file = create(path.parent().unwrap_or(path))?;
        file.write_all(&serde_json::to_vec(value)?)?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(Error::cache(path))
}

/// Removes what killed writers left.
pub(crate) fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && age().is_some_and(|age| age > ABANDONED_AFTER)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
