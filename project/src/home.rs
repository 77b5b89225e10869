//! kg's own folders, and the checkouts that have something in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;
use etcetera::base_strategy::{choose_base_strategy, choose_native_strategy};

use crate::Error;
use crate::evidence::EvidenceFolder;

/// Names the checkout that a folder belongs to.
pub(crate) const ROOT_FILE: &str = "root";
/// The folder of parsed files, which all checkouts share. Unlike models and their vectors, it is
/// cheap to rebuild.
const PARSED: &str = "facts";

#[derive(Clone, Debug)]
pub struct Home {
    pub cache: PathBuf,
    /// What kg cannot rebuild.
    pub data: PathBuf,
    pub config_file: PathBuf,
}

/// What is kept for one checkout.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    pub root: PathBuf,
    /// The checkout was moved or deleted.
    pub is_gone: bool,
    pub index: Option<PathBuf>,
    /// The folder of `evidence_file`. It may also hold evidence that could not be read.
    pub evidence: Option<PathBuf>,
    pub evidence_file: Option<PathBuf>,
}

impl Home {
    /// `kg_home` takes the place of `KG_HOME`.
    pub fn locate(kg_home: Option<&Path>) -> Result<Self, Error> {
        let from_env = || env::var_os("KG_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        if let Some(home) = kg_home.map(Path::to_owned).or_else(from_env) {
            let home = std::path::absolute(&home).map_err(Error::cache(&home))?;
            let [cache, data, config_file] =
                ["cache", "data", "config.toml"].map(|it| home.join(it));
            return Ok(Self { cache, data, config_file });
        }
        let platform = choose_native_strategy().map_err(|_| Error::NoCacheFolder)?;
        // On macOS too, people look for a command's settings in ~/.config.
        let config = choose_base_strategy().map_err(|_| Error::NoCacheFolder)?.config_dir();
        Ok(Self {
            cache: platform.cache_dir().join("kg"),
            data: platform.data_dir().join("kg"),
            config_file: config.join("kg").join("config.toml"),
        })
    }

    /// Lists the checkouts, sorted by root. A root appears more than once if several checkouts have
    /// been at that path.
    pub fn checkouts(&self) -> Vec<Stored> {
        let mut indexes: BTreeMap<_, _> = entries(&self.indexes())
            .filter_map(|entry| Some((root_of(&entry.path())?, entry.path())))
            .collect();
        let mut found = Vec::new();
        for folder in EvidenceFolder::all_in(&self.evidence()) {
            if folder.files().is_empty() {
                continue;
            }
            let (has_left, evidence_file) = (folder.is_left_behind(), Some(folder.file()));
            // An index is tied to a path, so it belongs to whichever checkout is there now.
            let has_index = !has_left || is_gone(&folder.root);
            let index = has_index.then(|| indexes.remove(&folder.root)).flatten();
            let EvidenceFolder { root, path } = folder;
            found.push(Stored {
                root,
                is_gone: has_left,
                index,
                evidence: Some(path),
                evidence_file,
            });
        }
        found.extend(indexes.into_iter().map(|(root, index)| Stored {
            is_gone: is_gone(&root),
            root,
            index: Some(index),
            ..Stored::default()
        }));
        found.sort_by(|a, b| (&a.root, a.is_gone).cmp(&(&b.root, b.is_gone)));
        found
    }

    /// The parsed files that all checkouts share.
    pub fn facts(&self) -> PathBuf {
        self.cache.join(PARSED)
    }

    pub(crate) fn indexes(&self) -> PathBuf {
        self.cache.join("indexes")
    }

    pub(crate) fn evidence(&self) -> PathBuf {
        self.data.join("evidence")
    }
}

pub fn bytes_below(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_below(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    entries(folder).map(size).sum()
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The root that one of kg's folders belongs to.
pub(crate) fn root_of(folder: &Path) -> Option<PathBuf> {
    fs::read(folder.join(ROOT_FILE)).ok().map(path_of)
}

/// Whether the root no longer exists, as opposed to being unreadable. Roots are canonical, so a
/// symlink in its place counts as gone.
pub(crate) fn is_gone(root: &Path) -> bool {
    match root.canonicalize() {
        Ok(real) => real != root,
        Err(error) => {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        }
    }
}

fn path_of(bytes: Vec<u8>) -> PathBuf {
    cfg_select! {
        unix => { <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into() }
        _ => { String::from_utf8_lossy(&bytes).into_owned().into() }
    }
}
