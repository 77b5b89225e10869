//! What kg starts, and that none of it outlives kg.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::fake::{Act, Fake, NEVER, name_in};
use super::{UNTYPED, assert_degraded, callers};
use crate::repo::{Repo, Run};

/// A run that has had an answer about `save`, and waits for one about `rollback`.
fn stuck_run(repo: &Repo) -> (Fake, Child) {
    let mut refusals = 0..2;
    let fake = Fake::start(repo, move |_, name| match name {
        // The retries show that kg has read the replies before them.
        "rollback" if refusals.next().is_some() => Act::Fail(-32801),
        "rollback" => Act::Ignore,
        _ => Act::Serve,
    });
    let kg = repo.command(&["verify", "--format=json", "--lsp", &fake.command]).spawn().unwrap();
    (0..3).for_each(|_| fake.wait_for(|message| name_in(message) == "rollback"));
    assert_eq!(fake.survivors().len(), 2);
    (fake, kg)
}

fn script(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_killed_kg_takes_the_server_and_its_children_along() {
    let repo = Repo::new(UNTYPED);
    let (fake, mut kg) = stuck_run(&repo);
    kg.kill().unwrap();
    kg.wait().unwrap();
    let killed = Instant::now();
    while !fake.survivors().is_empty() {
        assert!(killed.elapsed() < NEVER, "{:?} live on", fake.survivors());
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn ctrl_c_keeps_what_was_found() {
    let repo = Repo::new(UNTYPED);
    let (fake, kg) = stuck_run(&repo);
    let signal = ["-c", "kill -s INT $0", &kg.id().to_string()];
    assert!(Command::new("sh").args(signal).status().unwrap().success());
    let report = Run::from(kg.wait_with_output().unwrap()).ok();
    assert_degraded(&serde_json::from_str(&report).unwrap(), "(app.py:5): sh was interrupted");
    assert_eq!(fake.survivors(), [""; 0]);
    assert_eq!(callers(&repo, "save"), ["keep lsp"]);
}

#[test]
fn auto_runs_nothing_from_the_checkout_and_no_empty_rustup_proxy() {
    let repo = Repo::new(UNTYPED);
    repo.write("lib.rs", "fn run(work: fn()) { work() }\n");
    let (marker, bin) = (repo.user_home().join("ran"), repo.user_home().join("bin"));
    let leave_marker = format!(": >'{}'", marker.display());
    script(&repo.path("bin/pyright-langserver"), &leave_marker);
    script(&bin.join("rustup"), &format!("[ \"$1\" = which ] || {leave_marker}; exit 1"));
    symlink(repo.path("bin/pyright-langserver"), bin.join("pyright-langserver")).unwrap();
    symlink("rustup", bin.join("rust-analyzer")).unwrap();

    let path = format!("bin:{}:{}", repo.path("bin").display(), bin.display());
    let mut kg = repo.command(&["verify", "--format=json", "--lsp", "auto"]);
    let answer: Value = serde_json::from_str(&Run::of(kg.env("PATH", path)).ok()).unwrap();
    assert_degraded(&answer, "no python server is on PATH; install pyright-langserver");
    assert_degraded(&answer, "no rust server is on PATH; install rust-analyzer");
    assert!(!marker.exists());
}

#[test]
fn a_command_never_reaches_a_shell() {
    let repo = Repo::new(UNTYPED);
    let answer = repo.json(&["verify", "--lsp", "echo $(touch made) ; touch made"]);
    assert_degraded(&answer, "$(touch made) ; touch made");
    assert!(!repo.path("made").exists());
}
