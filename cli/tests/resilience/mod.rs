//! kg among other processes, killed, and on a disk that fails it.

mod crowd;
mod damage;
mod kills;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::repo::Repo;

/// A shell script with mounts and limits of its own. `None` where the system allows no such thing.
pub fn in_own_namespace(repo: &Repo, script: &str) -> Option<Command> {
    let unshared = |script| {
        let mut command = repo.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", script]);
        command
    };
    if unshared("true").output().is_ok_and(|output| output.status.success()) {
        return Some(unshared(script));
    }
    assert!(std::env::var("CI").as_deref() != Ok("true"), "`unshare` cannot make a user namespace");
    // The test harness would capture `eprintln!`.
    std::io::stderr().write_all(b"skipped: `unshare` cannot make a user namespace\n").unwrap();
    None
}

/// Those that vanish meanwhile are left out.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn count_graphs(home: &Path) -> usize {
    files_below(home).iter().filter(|path| path.ends_with("graph.kuzu")).count()
}
