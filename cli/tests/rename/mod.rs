//! `kg rename`.

mod languages;
mod published;
mod refusals;
mod writing;

use crate::repo::Repo;

/// Renames, and returns the lines that have changed, as they are now.
fn changed(files: &str, arguments: &[&str]) -> String {
    let repo = Repo::committed(files);
    repo.ok(&[&["rename", "--write"], arguments].concat());
    repo.git(&["add", "--all"]);
    let diff =
        crate::repo::Run::of(repo.program("git").args(["diff", "--cached", "-U0", "-M30"])).stdout;
    let lines = diff.lines().filter_map(|it| it.strip_prefix("+++ b/").or(it.strip_prefix('+')));
    lines.map(|it| format!("{}\n", it.trim())).collect()
}

/// Asserts that the status is 2 and that nothing is written, and returns all that kg said.
fn refused(files: &str, arguments: &[&str]) -> String {
    let repo = Repo::committed(files);
    let run = repo.run(&[&["rename", "--write"], arguments].concat());
    assert_eq!(run.code, Some(2), "{}{}", run.stdout, run.stderr);
    assert_eq!(
        crate::repo::Run::of(repo.program("git").args(["status", "--porcelain"])).stdout,
        ""
    );
    run.stdout + &run.stderr
}
