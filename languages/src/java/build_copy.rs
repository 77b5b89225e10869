//! A copy of the checkout for scip-java, whose clean build deletes and writes files where it runs.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::tools::{GRADLE, MAVEN};
use crate::tools::holds;

/// Files that mark a tool's cache or a Python environment.
const CACHE_MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

/// Copies what a build at or below `root` may read into `scratch`, and returns the copy of `root`.
/// Ignored files are copied too, since a build may need generated sources or local settings.
pub(super) fn copy_for_build(
    root: &Path,
    scratch: &Path,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<PathBuf> {
    let (top, scratch) = (outermost_build(root), scratch.canonicalize()?);
    // Gradle names a project after its folder.
    let copy = scratch.join("copy").join(top.file_name().unwrap_or_default());
    let mut copier = Copier { copied: Vec::new(), pending: Vec::new(), scratch };
    copier.add_tree(top, &copy);
    let root_copy = copier.copy_of(root).unwrap_or(copy);
    while let Some((from, to)) = copier.pending.pop() {
        if is_interrupted() {
            return Err(ErrorKind::Interrupted.into());
        }
        unless_unreadable(copier.copy_folder(&from, &to)).map_err(|cause| {
            io::Error::other(format!("cannot copy {}: {cause}", from.display()))
        })?;
    }
    Ok(root_copy)
}

struct Copier {
    /// The trees that are being copied, each with its copy.
    copied: Vec<(PathBuf, PathBuf)>,
    pending: Vec<(PathBuf, PathBuf)>,
    /// It lies in the checkout if the folder for temporary files does.
    scratch: PathBuf,
}

impl Copier {
    fn add_tree(&mut self, from: &Path, to: &Path) {
        self.copied.push((from.to_owned(), to.to_owned()));
        self.pending.push((from.to_owned(), to.to_owned()));
    }

    fn copy_of(&self, original: &Path) -> Option<PathBuf> {
        let below = |from| original.strip_prefix(from).ok();
        self.copied.iter().find_map(|(from, to)| Some(to.iter().chain(below(from)?).collect()))
    }

    fn copy_folder(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        if from.ends_with("objects") && is_in_git_folder(from) {
            // Plugins ask git for a version. It reads the objects where they are, and writes here.
            fs::create_dir(to.join("info"))?;
            return fs::write(to.join("info/alternates"), from.as_os_str().as_encoded_bytes());
        }
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (from, to, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            if kind.is_file() {
                unless_unreadable(fs::copy(from, to).map(drop))?;
            } else if is_needless(&from) || from == self.scratch {
                continue;
            } else if kind.is_dir() {
                self.pending.push((from, to));
            } else if let Some(target) = from.canonicalize().ok().filter(|_| kind.is_symlink()) {
                self.copy_link(&target, &to)?;
            }
        }
        Ok(())
    }

    /// No link may lead the build back to the checkout, or to another module that it would clean.
    fn copy_link(&mut self, target: &Path, to: &Path) -> io::Result<()> {
        match self.copy_of(target) {
            Some(copy) => link(&copy, to),
            None if target.is_file() => unless_unreadable(fs::copy(target, to).map(drop)),
            None if is_build(target) => {
                self.add_tree(target, to);
                Ok(())
            }
            None => link(target, to),
        }
    }
}

/// The root may be one module of a build, which reads the files of its parents.
fn outermost_build(root: &Path) -> &Path {
    let worktree = root.ancestors().find(|folder| folder.join(".git").exists());
    let above = root.ancestors().skip(1).take_while(|folder| match worktree {
        Some(top) => folder.starts_with(top),
        None => is_build(folder),
    });
    above.filter(|folder| is_build(folder)).last().unwrap_or(root)
}

fn is_build(folder: &Path) -> bool {
    holds(MAVEN, folder) || holds(GRADLE, folder)
}

fn is_in_git_folder(folder: &Path) -> bool {
    folder.iter().any(|part| part == ".git") && folder.with_file_name("HEAD").is_file()
}

/// What a clean build deletes or makes again, and the caches of other tools.
fn is_needless(folder: &Path) -> bool {
    let is_beside = |manifests| folder.parent().is_some_and(|parent| holds(manifests, parent));
    match folder.file_name().and_then(|name| name.to_str()) {
        Some("node_modules") => true,
        Some("lfs") if is_in_git_folder(folder) => true,
        Some("target") if is_beside(MAVEN) => !is_build(folder),
        Some("build" | ".gradle") if is_beside(GRADLE) && !is_beside(MAVEN) => !is_build(folder),
        _ => holds(CACHE_MARKS, folder),
    }
}

/// The build could not have read such a file either.
fn unless_unreadable(copied: io::Result<()>) -> io::Result<()> {
    copied.or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::NotFound => Ok(()),
        _ => Err(error),
    })
}

fn link(target: &Path, at: &Path) -> io::Result<()> {
    cfg_select! {
        unix => { std::os::unix::fs::symlink(target, at) }
        _ => { std::os::windows::fs::symlink_dir(target, at) }
    }
}
