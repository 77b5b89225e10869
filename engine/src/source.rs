//! The corrected copy of Kuzu's source. Cargo's own copy is shared with other projects.

use std::path::Path;
use std::{fs, io};

use crate::patch::{self, Edits};

pub fn copy_corrected(from: &Path, to: &Path, edits: &Edits) -> io::Result<()> {
    if let Some(missing) = edits.keys().find(|file| !from.join(file).is_file()) {
        return Err(io::Error::other(format!(
            "a patch names {}, which Kuzu does not have",
            missing.display()
        )));
    }
    copy_folder(from, to, Path::new(""), edits)
}

/// A file that keeps its time is not compiled again.
pub fn write_if_changed(path: &Path, content: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    fs::write(path, content)
}

fn copy_folder(from: &Path, to: &Path, folder: &Path, edits: &Edits) -> io::Result<()> {
    fs::create_dir_all(to.join(folder))?;
    for entry in fs::read_dir(from.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(from, to, &path, edits)?;
        } else if let Some(edits) = edits.get(&path) {
            let corrected = patch::apply(&fs::read_to_string(entry.path())?, edits)
                .map_err(|why| io::Error::other(format!("{}: {why}", path.display())))?;
            write_if_changed(&to.join(path), corrected.as_bytes())?;
        } else {
            write_if_changed(&to.join(path), &fs::read(entry.path())?)?;
        }
    }
    Ok(())
}
