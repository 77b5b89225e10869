//! Steps through a repository's history in a clone.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// The commit `count` first parents before `last`, and those that follow it.
pub fn first_parents(history: &Path, last: &str, count: NonZeroUsize) -> Result<Vec<String>> {
    let most = format!("--max-count={}", count.saturating_add(1));
    let list = ["rev-list", "--first-parent", "--reverse", "--abbrev-commit", &most];
    let listed = git(history, &[&list[..], &["--end-of-options", last, "--"]].concat())?;
    let commits: Vec<_> = listed.lines().map(str::to_owned).collect();
    let before = commits.len().saturating_sub(1);
    ensure!(
        before == count.get(),
        "only {before} commits come before {last}; lower --commits, or fetch more history"
    );
    Ok(commits)
}

/// With nothing checked out. It goes with the folder that holds it.
pub fn clone(history: &Path) -> Result<(TempDir, PathBuf)> {
    let scratch = tempfile::tempdir()?;
    let (clone, source) = (scratch.path().canonicalize()?, std::path::absolute(history)?);
    let source = source.to_str().context("the repository's path must be Unicode")?;
    git(&clone, &["clone", "--quiet", "--shared", "--no-checkout", source, "."])?;
    Ok((scratch, clone))
}

pub fn check_out(clone: &Path, commit: &str) -> Result<()> {
    git(clone, &["checkout", "--quiet", "--force", "--detach", commit]).map(drop)
}

pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    let output = git.arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output();
    let output = output.context("cannot run `git`; is it installed?")?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`git {}` failed: {}", arguments[0], said.trim());
    Ok(String::from_utf8(output.stdout)?)
}
