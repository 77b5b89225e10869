//! The cache of verified archives, and of the sources unpacked from them.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use globset::{Glob, GlobSet};
use kg_ingest::Worktree;
use sha2::{Digest, Sha256};

use crate::corpus::Project;
use crate::registry::Package;

pub const CACHE_VARIABLE: &str = "KG_GOLD_CACHE";

/// Lies in a project's root, and says what was unpacked there.
const STAMP: &str = ".gold-stamp";

pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let folder = match std::env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder)?,
            None => etcetera::choose_base_strategy()?.cache_dir().join("kg-gold"),
        };
        for part in ["archives", "locks", "sources"] {
            fs::create_dir_all(folder.join(part)).with_context(|| {
                format!("cannot create {}; set {CACHE_VARIABLE}", folder.display())
            })?;
        }
        let folder = folder.canonicalize()?;
        // kg obeys ignore files up to the nearest `.git`. An empty one keeps outer rules away.
        if Worktree::enclosing(&folder).is_some() {
            fs::create_dir_all(folder.join("sources/.git"))?;
        }
        Ok(Self { folder })
    }

    /// The project's root, unpacked afresh unless it is just as its stamp says.
    pub fn sources(&self, project: &Project) -> Result<PathBuf> {
        let root = self.folder.join("sources").join(project.name_in_cache());
        let _lock = self.lock(&project.name_in_cache())?;
        let recorded = fs::read_to_string(root.join(STAMP)).ok();
        if recorded.is_none() || recorded != stamp(project, &root).ok() {
            self.replace(project, &root).with_context(|| format!("cannot get {}", project.name))?;
        }
        Ok(root)
    }

    /// Waits until no other process holds the lock called `name`.
    pub fn lock(&self, name: &str) -> Result<File> {
        let lock = File::create(self.folder.join("locks").join(name))?;
        lock.lock()?;
        Ok(lock)
    }

    fn replace(&self, project: &Project, root: &Path) -> Result<()> {
        let scratch = tempfile::tempdir_in(&self.folder)?;
        let fresh = scratch.path().join("fresh");
        let (include, exclude) = (glob_set(&project.include)?, glob_set(&project.exclude)?);
        for package in &project.packages {
            let unpacked = tempfile::tempdir_in(&scratch)?;
            package.unpack(&self.archive(package)?, unpacked.path())?;
            let from = package.from.on_disk(unpacked.path());
            ensure!(
                from.is_dir(),
                "{} has no folder `{}`; correct `from`",
                package.name,
                package.from
            );
            for file in files_below(&from)? {
                let path = package.into.on_disk(Path::new("")).join(&file);
                if (include.is_empty() || include.is_match(&path)) && !exclude.is_match(&path) {
                    let target = fresh.join(path);
                    fs::create_dir_all(target.parent().unwrap_or(&fresh))?;
                    fs::copy(from.join(file), target)?;
                }
            }
        }
        ensure!(fresh.is_dir(), "no file is left; correct `include` and `exclude`");
        fs::write(fresh.join(STAMP), stamp(project, &fresh)?)?;
        if root.exists() {
            fs::rename(root, scratch.path().join("stale"))?;
        }
        Ok(fs::rename(fresh, root)?)
    }

    fn archive(&self, package: &Package) -> Result<PathBuf> {
        let Package { name, version, sha256: pinned, .. } = package;
        let is_digest = pinned.len() == 64 && pinned.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_digest, "the sha256 of {name} must be 64 hexadecimal digits");
        let cached = self.folder.join("archives").join(pinned);
        if sha256(&cached).is_ok_and(|digest| digest == *pinned) {
            return Ok(cached);
        }
        crate::note(&format!("downloading {name} {version}"));
        let scratch = tempfile::tempdir_in(&self.folder)?;
        let temp = scratch.path().join("archive");
        fs::copy(package.fetch(scratch.path())?, &temp)?;
        let digest = sha256(&temp)?;
        ensure!(
            digest == *pinned,
            "{name} {version} has sha256 {digest}, but project.toml pins {pinned}"
        );
        fs::rename(temp, &cached)?;
        Ok(cached)
    }
}

/// The recipe, and each file's size and time: so an edit shows without reading every file.
fn stamp(project: &Project, root: &Path) -> Result<String> {
    let mut text = format!("{:?}\n", (&project.packages, &project.include, &project.exclude));
    for file in files_below(root)?.iter().filter(|file| *file != Path::new(STAMP)) {
        let metadata = fs::metadata(root.join(file))?;
        let time = metadata.modified()?.duration_since(std::time::UNIX_EPOCH)?.as_secs();
        writeln!(text, "{}\t{}\t{time}", file.display(), metadata.len())?;
    }
    Ok(text)
}

/// Regular files only, relative to `root` and sorted.
pub fn files_below(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for file in files_below(from)? {
        fs::create_dir_all(to.join(&file).parent().unwrap_or(to))?;
        fs::copy(from.join(&file), to.join(&file))?;
    }
    Ok(())
}

fn glob_set(patterns: &[String]) -> Result<GlobSet> {
    let globs = patterns.iter().map(|pattern| Glob::new(pattern));
    Ok(GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)?)
}

pub fn sha256(file: &Path) -> Result<String> {
    Ok(format!("{:x}", Sha256::digest(fs::read(file)?)))
}
