//! kg's own folders, and the checkouts that have something in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;
use etcetera::base_strategy::{choose_base_strategy, choose_native_strategy};

use crate::Error;
use crate::lock::WriterLock;

/// Names the checkout that a folder belongs to.
pub(crate) const ROOT_FILE: &str = "root";
/// What checkouts share and kg can make again by itself. Models and what they gave cost more.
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
    pub index: Option<PathBuf>,
    pub evidence: Option<PathBuf>,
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

    /// Sorted by root.
    pub fn checkouts(&self) -> Vec<Stored> {
        let mut found = BTreeMap::<PathBuf, Stored>::new();
        for (root, folder) in owned(&self.indexes()) {
            found.entry(root).or_default().index = Some(folder);
        }
        for (root, folder) in owned(&self.evidence()).filter(|it| has_evidence(&it.1)) {
            found.entry(root).or_default().evidence = Some(folder);
        }
        found.into_iter().map(|(root, stored)| Stored { root, ..stored }).collect()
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

impl Stored {
    /// Whether the checkout is known to be deleted, rather than out of reach.
    pub fn is_gone(&self) -> bool {
        matches!(self.root.try_exists(), Ok(false))
    }
}

/// Removes one of kg's folders, once no writer is at work in it.
pub fn remove_folder(folder: &Path) -> Result<(), Error> {
    let _lock = WriterLock::take(folder, || {})?;
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::cache(folder)(error)),
        _ => Ok(()),
    }
}

pub fn bytes_below(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_below(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    entries(folder).map(size).sum()
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The folders in `parent`, each after the root that it belongs to.
fn owned(parent: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> + use<> {
    entries(parent).filter_map(|entry| {
        let note = fs::read(entry.path().join(ROOT_FILE)).ok()?;
        Some((path_of(note), entry.path()))
    })
}

fn path_of(bytes: Vec<u8>) -> PathBuf {
    cfg_select! {
        unix => { <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into() }
        _ => { String::from_utf8_lossy(&bytes).into_owned().into() }
    }
}

fn has_evidence(folder: &Path) -> bool {
    entries(folder).any(|entry| entry.path().file_stem().is_some_and(|stem| stem == "evidence"))
}
