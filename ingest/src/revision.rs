//! Writes out the sources of another commit, so that they can be read like a checkout.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use kg_model::RepoPath;

use crate::{Gate, listed_as};

/// Besides source, what discovery and the layout may read.
const SETTINGS: &[&str] =
    &[".json", ".jsonc", ".toml", ".mod", ".work", ".cfg", ".csproj", ".props"];
/// A commit's `.gitignore` says nothing about its files, since they are all tracked.
const RULES: [&str; 2] = [".kgignore", ".ignore"];

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("git has no commit `{0}` here")]
    Unknown(String),
    #[error("git failed: {0}")]
    Git(String),
    #[error("cannot read that commit with git: {0}")]
    Io(#[from] io::Error),
}

/// Fills `into` with the files below `root` as they were at `revision`, and returns its commit.
/// It leaves out those that are ignored today, or named as secrets.
///
/// Only plumbing commands run, so no hook or filter of the repository does.
pub fn export_revision(root: &Path, revision: &str, into: &Path) -> Result<String, RevisionError> {
    let spelled = format!("{revision}^{{commit}}");
    let commit =
        output(git(root).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &spelled]));
    let commit = commit.map_err(|error| match error {
        RevisionError::Git(message) if message.is_empty() => {
            RevisionError::Unknown(revision.into())
        }
        other => other,
    })?;
    let commit = String::from_utf8_lossy(&commit).trim().to_owned();
    let listing = output(git(root).args(["ls-tree", "-r", "-z", &commit]))?;
    let mut blobs: Vec<_> = listing.split(|&byte| byte == 0).filter_map(wanted_blob).collect();
    let mut gate = Gate::new(root);
    blobs.retain(|(_, path)| RULES.contains(&path.file_name()) || gate.admits(path));

    // A file as its input, since git would block on a pipe while nobody reads its output.
    let mut objects =
        File::options().read(true).write(true).create_new(true).open(into.join(".objects"))?;
    objects.write_all(
        blobs.iter().flat_map(|(object, _)| [object, "\n"]).collect::<String>().as_bytes(),
    )?;
    objects.rewind()?;
    let mut child =
        git(root).args(["cat-file", "--batch"]).stdin(objects).stdout(Stdio::piped()).spawn()?;
    let written =
        child.stdout.take().map(|contents| write_blobs(BufReader::new(contents), &blobs, into));
    child.wait()?;
    written.transpose()?;
    // These keep away the ignore rules of outer folders, and the user's global ones.
    fs::create_dir_all(into.join(".git"))?;
    fs::write(into.join(".gitignore"), "!*\n")?;
    Ok(commit)
}

fn git(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(root).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    git
}

fn output(command: &mut Command) -> Result<Vec<u8>, RevisionError> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(RevisionError::Git(String::from_utf8_lossy(&output.stderr).trim().into())),
    }
}

/// An entry reads `MODE TYPE OBJECT\tPATH`. Modes from 100000 are regular files.
fn wanted_blob(entry: &[u8]) -> Option<(&str, RepoPath)> {
    let (about, path) = str::from_utf8(entry).ok()?.split_once('\t')?;
    let path = RepoPath::new(path).filter(|_| about.starts_with("100"))?;
    let is_setting = SETTINGS.iter().chain(&RULES).any(|end| path.file_name().ends_with(end));
    (is_setting || listed_as(&path).is_some()).then_some((about.rsplit(' ').next()?, path))
}

fn write_blobs(
    mut contents: impl BufRead,
    blobs: &[(&str, RepoPath)],
    into: &Path,
) -> Result<(), RevisionError> {
    for (_, path) in blobs {
        let mut header = String::new();
        contents.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| RevisionError::Git(format!("this clone lacks {path}")))?;
        fs::create_dir_all(path.folder().on_disk(into))?;
        io::copy(&mut contents.by_ref().take(size), &mut File::create(path.on_disk(into))?)?;
        contents.read_exact(&mut [0])?;
    }
    Ok(())
}
