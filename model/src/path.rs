use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Relative to the root, `/`-separated, free of `.` and `..`. The root itself is empty.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(try_from = "String")]
pub struct RepoPath(Box<str>);

impl RepoPath {
    /// Normalises `path`. `None` when it is absolute or leaves the root.
    pub fn new(path: &str) -> Option<Self> {
        Self::default().join(path)
    }

    /// `None` when `path` is not below `root`, or is not Unicode.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let parts = path.strip_prefix(root).ok()?.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Some(Self(parts.collect::<Option<Vec<_>>>()?.join("/").into()))
    }

    /// Follows `relative` from this folder. `None` when it is absolute or leaves the root.
    pub fn join(&self, relative: &str) -> Option<Self> {
        if relative.starts_with('/') {
            return None;
        }
        let mut joined = String::from(self.as_str());
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." if joined.is_empty() => return None,
                ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
                _ if cfg!(windows) && part.contains(['\\', ':']) => return None,
                _ => {
                    if !joined.is_empty() {
                        joined.push('/');
                    }
                    joined.push_str(part);
                }
            }
        }
        Some(Self(joined.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The folder that holds this path. The root holds itself.
    pub fn folder(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(folder, _)| folder).into())
    }

    /// The folders that hold this path, nearest first and the root last.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.folder()), |folder| {
            (!folder.is_root()).then(|| folder.folder())
        })
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The file name without its last extension.
    pub fn stem(&self) -> &str {
        self.split_extension().0
    }

    pub fn extension(&self) -> Option<&str> {
        self.split_extension().1
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        folder.is_root()
            || self
                .0
                .strip_prefix(folder.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn on_disk(&self, root: &Path) -> PathBuf {
        root.join(self.as_str())
    }

    fn split_extension(&self) -> (&str, Option<&str>) {
        match self.file_name().rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() => (stem, Some(extension)),
            _ => (self.file_name(), None),
        }
    }
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        Self::new(&path).ok_or_else(|| format!("`{path}` is not a path below the root"))
    }
}

impl std::borrow::Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> RepoPath {
        RepoPath::new(text).unwrap()
    }

    #[test]
    fn paths_are_normalised_and_stay_below_the_root() {
        assert_eq!(path("./a//b/../c.rs").as_str(), "a/c.rs");
        assert_eq!(path("a").join("../b"), Some(path("b")));
        assert_eq!(path("a").join("../../b"), None);
        assert_eq!(RepoPath::new("/etc/passwd"), None);
    }

    #[test]
    fn a_folder_holds_whole_components_only() {
        assert!(path("src/a.rs").is_within(&path("src")));
        assert!(path("src/a.rs").is_within(&path("")));
        assert!(!path("src2/a.rs").is_within(&path("src")));
    }

    #[test]
    fn parts_of_a_path() {
        let file = path("a/b/c.d.ts");
        assert_eq!((file.stem(), file.extension()), ("c.d", Some("ts")));
        assert_eq!(file.ancestors().collect::<Vec<_>>(), [path("a/b"), path("a"), path("")]);
        assert_eq!(path(".env").extension(), None);
    }
}
