//! Which folder to index.

use std::env;
use std::path::{Path, PathBuf};

use kg_ingest::Worktree;

use crate::Error;

/// The canonical form of `named`, else the enclosing git worktree, else the current folder.
pub(crate) fn find(named: Option<&Path>) -> Result<PathBuf, Error> {
    let start = named.unwrap_or(Path::new("."));
    let folder = start.canonicalize().map_err(Error::root(start))?;
    if !folder.is_dir() {
        return Err(Error::RootIsFile(start.to_owned()));
    }
    Ok(if named.is_some() { folder } else { root_around(&folder) })
}

/// The top of the git worktree that holds `folder`, or else that folder.
pub fn root_around(folder: &Path) -> PathBuf {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    Worktree::enclosing(&folder).map_or(folder, |worktree| worktree.top().to_owned())
}

/// Refuses `/` and the home folder, so that an editor or agent that starts kg in the wrong folder
/// does not make it read a whole disk.
pub(crate) fn refuse_broad(root: &Path) -> Result<(), Error> {
    let what = if root.parent().is_none() {
        "the top of the file system"
    } else if env::home_dir().and_then(|home| home.canonicalize().ok()).as_deref() == Some(root) {
        "your home folder"
    } else {
        return Ok(());
    };
    Err(Error::BroadRoot { path: root.to_owned(), what })
}
