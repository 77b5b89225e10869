//! Reads one file's text, or gives the reason why kg skips it.

mod decode;
mod minified;
mod stamp;
mod text;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use kg_languages::{language_in, language_of};
use kg_model::{Language, RepoPath, SkipReason, Skipped};
use serde::{Deserialize, Serialize};

use crate::is_secret;

pub use decode::decode;
pub use stamp::{Stamp, stamps_tell_entries};
pub use text::Text;

/// This is well above the largest hand-written sources, such as TypeScript's 3 MB checker.
pub(crate) const MAX_FILE_BYTES: u64 = 8 << 20;
/// A longer document or data file was written by a program.
pub(crate) const MAX_DATA_BYTES: usize = 1 << 20;

/// Why a file gave no text or no facts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ReadError {
    #[error("no such file")]
    Missing,
    /// The name did not settle whether the file is source, and its content shows that it is not.
    #[error("not a source file")]
    NotSource,
    #[error("{reason}{}{detail}", if detail.is_empty() { "" } else { ": " })]
    Skipped { reason: SkipReason, detail: String },
}

impl ReadError {
    /// `None` for a missing file: one that vanished after the walk was not skipped.
    pub fn into_skipped(self, path: &RepoPath) -> Option<Skipped> {
        match self {
            Self::Missing | Self::NotSource => None,
            Self::Skipped { reason, detail } => {
                Some(Skipped { path: path.to_string(), reason, detail })
            }
        }
    }

    pub(crate) fn skipped(reason: SkipReason, detail: impl Into<String>) -> Self {
        Self::Skipped { reason, detail: detail.into() }
    }

    pub(crate) fn irregular() -> Self {
        Self::skipped(SkipReason::Unreadable, "not a regular file")
    }

    pub(crate) fn symlink() -> Self {
        Self::skipped(SkipReason::Symlink, "")
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::skipped(SkipReason::Unreadable, error.to_string()),
        }
    }
}

impl Text {
    /// The text of a regular file of a checkout. One that is named as a secret counts as missing.
    ///
    /// A path that does not come straight from a walk needs a [`Gate`](crate::Gate) and
    /// [`check_real_path`] first.
    pub fn read(root: &Path, path: &RepoPath) -> Result<Self, ReadError> {
        if is_secret(path) {
            return Err(ReadError::Missing);
        }
        Self::of(&read_bytes(&path.on_disk(root))?)
    }

    /// Like [`Text::read`], but refuses minified code too, and what turns out not to be source.
    pub fn read_source(
        root: &Path,
        path: &RepoPath,
        language: Language,
    ) -> Result<Self, ReadError> {
        let is_nameless = path.extension().is_none() && language_of(path).is_none();
        if is_nameless && !starts_as_script(root, path)? {
            return Err(ReadError::NotSource);
        }
        only_source(Self::read(root, path), path, language)
    }

    /// What [`Text::read_source`] would give for a file with these bytes.
    pub(crate) fn of_source(
        bytes: &[u8],
        path: &RepoPath,
        language: Language,
    ) -> Result<Self, ReadError> {
        only_source(Self::of(bytes), path, language)
    }

    /// Like [`Text::read`], for a file anywhere that the user named.
    pub fn read_file(path: &Path) -> Result<Self, ReadError> {
        Self::of(&read_bytes(path)?)
    }

    fn of(bytes: &[u8]) -> Result<Self, ReadError> {
        lines_of(bytes).map(|(text, is_valid)| Self::new(text, is_valid))
    }
}

/// [`Text::read_source`] as a plain string.
pub fn read_source(root: &Path, path: &RepoPath, language: Language) -> Result<String, ReadError> {
    Text::read_source(root, path, language).map(String::from)
}

