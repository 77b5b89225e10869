//! What git knows about ignored files that no file in the tree says.
//!
//! This asks git itself. libgit2 reads neither a sparse or split index, nor a repository that uses
//! SHA-256, nor all of git's configuration, and cannot say which files that configuration came from.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::Worktree;
use crate::git::Git;

pub(super) struct Repository {
    top: PathBuf,
    pub ignores_case: bool,
    /// The user's global excludes, and then `info/exclude`, which is the stronger.
    pub exclude_files: Vec<PathBuf>,
    /// The tracked paths, sorted. They are listed only once git's rules ignore something.
    tracked: OnceLock<Vec<Box<[u8]>>>,
}

/// The variables that can change what git ignores, sorted.
pub fn git_environment() -> Vec<(OsString, OsString)> {
    let matters = |name: &OsString| {
        name == "HOME"
            || name == "XDG_CONFIG_HOME"
            || name.as_encoded_bytes().starts_with(b"GIT_CONFIG_")
    };
    let mut variables: Vec<_> = env::vars_os().filter(|(name, _)| matters(name)).collect();
    variables.sort();
    variables
}

impl Repository {
    /// Asks git for its settings. Adds to `read` every file that affects them, or that would if it
    /// existed.
    pub fn of(worktree: &Worktree, read: &mut Vec<PathBuf>) -> Self {
        let top = worktree.top();
        let home = path_in("HOME");
        let user_folder =
            path_in("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let user_file = |name: &str| Some(user_folder.as_ref()?.join("git").join(name));
        let resolve = |value: &str, folder: &Path| match (value.strip_prefix("~/"), &home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => folder.join(value),
        };
        let mut sources = Vec::from_iter(worktree.own_settings());
        sources.extend(home.as_ref().map(|home| home.join(".gitconfig")));
        sources.extend(user_file("config"));
        sources.extend(path_in("GIT_CONFIG_GLOBAL"));
        sources.push(path_in("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()));

        let (mut global_excludes, mut ignores_case) = (user_file("ignore"), false);
        let listing = ask(top, &["config", "--list", "--show-origin", "-z"]);
        let listing = String::from_utf8_lossy(&listing);
        for [origin, entry] in Vec::from_iter(listing.split('\0')).as_chunks::<2>().0 {
            let file = origin.strip_prefix("file:").map(|file| top.join(file));
            // A key without a value is true.
            match entry.split_once('\n').unwrap_or((entry, "true")) {
                ("core.ignorecase", value) => {
                    ignores_case = git2::Config::parse_bool(value).unwrap_or_default();
                }
                ("core.excludesfile", "") => global_excludes = None,
                ("core.excludesfile", value) => global_excludes = Some(resolve(value, top)),
                (key, value) if key.starts_with("include") && key.ends_with(".path") => {
                    let folder = file.as_deref().and_then(Path::parent).unwrap_or(top);
                    sources.push(resolve(value, folder));
                }
                _ => {}
            }
            sources.extend(file);
        }
        // Only git can expand `~user` and `%(prefix)`.
        let is_unexpanded = |path: &PathBuf| {
            let written = path.strip_prefix(top).ok().and_then(Path::to_str);
            written.is_some_and(|it| it.starts_with(['~', '%']))
        };
        if global_excludes.as_ref().is_some_and(is_unexpanded) {
            let path = ask(top, &["config", "--type=path", "--get", "core.excludesFile"]);
            global_excludes = Some(top.join(String::from_utf8_lossy(&path).trim_end()));
        }

        let exclude_files =
            Vec::from_iter(global_excludes.into_iter().chain([worktree.exclude_file()]));
        sources.extend(exclude_files.iter().cloned());
        sources.sort();
        sources.dedup();
        // Record the targets of symlinks too, since these files often link into a folder of
        // dotfiles.
        read.extend(sources.iter().filter(|it| it.is_symlink()).flat_map(|it| it.canonicalize()));
        read.extend(sources);
        Self { top: top.to_owned(), ignores_case, exclude_files, tracked: OnceLock::new() }
    }

    /// Whether the index has `path`, or for a folder anything below it.
    pub fn tracks(&self, path: &[u8], is_folder: bool) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            let listing = ask(&self.top, &["ls-files", "-z"]);
            listing.split(|&byte| byte == 0).filter(|it| !it.is_empty()).map(Box::from).collect()
        });
        let first_from = |start: &[u8]| tracked.get(tracked.partition_point(|it| **it < *start));
        let folder = [path, b"/"].concat();
        first_from(path).is_some_and(|it| **it == *path)
            || is_folder && first_from(&folder).is_some_and(|it| it.starts_with(&folder))
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// What git prints. Where it is missing or fails, nothing is configured and nothing is tracked.
fn ask(top: &Path, arguments: &[&str]) -> Vec<u8> {
    Git::at(top).output(arguments).unwrap_or_else(|error| {
        tracing::debug!("git {arguments:?} in {}: {error}", top.display());
        Vec::new()
    })
}
