//! Looks for programs that the user installed, and never for one that a checkout brings.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The absolute folders of a `PATH` that lie outside a checkout.
#[derive(Clone, Debug)]
pub struct SearchPath {
    root: PathBuf,
    folders: Vec<PathBuf>,
}

impl SearchPath {
    /// From the environment's `PATH`. `root` is canonical.
    pub fn outside(root: &Path) -> Self {
        Self::from_variable(&env::var_os("PATH").unwrap_or_default(), root)
    }

    pub fn from_variable(variable: &OsStr, root: &Path) -> Self {
        let folders = env::split_paths(variable).filter(|folder| is_outside(folder, root));
        Self { root: root.to_owned(), folders: folders.collect() }
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let is_outside = |path: &PathBuf| is_outside(path, &self.root);
        let found = self.folders.iter().filter_map(|folder| executable(folder, program));
        found.filter(is_outside).filter_map(behind_rustup).find(is_outside)
    }

    /// For a child's `PATH`, so that it finds no interpreter in the checkout either.
    pub fn variable(&self) -> OsString {
        env::join_paths(&self.folders).unwrap_or_default()
    }
}

fn is_outside(path: &Path, root: &Path) -> bool {
    path.is_absolute()
        && !path.starts_with(root)
        && path.canonicalize().is_ok_and(|real| !real.starts_with(root))
}

#[cfg(unix)]
pub fn executable(folder: &Path, name: impl AsRef<Path>) -> Option<PathBuf> {
    use std::os::unix::fs::PermissionsExt;
    let path = folder.join(name);
    let metadata = path.metadata().ok()?;
    (metadata.is_file() && metadata.permissions().mode() & 0o111 != 0).then_some(path)
}

#[cfg(not(unix))]
pub fn executable(folder: &Path, name: impl AsRef<Path>) -> Option<PathBuf> {
    let path = folder.join(name);
    ["exe", "cmd", "bat"].into_iter().map(|it| path.with_extension(it)).find(|it| it.is_file())
}

/// rustup installs a proxy whether or not the component is there, and the proxy would run whichever
/// toolchain the checkout names.
fn behind_rustup(program: PathBuf) -> Option<PathBuf> {
    let folder = program.parent()?;
    let size = |path: &Path| path.metadata().map(|metadata| metadata.len()).ok();
    let Some(rustup) = executable(folder, "rustup").filter(|it| size(it) == size(&program)) else {
        return Some(program);
    };
    let mut which = Command::new(rustup);
    which.arg("which").arg(program.file_stem()?).current_dir(folder).stdin(Stdio::null());
    let found = which.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(found.stdout).ok()?.trim_end().into())
}
