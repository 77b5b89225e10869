//! Lists the source files and manifests below a root.

mod gate;
mod ignore_file;
mod repository;
mod rules;
mod walker;

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kg_model::{Language, RepoPath, SkipReason, Skipped};
use rayon::prelude::*;

use crate::source::MAX_DATA_BYTES;
use crate::{ReadError, Stamp, is_secret};
use kg_languages::manifests::{is_manifest, may_shape_layout};
use kg_languages::{Syntax, language_of, listed_as};
use rules::{RuleSources, Rules, Verdict};
use walker::walk;

pub use gate::Gate;
pub(crate) use gate::is_kgignored;
pub use repository::git_environment;
pub use walker::Walker;

/// This is several times what the largest repositories have, so more files suggest the wrong root.
pub const MAX_SOURCE_FILES: usize = 500_000;

/// The lists of files are sorted by path.
#[derive(Debug, Default)]
pub struct Listing {
    /// Each with the language that it is [listed as](listed_as).
    pub sources: Vec<(ListedFile, Language)>,
    /// A `setup.py` is both a source and a manifest.
    pub manifests: Vec<ListedFile>,
    /// The files that are searched for names and not parsed. One without an extension is a source too.
    pub texts: Vec<(ListedFile, Syntax)>,
    /// Symlinks, special files, and folders and ignore files that could not be read.
    pub skipped: Vec<Skipped>,
    /// The folders whose entries were read.
    pub folders: Vec<RepoPath>,
    /// The files that decided what is ignored, or that would have. They may lie outside the root.
    pub rule_files: Vec<PathBuf>,
}

/// A regular file with no symlink on its path.
#[derive(Clone, Debug)]
pub struct ListedFile {
    pub path: RepoPath,
    pub stamp: Stamp,
}

/// Walks `root`, which must be canonical. Opens no source file.
///
/// Stops with [`io::ErrorKind::QuotaExceeded`] past [`MAX_SOURCE_FILES`].
pub fn discover(root: &Path) -> io::Result<Listing> {
    walk(root, Wanted::Indexed { at_most: MAX_SOURCE_FILES }).map(|(listing, _)| listing)
}

/// Whether a change to this file could change what is indexed, going by its name.
pub fn may_matter(path: &RepoPath) -> bool {
    listed_as(path).is_some() || may_shape_layout(path) || Syntax::of(path).is_some()
}

/// Every regular file that is neither ignored nor secret, of any kind, sorted.
pub fn list_files(root: &Path) -> io::Result<Vec<RepoPath>> {
    walk(root, Wanted::All).map(|(_, paths)| paths)
}

/// Whether [`list_files`] would give `path`. Reads only the folders on the way to it.
pub fn is_listed(root: &Path, path: &RepoPath) -> bool {
    walk(root, Wanted::One(path)).is_ok_and(|(_, paths)| paths.contains(path))
}

#[derive(Clone, Copy)]
enum Wanted<'a> {
    /// Source and manifests, with their stamps.
    Indexed {
        at_most: usize,
    },
    All,
    One(&'a RepoPath),
}

impl Listing {
    fn extend(&mut self, found: &Self) {
        self.sources.extend_from_slice(&found.sources);
        self.manifests.extend_from_slice(&found.manifests);
        self.texts.extend_from_slice(&found.texts);
        self.skipped.extend_from_slice(&found.skipped);
        self.folders.extend_from_slice(&found.folders);
        self.rule_files.extend_from_slice(&found.rule_files);
    }

