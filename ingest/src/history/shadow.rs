//! Reads the objects of a repository that git opens and libgit2 does not: one with a reftable or a
//! newer extension, or another user's that only git's environment marks as safe.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::NoHistory;
use crate::git::{Git, GitError};

/// A temporary bare repository in the oldest format, which shares the real one's objects and
/// `HEAD`.
pub(super) struct ShadowRepository {
    pub folder: TempDir,
    /// The git folder of the real repository.
    pub common_dir: PathBuf,
}

impl ShadowRepository {
    pub fn of(git: &Git) -> Result<Self, NoHistory> {
        let says = |arguments| Ok::<_, GitError>(git.line(arguments)?.unwrap_or_default());
        let common_dir = git.top().join(says(&["rev-parse", "--git-common-dir"])?);
        let format = says(&["rev-parse", "--show-object-format"])?;
        let head = git.commit("HEAD")?.ok_or(NoHistory::Unborn)?;
        let write = || {
            let folder = TempDir::new()?;
            let at = |path| folder.path().join(path);
            fs::create_dir_all(at("objects/info"))?;
            fs::create_dir(at("refs"))?;
            let objects = common_dir.join("objects");
            fs::write(at("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
            fs::write(at("HEAD"), head + "\n")?;
            let core = "[core]\nbare = true\nrepositoryformatversion = 1";
            fs::write(at("config"), format!("{core}\n[extensions]\nobjectformat = {format}\n"))?;
            Ok(folder)
        };
        Ok(Self { folder: write().map_err(GitError::Io)?, common_dir })
    }
}
