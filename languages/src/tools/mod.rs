//! The outside programs that know a language: language servers and SCIP indexers.

mod search_path;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use kg_model::{Layout, RepoPath};
use serde_json::Value;

pub use self::search_path::{SearchPath, executable};

pub struct Tools {
    /// Those that kg knows by name. `auto` takes the first that is installed.
    pub servers: &'static [LanguageServer],
    /// The files that tell a server what the project is.
    pub project_files: &'static [&'static str],
    /// Standard methods at which a server skips ahead to the implementation that they call.
    pub forwarders: &'static [&'static str],
    /// Whether a server may answer with an installed copy of one of the project's files.
    pub finds_installed_copies: bool,
    /// The one that kg can run.
    pub indexer: Option<Indexer>,
    /// The indexers that count columns in bytes. Any other counts UTF-16.
    pub byte_counting_indexers: &'static [&'static str],
    /// What indexers take for the end of a line, besides `\n`.
    pub line_separators: &'static [char],
}

impl Tools {
    pub(crate) const NONE: Self = Self {
        servers: &[],
        project_files: &[],
        forwarders: &[],
        finds_installed_copies: false,
        indexer: None,
        byte_counting_indexers: &[],
        line_separators: &[],
    };
}

#[derive(Debug)]
pub struct LanguageServer {
    pub program: &'static str,
    pub install: &'static str,
    /// Added to a command that has none.
    pub arguments: &'static [&'static str],
    /// Whether the program at this path can serve at all.
    pub works: fn(&Path) -> bool,
    /// Whether it says when it has loaded the project.
    pub reports_status: bool,
    /// For one that would write into the checkout, or into a folder that all projects share.
    pub redirect: Option<Redirect>,
    /// Its `initializationOptions`, given the outermost manifests of its language.
    pub options: fn(&[PathBuf]) -> Value,
}

/// Tells a server to keep its files in [`Launch::folder`].
pub type Redirect = fn(&mut Command, Launch<'_>) -> io::Result<()>;

pub struct Launch<'a> {
    pub root: &'a Path,
    /// The outermost ones of its language.
    pub manifests: &'a [PathBuf],
    /// In kg's cache. No other process uses it.
    pub folder: &'a Path,
}

#[derive(Debug)]
pub struct Indexer {
    pub program: &'static str,
    pub install: &'static str,
    /// From the root and a folder of sources, the folder to run in.
    pub project: fn(&Path, &RepoPath) -> Option<RepoPath>,
    /// For one that must run in a copy of the checkout, because no flag stops it from changing files.
    pub copy: Option<CopyCheckout>,
    /// Adds all arguments but `--output`, which every indexer takes.
    pub configure: fn(&mut Command, &Setting<'_>) -> io::Result<()>,
}

/// Copies the root into a scratch folder, unless it is interrupted, and returns the copy.
pub type CopyCheckout = fn(&Path, &Path, &dyn Fn() -> bool) -> io::Result<PathBuf>;

/// One run of an indexer.
pub struct Setting<'a> {
    pub root: &'a Path,
    pub layout: &'a Layout,
    /// Where it runs.
    pub folder: &'a RepoPath,
    pub files: &'a [RepoPath],
    pub programs: &'a SearchPath,
    /// For whatever would otherwise be written into the checkout.
    pub scratch: &'a Path,
}

impl Setting<'_> {
    pub(crate) fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.scratch.join(name);
        fs::write(&path, text).map(|()| path)
    }
}

/// `files` by project, without those that have none. `project` is asked once for each folder.
pub fn group<'a>(
    files: impl Iterator<Item = &'a RepoPath>,
    project: impl Fn(&RepoPath) -> Option<RepoPath>,
) -> BTreeMap<RepoPath, Vec<RepoPath>> {
    let mut known = BTreeMap::new();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        if let Some(found) = known.entry(file.folder()).or_insert_with_key(&project) {
            groups.entry(found.clone()).or_default().push(file.clone());
        }
    }
    groups
}

/// Indexers would ask git for a version, and fail without it. kg joins by position and needs none.
pub(crate) const ANY_VERSION: &str = "0";

pub(crate) fn holds(names: &[&str], folder: &Path) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// `folder` and those above it that hold one of `names`, nearest first.
pub(crate) fn holding(
    names: &[&str],
    root: &Path,
    folder: &RepoPath,
) -> impl Iterator<Item = RepoPath> {
    let outwards = std::iter::successors(Some(folder.clone()), |folder| {
        (!folder.is_root()).then(|| folder.folder())
    });
    outwards.filter(move |folder| holds(names, &folder.on_disk(root)))
}
