//! Where a repository comes from: its name, and cloning it with the user's own git.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use kg_ingest::Worktree;
use xxhash_rust::xxh3::xxh3_64;

use crate::folder_id::FolderId;
use crate::{Error, Home, Project};

/// Other schemes are refused, since some, such as `ext::`, run a command.
const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// The address of a git repository.
#[derive(Clone, Debug)]
pub struct Origin {
    url: String,
    /// As in `host/owner/name`. It has no credentials, and is safe as a relative path.
    name: String,
}

impl Origin {
    /// `None` for what is neither a URL nor `user@host:path`.
    pub fn parse(url: &str) -> Option<Self> {
        let (host, path) = match url.split_once("://") {
            Some((scheme, rest)) => SCHEMES.contains(&scheme).then(|| rest.split_once('/'))??,
            None => url.split_once(':').filter(|(host, _)| {
                host.contains('@') && !host.contains('/') && !host.starts_with('-')
            })?,
        };
        let path = path.split(['?', '#']).next()?.trim_end_matches('/').trim_end_matches(".git");
        let parts = host.rsplit('@').next().into_iter().chain(path.split('/'));
        let parts: Vec<_> = parts.map(plain).filter(|part| !part.is_empty()).collect();
        (!plain(path).is_empty()).then(|| Self { url: url.to_owned(), name: parts.join("/") })
    }

    /// Clones into `folder` or into kg's own, or pulls if that was done before. git prints its
    /// progress, and asks for credentials, on the terminal.
    pub fn fetch(&self, home: &Home, folder: Option<&Path>) -> Result<PathBuf, Error> {
        let folder =
            folder.map_or_else(|| home.data.join("clones").join(&self.name), Path::to_owned);
        let mut git = git();
        if folder.join(".git").exists() {
            if Self::of(&folder).is_none_or(|present| present.name != self.name) {
                return Err(self.failure(format!("{} holds another repository", folder.display())));
            }
            git.arg("-C").arg(&folder).args(["pull", "--ff-only"]);
        } else {
            folder.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::cache(&folder))?;
            git.args(["clone", "--", &self.url]).arg(&folder);
        }
        match git.stdout(io::stderr()).status() {
            Ok(status) if status.success() => Ok(folder),
            Ok(_) => Err(self.failure("git failed, and said why above".to_owned())),
            Err(cause) => Err(self.failure(format!("cannot run git: {cause}"))),
        }
    }

    fn of(worktree: &Path) -> Option<Self> {
        Self::parse(&git_says(worktree, &["config", "--get", "remote.origin.url"])?)
    }

    fn failure(&self, problem: String) -> Error {
        Error::Clone { name: self.name.clone(), problem }
    }
}

impl Project {
    /// Names the repository after its `origin` remote, or else after its folder.
    pub fn repository_name(&self) -> String {
        self.name_by_origin().unwrap_or_else(|| self.name_by_folder())
    }

    /// Like [`Project::repository_name`], but unique. Many folders are called `app`, so a name that
    /// comes from a folder gets a hash of the folder's id appended.
    pub fn unique_repository_name(&self) -> Result<String, Error> {
        if let Some(name) = self.name_by_origin() {
            return Ok(name);
        }
        let id = FolderId::of(self.root()).map_err(Error::root(self.root()))?;
        let path = if id.is_unique() { &[] } else { self.root().as_os_str().as_encoded_bytes() };
        let digits = xxh3_64(&[&id.to_bytes(), path].concat()) >> 16;
        let name = format!("{}-{digits:012x}", self.name_by_folder());
        Ok(name.trim_start_matches(['-', '.']).to_owned())
    }

    fn name_by_origin(&self) -> Option<String> {
        let worktree = Worktree::enclosing(self.root())?;
        let below = self.root().strip_prefix(worktree.top()).ok()?.iter();
        let below = below.map(|part| format!("/{}", plain(&part.to_string_lossy())));
        Some(Origin::of(worktree.top())?.name + &below.collect::<String>())
    }

    fn name_by_folder(&self) -> String {
        plain(&self.root().file_name().unwrap_or_default().to_string_lossy())
    }
}

/// What a git command prints in `folder`, if it succeeds.
pub fn git_says(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = git().arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Clears the variables that git sets in a hook, which would point it at the hook's repository.
fn git() -> Command {
    let mut git = Command::new("git");
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

fn plain(part: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-');
    part.trim_start_matches('.').replace(|c| !is_plain(c), "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_no_credentials_and_stays_in_its_folder() {
        let name = |url| Origin::parse(url).map(|origin| origin.name);
        for url in [
            "https://me:secret@git.example/team/app.git/",
            "git@git.example:team/app.git",
            "ssh://git@git.example/../team/./app?token=1",
        ] {
            assert_eq!(name(url).unwrap(), "git.example/team/app");
        }
        for other in ["src/app", "C:\\app", "ext::sh -c a", "ext://a/b", "-u@a:b", "https://a/"] {
            assert_eq!(name(other), None, "{other}");
        }
    }
}
