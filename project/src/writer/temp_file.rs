//! The new version of a file, before it takes the file's place.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::{WriteError, attributes};

/// On Linux it has no name until just before the rename, so that even SIGKILL leaves nothing.
pub(super) struct TempFile<'a> {
    target: &'a Path,
    file: File,
    /// The name is always the same for one target, so that the next write removes what a crash has
    /// left.
    name: PathBuf,
    is_named: bool,
}

impl<'a> TempFile<'a> {
    /// When the target exists, pass `is_private` so that nobody else can read the new text before
    /// it gets the target's mode.
    pub fn new(target: &'a Path, is_private: bool) -> io::Result<Self> {
        let folder = folder_of(target);
        fs::create_dir_all(folder)?;
        let hash = xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes());
        let name = folder.join(format!(".kg-{hash:016x}"));
        let _ = fs::remove_file(&name);
        let mut options = OpenOptions::new();
        options.read(true).write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if is_private { 0o600 } else { 0o666 },
        );
        let (file, is_named) = match unnamed::create(folder, options.clone()) {
            Some(file) => (file, false),
            None => (options.create_new(true).open(&name)?, true),
        };
        Ok(Self { target, file, name, is_named })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// Renames the file over its target, calling `check` just before. Returns `false` and changes
    /// nothing if that would lose attributes of `present`.
    pub fn replace(
        &mut self,
        present: Option<&File>,
        check: impl FnOnce() -> Result<(), WriteError>,
    ) -> Result<bool, WriteError> {
        if present.is_some_and(|present| attributes::copy(present, &self.file).is_err()) {
            return Ok(false);
        }
        self.file.sync_all()?;
        if !self.is_named {
            unnamed::link(&self.file, &self.name)?;
            self.is_named = true;
        }
        check()?;
        match fs::rename(&self.name, self.target) {
            // A file that is itself a mount point, as in a container, cannot be renamed over.
            Err(cause) if present.is_some() && cause.kind() == io::ErrorKind::ResourceBusy => {
                return Ok(false);
            }
            outcome => outcome?,
        }
        self.is_named = false;
        Ok(true)
    }
}

impl Drop for TempFile<'_> {
    fn drop(&mut self) {
        if self.is_named {
            let _ = fs::remove_file(&self.name);
        }
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use rustix::fs::{AtFlags, CWD, linkat};

    use super::{File, OpenOptions, Path, PathBuf, io};

    /// `None` on a file system that has no such files, or without `/proc` to name one by.
    pub fn create(folder: &Path, mut options: OpenOptions) -> Option<File> {
        options.custom_flags(libc::O_TMPFILE).open(folder).ok().filter(|it| handle(it).exists())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, OpenOptions, Path, io};

    pub fn create(_: &Path, _: OpenOptions) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