fn only_source(
    text: Result<Text, ReadError>,
    path: &RepoPath,
    language: Language,
) -> Result<Text, ReadError> {
    match text {
        // An oversized data file is not reported as skipped, since text search still covers it.
        Err(ReadError::Skipped { reason: SkipReason::Oversized | SkipReason::Binary, .. })
            if !language.is_code() || language_of(path).is_none() =>
        {
            Err(ReadError::NotSource)
        }
        Ok(text) if !language.is_code() => {
            (text.len() <= MAX_DATA_BYTES).then_some(text).ok_or(ReadError::NotSource)
        }
        Ok(text) if language_of(path).is_none() && language_in(path, &text).is_none() => {
            Err(ReadError::NotSource)
        }
        Ok(text) => match minified::evidence(path, language, &text) {
            Some(detail) => Err(ReadError::skipped(SkipReason::Minified, detail)),
            None => Ok(text),
        },
        error => error,
    }
}

/// Checks the first bytes for `#!`, which avoids reading every binary and every `Makefile` in full.
///
/// An unreadable file counts as missing, since nothing suggests that it is source.
fn starts_as_script(root: &Path, path: &RepoPath) -> Result<bool, ReadError> {
    let mut start = Vec::new();
    let read = open(&path.on_disk(root)).and_then(|file| file.take(5).read_to_end(&mut start));
    read.map_err(|_| ReadError::Missing)?;
    Ok(start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).starts_with(b"#!"))
}

/// [`Text::read`] as a plain string.
pub fn read_text(root: &Path, path: &RepoPath) -> Result<String, ReadError> {
    Text::read(root, path).map(String::from)
}

/// Whether a file that counts as binary has one of `words` once its NULs are left out, as one in
/// UTF-16 without a byte order mark would.
pub fn has_word_between_nuls<'a>(
    root: &Path,
    path: &RepoPath,
    mut words: impl Iterator<Item = &'a str>,
) -> bool {
    let mut bytes = read_bytes(&path.on_disk(root)).unwrap_or_default();
    bytes.retain(|&byte| byte != 0);
    let text = String::from_utf8_lossy(&bytes);
    let text = crate::secrets::mask(&text);
    words.any(|word| text.contains(word))
}

/// Fails when `path`, or a folder between `root` and it, is a symlink.
pub fn check_real_path(root: &Path, path: &RepoPath) -> Result<(), ReadError> {
    let mut reached = root.to_path_buf();
    for part in path.as_str().split('/') {
        reached.push(part);
        if fs::symlink_metadata(&reached)?.is_symlink() {
            return Err(ReadError::symlink());
        }
    }
    Ok(())
}

/// The text of a file of settings, which may not be a symlink itself. Nothing in it is masked.
pub fn read_regular_file(path: &Path) -> Result<String, ReadError> {
    lines_of(&read_bytes(path)?).map(|(text, _)| text)
}

fn lines_of(bytes: &[u8]) -> Result<(String, bool), ReadError> {
    match bytes.len() as u64 {
        size if size > MAX_FILE_BYTES => Err(oversized(size)),
        _ => decode::decode_lines(bytes).ok_or(ReadError::skipped(SkipReason::Binary, "")),
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_symlink() {
        return Err(ReadError::symlink());
    }
    if !metadata.is_file() {
        return Err(ReadError::irregular());
    }
    let mut size = metadata.len();
    if size <= MAX_FILE_BYTES {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        size = open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
        if size <= MAX_FILE_BYTES {
            return Ok(bytes);
        }
    }
    Err(oversized(size))
}

fn oversized(size: u64) -> ReadError {
    let detail = format!("{size} bytes; the limit is {} MiB", MAX_FILE_BYTES >> 20);
    ReadError::skipped(SkipReason::Oversized, detail)
}

/// The text of a blob, unmasked: only to compare it, or to read rules. `None` where it would be skipped.
pub(crate) fn text_of(content: &[u8]) -> Option<String> {
    lines_of(content).ok().map(|(text, _)| text)
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // The file may have been swapped for a symlink or a pipe since it was looked at.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    options.read(true).open(path)
}