    fn sort(&mut self) {
        self.sources.par_sort_by(|a, b| a.0.path.cmp(&b.0.path));
        self.manifests.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        self.texts.sort_unstable_by(|a, b| a.0.path.cmp(&b.0.path));
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

struct Folder {
    path: RepoPath,
    /// The rules of the folders above this one.
    rules: Rules,
}

#[derive(Default)]
struct Visit {
    found: Listing,
    paths: Vec<RepoPath>,
    folders: Vec<Arc<Folder>>,
    /// Each file that has a place in `found`, or would at another size.
    stamped: Vec<ListedFile>,
}

impl Visit {
    fn of(root: &Path, folder: &Folder, wanted: Wanted) -> Self {
        let mut visit = Self::default();
        if let Err(error) = visit.list(root, folder, wanted) {
            visit.skip(&folder.path, error.into());
        }
        visit
    }

    fn list(&mut self, root: &Path, folder: &Folder, wanted: Wanted) -> io::Result<()> {
        let on_disk = folder.path.on_disk(root);
        self.found.folders.push(folder.path.clone());
        let entries = fs::read_dir(&on_disk)?.map(|entry| entry.map(|it| (it.file_name(), it)));
        let entries = entries.collect::<io::Result<Vec<_>>>()?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);

        let mut reading = RuleSources::default();
        let rules = folder.rules.clone().enter(&on_disk, has, &mut reading);
        self.found.rule_files = reading.files;
        for (name, error) in reading.failures {
            if let Some(path) = folder.path.join(name) {
                self.skip(&path, error);
            }
        }
        let Some(rules) = rules else { return Ok(()) };
        for (name, entry) in entries.iter().filter(|(name, _)| name != ".git") {
            if let Some(path) = folder.path.join(&name.to_string_lossy())
                && let Err(error) = self.add(entry, &path, name.to_str().is_some(), &rules, wanted)
            {
                self.skip(&path, error);
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        entry: &DirEntry,
        path: &RepoPath,
        is_unicode: bool,
        rules: &Rules,
        wanted: Wanted,
    ) -> Result<(), ReadError> {
        let kind = entry.file_type()?;
        let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
        let (language, is_manifest) = match is_folder {
            true => (None, false),
            false => (listed_as(path), is_manifest(path)),
        };
        let syntax = Syntax::of(path).filter(|_| !is_folder);
        let is_of_interest = match wanted {
            Wanted::Indexed { .. } => {
                is_folder || language.is_some() || is_manifest || syntax.is_some()
            }
            Wanted::All => true,
            Wanted::One(one) => one.is_within(path),
        };
        if !is_of_interest || !is_folder && is_secret(path) {
            return Ok(());
        }
        let verdict = rules.verdict(path.file_name(), is_folder);
        if verdict == Verdict::Ignored {
            return Ok(());
        }
        // A symlink or oddly named file is reported as skipped only if its name suggests code.
        let is_code = is_folder || is_manifest || language_of(path).is_some_and(Language::is_code);
        if !is_code && (!kind.is_file() || !is_unicode) {
            return Ok(());
        }
        if kind.is_symlink() {
            return Err(ReadError::symlink());
        }
        if !is_unicode {
            return Err(ReadError::skipped(SkipReason::Unreadable, "its name is not Unicode"));
        }
        if is_folder {
            let rules = rules.below(path.file_name().as_bytes(), verdict);
            self.folders.push(Folder { path: path.clone(), rules }.into());
            return Ok(());
        }
        if !kind.is_file() {
            return Err(ReadError::irregular());
        }
        if !matches!(wanted, Wanted::Indexed { .. }) {
            self.paths.push(path.clone());
            return Ok(());
        }
        let file = ListedFile { path: path.clone(), stamp: Stamp::of(&entry.metadata()?) };
        self.stamped.push(file.clone());
        if is_manifest {
            self.found.manifests.push(file.clone());
        }
        let is_data = |it: &Syntax| !it.may_be_large() && file.stamp.size() > MAX_DATA_BYTES as u64;
        self.found.texts.extend(syntax.filter(|it| !is_data(it)).map(|it| (file.clone(), it)));
        self.found.sources.extend(language.map(|language| (file, language)));
        Ok(())
    }

    fn skip(&mut self, path: &RepoPath, error: ReadError) {
        self.found.skipped.extend(error.into_skipped(path));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_stops_past_its_limit_of_source_files() {
        let root = tempfile::tempdir().unwrap();
        for name in ["a.py", "b.py", "notes.txt"] {
            fs::write(root.path().join(name), "").unwrap();
        }
        let walked = |at_most| walk(root.path(), Wanted::Indexed { at_most });
        assert_eq!(walked(2).unwrap().0.sources.len(), 2);
        assert_eq!(walked(1).unwrap_err().kind(), io::ErrorKind::QuotaExceeded);
    }
}
