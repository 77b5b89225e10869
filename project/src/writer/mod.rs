//! The one way in which kg changes a file of the user's.
//!
//! The new version is written to a temporary file and renamed into place, so a reader sees either
//! the old file or the new one. The temporary file gets the original's owner, mode and extended
//! attributes. Where that fails, or where the original has other hard links, the original is
//! overwritten in place.

mod attributes;
mod interrupts;
mod own_files;
mod temp_file;
mod together;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use self::interrupts::DeferredSignals;
pub use self::own_files::{make_executable, remove_own};
use self::temp_file::TempFile;
pub use self::together::apply_together;

/// This is far longer than another kg needs for one file. The wait is bounded because some other
/// program may never release the lock.
const MAX_WAIT_FOR_LOCK: Duration = Duration::from_secs(2);

/// One file to change. It may not be a symlink.
pub struct Edit<'a> {
    pub path: &'a Path,
    /// What `new` was made from. `None` if there was no file.
    pub old: Option<&'a [u8]>,
    pub new: &'a [u8],
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("it has just been edited")]
    Edited,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is no regular file")]
    Irregular,
    #[error("the file that it is to become is there already")]
    Taken,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A signal arrived during the edits. Only a process that handles the signal itself survives to see
/// this error.
#[derive(Debug, thiserror::Error)]
#[error("interrupted; the files are as they were")]
pub struct Interrupted;

/// Makes each edit whose file still has its old content, and says how each went.
///
/// After an interrupt, the edits that were made are undone before the signal takes effect.
pub fn apply(edits: &[Edit]) -> Result<Vec<Result<(), WriteError>>, Interrupted> {
    let (interrupts, mut outcomes) = (DeferredSignals::new(), Vec::new());
    for edit in edits.iter().take_while(|_| !interrupts.is_pending()) {
        outcomes.push(edit.make());
    }
    if !interrupts.is_pending() {
        return Ok(outcomes);
    }
    for (edit, _) in edits.iter().zip(outcomes).filter(|(_, outcome)| outcome.is_ok()) {
        if let Err(cause) = edit.undo() {
            tracing::warn!("{} keeps its new text: {cause}", edit.path.display());
        }
    }
    Err(Interrupted)
}

/// Gives `path` what `fill` writes, whatever it held before. A symlink is replaced, not followed.
pub fn overwrite<T, E: From<WriteError>>(
    path: &Path,
    fill: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    // An unnamed temporary file needs no cleaning up, so on Linux a long export can be interrupted
    // at any time.
    let early = cfg!(not(target_os = "linux")).then(DeferredSignals::new);
    let _lock = lock_folder(path);
    let is_link = path.is_symlink();
    let present = || if is_link { Ok(None) } else { open(path) };
    let temp = TempFile::new(path, present()?.is_some()).map_err(WriteError::from)?;
    let early = early.or_else(|| temp.is_named().then(DeferredSignals::new));
    let filled = fill(temp.file());
    let _interrupts = early.unwrap_or_else(DeferredSignals::new);
    let (mut temp, filled) = (temp, filled?);
    let present = present()?;
    if !temp.replace(present.as_ref(), || Ok(()))?
        && let Some(file) = present
    {
        let [old, new] = [&file, temp.file()].map(content);
        write_in_place(&file, &old.map_err(WriteError::from)?, &new.map_err(WriteError::from)?)?;
    }
    Ok(filled)
}

impl Edit<'_> {
    fn make(&self) -> Result<(), WriteError> {
        let _lock = lock_folder(self.path);
        let present = open(self.path)?;
        // The file may have the new content already, as when a hard link to it was edited first.
        if present.as_ref().map(content).transpose()?.as_deref() == Some(self.new) {
            return Ok(());
        }
        match TempFile::new(self.path, present.is_some()) {
            Ok(mut temp) => {
                temp.file().write_all(self.new)?;
                if temp.replace(present.as_ref(), || self.unchanged().map(drop))? {
                    return Ok(());
                }
            }
            Err(cause) if present.is_some() && cause.kind() == io::ErrorKind::PermissionDenied => {}
            Err(cause) => return Err(cause.into()),
        }
        let file = self.unchanged()?.ok_or(WriteError::Edited)?;
        write_in_place(&file, self.old.unwrap_or_default(), self.new)
    }

    fn undo(&self) -> Result<(), WriteError> {
        let (path, old) = (self.path, Some(self.new));
        match self.old {
            Some(new) => Edit { path, old, new }.make(),
            None => {
                Edit { path, old, new: &[] }.unchanged()?;
                Ok(fs::remove_file(path)?)
            }
        }
    }

    /// Opens the file anew, since an editor may have saved it by a rename.
    fn unchanged(&self) -> Result<Option<File>, WriteError> {
        let file = open(self.path)?;
        let is_same = file.as_ref().map(content).transpose()?.as_deref() == self.old;
        if is_same { Ok(file) } else { Err(WriteError::Edited) }
    }
}

/// Opens the file for writing as well as reading. That checks its permissions, which a rename would
/// ignore.
fn open(path: &Path) -> Result<Option<File>, WriteError> {
    match fs::symlink_metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(cause.into()),
        Ok(metadata) if !metadata.is_file() => return Err(WriteError::Irregular),
        Ok(metadata) if metadata.permissions().readonly() => return Err(WriteError::ReadOnly),
        Ok(_) => {}
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
    Ok(Some(options.read(true).write(true).open(path)?))
}

fn content(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Puts `old` back if `new` does not fit on the disk.
fn write_in_place(mut file: &File, old: &[u8], new: &[u8]) -> Result<(), WriteError> {
    let mut write = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    write(new).or_else(|cause| write(old).and(Err(cause)))?;
    Ok(())
}

/// Keeps two kg processes from both checking a file and then both replacing it. Not every file
/// system can lock a folder.
fn lock_folder(path: &Path) -> Option<File> {
    let (folder, start) = (File::open(temp_file::folder_of(path)).ok()?, Instant::now());
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock))
        && start.elapsed() < MAX_WAIT_FOR_LOCK
    {
        std::thread::sleep(Duration::from_millis(1));
    }
    Some(folder)
}
