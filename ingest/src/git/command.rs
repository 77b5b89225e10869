//! Asks git itself, which reads every kind of repository: sparse, split, partial, SHA-256 or reftable.
//!
//! Only plumbing commands run, and no hook, filter or monitor that a repository names.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kg_model::RepoPath;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Io(#[from] io::Error),
    /// Git exited with an error, and printed this text.
    #[error("git failed: {0}")]
    Failed(String),
}

/// One repository, by the top of its worktree.
pub(crate) struct Git {
    top: PathBuf,
}

/// A path in a commit or in the index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub object: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Link,
    Submodule,
}

pub(crate) type Entries = BTreeMap<RepoPath, Entry>;

impl Git {
    pub fn at(top: &Path) -> Self {
        Self { top: top.to_owned() }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// `None` where it is not checked out.
    pub fn submodule(&self, path: &RepoPath) -> Option<Self> {
        crate::check_real_path(&self.top, path).ok()?;
        Some(Self::at(&path.on_disk(&self.top))).filter(|it| it.top.join(".git").exists())
    }

    pub fn output(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        run(self.command().args(arguments))
    }

    /// Returns git's trimmed output, or `None` if it failed silently, as it does when something
    /// does not exist.
    pub fn line(&self, arguments: &[&str]) -> Result<Option<String>, GitError> {
        match self.output(arguments) {
            Err(GitError::Failed(said)) if said.is_empty() => Ok(None),
            output => Ok(Some(String::from_utf8_lossy(&output?).trim().to_owned())),
        }
    }

    pub fn commit(&self, revision: &str) -> Result<Option<String>, GitError> {
        let verify =
            |name: &str| self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
        let object = verify(revision)?.filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        object.map_or(Ok(None), |object| Ok(verify(&format!("{object}^{{commit}}")).ok().flatten()))
    }

    /// All below `folder`, with paths from the top.
    pub fn tree(&self, commit: &str, folder: &RepoPath) -> Result<Entries, GitError> {
        let listing = self.output(&["ls-tree", "-r", "-z", commit, "--", pathspec(folder)])?;
        Ok(records(&listing).filter_map(|record| entry(record, 0, 2)).collect())
    }

    /// The index below `folder`, and its paths that a sparse checkout leaves off the disk.
    pub fn index(&self, folder: &RepoPath) -> Result<(Entries, HashSet<RepoPath>), GitError> {
        let listing = self.output(&["ls-files", "--stage", "-t", "-z", "--", pathspec(folder)])?;
        let skipped = records(&listing).filter(|record| record.starts_with("S "));
        let skipped = skipped.filter_map(|record| Some(entry(record, 1, 2)?.0));
        let absent = skipped.filter(|path| path.on_disk(&self.top).symlink_metadata().is_err());
        Ok((records(&listing).filter_map(|record| entry(record, 1, 2)).collect(), absent.collect()))
    }

    /// The paths below `folder` that may differ from `commit` on disk, untracked ones included.
    pub fn dirty(&self, commit: &str, folder: &RepoPath) -> Result<Vec<RepoPath>, GitError> {
        let mut command = self.command();
        for key in self.keys(r"^filter\..*\.(clean|process|required)$")? {
            if key.contains('=') {
                return Err(GitError::Failed(format!("the setting {key} cannot be turned off")));
            }
            command.args(["-c", &format!("{key}=")]);
        }
        command.args([
            "diff-index",
            "--name-only",
            "-z",
            "--no-renames",
            "--ignore-submodules=all",
        ]);
        let mut listing = run(command.args([commit, "--", pathspec(folder)]))?;
        let others = ["ls-files", "--others", "--exclude-standard", "-z", "--", pathspec(folder)];
        listing.extend(self.output(&others)?);
        // A repository inside this one is listed as a folder.
        Ok(records(&listing).filter(|it| !it.ends_with('/')).filter_map(RepoPath::new).collect())
    }

    /// Calls `take` with the index and content of each of `objects`, which must belong to
    /// `commits`.
    pub fn blobs(
        &self,
        commits: &[&str],
        objects: &[&str],
        mut take: impl FnMut(usize, &mut dyn Read) -> io::Result<()>,
    ) -> Result<(), GitError> {
        if objects.is_empty() {
            return Ok(());
        }
        self.fetch_missing(commits, objects)?;
        let mut command = self.command();
        command.args(["cat-file", "--batch"]).stdin(as_input(objects)?).stderr(Stdio::null());
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let mut contents =
            BufReader::new(child.stdout.take().ok_or(io::Error::other("no output"))?);
        let read = objects.iter().enumerate().try_for_each(|(at, object)| {
            let mut header = String::new();
            contents.read_line(&mut header)?;
            let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
            let size = size
                .ok_or_else(|| GitError::Failed(format!("this clone lacks the object {object}")))?;
            let mut content = contents.by_ref().take(size);
            take(at, &mut content)?;
            io::copy(&mut content, &mut io::sink())?;
            Ok(contents.read_exact(&mut [0])?)
        });
        drop(contents);
        child.wait()?;
        read
    }

    /// In a partial clone, fetches the missing objects in one request, as `git diff` would.
    fn fetch_missing(&self, commits: &[&str], objects: &[&str]) -> Result<(), GitError> {
        let promisors = self.keys(r"^remote\..*\.promisor$")?;
        let remote =
            promisors.first().and_then(|it| it.strip_prefix("remote.")?.strip_suffix(".promisor"));
        let Some(remote) = remote else { return Ok(()) };
        let listing = self.output(
            &[&["rev-list", "--objects", "--missing=print", "--no-walk"], commits].concat(),
        )?;
        let listing = String::from_utf8_lossy(&listing);
        let missing: HashSet<_> =
            listing.lines().filter_map(|line| line.strip_prefix('?')).collect();
        let wanted = Vec::from_iter(objects.iter().copied().filter(|it| missing.contains(it)));
        if !wanted.is_empty() {
            let mut fetch = self.plain_command();
            fetch.env("GIT_TERMINAL_PROMPT", "0").args(["-c", "fetch.negotiationAlgorithm=noop"]);
            fetch.args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]);
            fetch.args(["--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote]);
            run(fetch.stdin(as_input(&wanted)?))?;
        }
        Ok(())
    }

    fn keys(&self, pattern: &str) -> Result<Vec<String>, GitError> {
        let keys = self.line(&["config", "--name-only", "--get-regexp", pattern])?;
        Ok(keys.iter().flat_map(|it| it.lines()).map(String::from).collect())
    }

    /// A git command that may not use the network.
    fn command(&self) -> Command {
        let mut git = self.plain_command();
        git.env("GIT_ALLOW_PROTOCOL", "");
        git
    }

    fn plain_command(&self) -> Command {
        let mut git = Command::new("git");
        // Git sets these in a hook, where they would point at the hook's repository.
        for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG"] {
            git.env_remove(name);
        }
        git.env("GIT_CEILING_DIRECTORIES", self.top.parent().unwrap_or(&self.top));
        git.args([
            "--literal-pathspecs",
            "-c",
            "core.fsmonitor=",
            "-c",
            "core.hooksPath=/dev/null",
        ]);
        git.arg("-C").arg(&self.top).stdin(Stdio::null());
        git
    }
}

fn run(command: &mut Command) -> Result<Vec<u8>, GitError> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(GitError::Failed(String::from_utf8_lossy(&output.stderr).trim().into())),
    }
}

/// The input goes through a file, since writing to a pipe could block while nobody reads git's
/// output.
fn as_input(lines: &[&str]) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all((lines.join("\n") + "\n").as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn pathspec(folder: &RepoPath) -> &str {
    if folder.is_root() { "." } else { folder.as_str() }
}

fn records(listing: &[u8]) -> impl Iterator<Item = &str> {
    listing
        .split(|&byte| byte == 0)
        .filter_map(|it| str::from_utf8(it).ok())
        .filter(|it| !it.is_empty())
}

/// A record has some fields, a tab and a path. `mode` and `object` are positions among the fields.
fn entry(record: &str, mode: usize, object: usize) -> Option<(RepoPath, Entry)> {
    let (fields, path) = record.split_once('\t')?;
    let field = |at| fields.split(' ').nth(at);
    let kind = match field(mode)? {
        "160000" => EntryKind::Submodule,
        "120000" => EntryKind::Link,
        _ => EntryKind::File,
    };
    Some((RepoPath::new(path)?, Entry { kind, object: field(object)?.to_owned() }))
}
