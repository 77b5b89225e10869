//! A hook never fails, and never waits for long.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use super::{PATIENT, SHOP, edit, event, indexed, prompted, replace, told};
use crate::repo::{Repo, Run};

const EDIT: &str = r#"{"session_id": "one", "hook_event_name": "PostToolUse"}"#;

#[track_caller]
fn assert_silent(run: Run) {
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (Some(0), "", ""));
}

fn index_folder(repo: &Repo) -> std::path::PathBuf {
    repo.build_folder().ancestors().nth(2).unwrap().to_owned()
}

#[test]
fn bad_input_flags_and_roots_end_in_silence() {
    let repo = indexed(SHOP);
    for input in
        ["", "{", "[]", "null", r#"{"hook_event_name": 1}"#, r#"{"hook_event_name": "New"}"#]
    {
        assert_silent(repo.run_with_input(&["hook"], input));
    }
    for flag in
        ["--unknown", "--max-seconds=soon", "--max-seconds=-1", "--root=missing", "--root=/"]
    {
        assert_silent(repo.run_with_input(&["hook", flag], EDIT));
    }
    assert!(repo.run_with_input(&PATIENT, "{").stderr.starts_with("kg hook: "));
}

#[test]
fn bad_settings_and_a_damaged_record_do_not_hide_a_broken_use() {
    let repo = prompted(SHOP);
    repo.write("kg.toml", "[[check").write("../kg-home/config.toml", "[[");
    for record in fs::read_dir(index_folder(&repo).join("sessions")).unwrap() {
        fs::write(record.unwrap().path(), "damaged").unwrap();
    }
    replace(&repo, "tax.py", "def rate", "def vat");
    let run = repo.run_with_input(&PATIENT[..2], EDIT);
    assert_eq!(run.stderr, "");
    assert!(run.ok().contains("`rate` is gone"));
}

#[test]
fn the_first_index_is_left_to_another_process() {
    let repo = Repo::committed(SHOP);
    replace(&repo, "tax.py", "return 2", "return 3");
    let prompt = EDIT.replace("PostToolUse", "UserPromptSubmit");
    assert_silent(repo.run_with_input(&PATIENT[..2], &prompt));
    let stop = EDIT.replace("PostToolUse", "Stop");
    let has_index = || {
        let snapshots = repo.build_folder().join("snapshots");
        let lock = File::open(index_folder(&repo).join("writer.lock"));
        fs::read_dir(snapshots).is_ok_and(|it| it.count() > 1)
            && lock.is_ok_and(|it| it.try_lock().is_ok())
    };
    let waited = (0..6000).find(|_| {
        std::thread::sleep(Duration::from_millis(50));
        has_index()
    });
    assert!(waited.is_some());
    assert_silent(repo.run_with_input(&PATIENT, &stop));
    assert!(edit(&repo, "tax.py", "def rate", "def vat").contains("`rate` is gone"));
}

#[test]
fn a_hook_does_not_wait_for_a_first_index_that_is_under_way() {
    let repo = indexed(SHOP);
    fs::remove_dir_all(repo.build_folder().join("snapshots")).unwrap();
    let lock = File::open(index_folder(&repo).join("writer.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(edit(&repo, "tax.py", "def rate", "def vat"), "");
}

#[test]
fn a_hook_gives_up_on_input_that_never_ends() {
    let repo = Repo::new(SHOP);
    let mut child =
        repo.command(&["hook", "--max-seconds=0.1"]).stdin(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    assert_silent(child.wait_with_output().unwrap().into());
}

#[test]
fn of_the_hooks_of_parallel_edits_only_one_speaks() {
    let repo = prompted(SHOP);
    replace(&repo, "tax.py", "def rate", "def vat");
    let said = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| event(&repo, "PostToolUse"))).map(|it| it.join().unwrap())
    });
    assert_eq!(said.iter().filter(|it| !it.is_empty()).count(), 1);

    let other = json!({"session_id": "../two", "hook_event_name": "PostToolUse"});
    assert!(told(&repo, &other).contains("`rate` is gone"));
}

#[test]
fn a_hook_follows_the_agent_into_a_worktree() {
    let repo = indexed(SHOP);
    repo.git(&["worktree", "add", "--quiet", "../side"]);
    repo.ok(&["index", "../side"]);
    replace(&repo, "../side/tax.py", "def rate", "def vat");
    let payload = json!({"hook_event_name": "PostToolUse", "cwd": repo.path("../side/tests")});
    repo.write("../payload.json", payload.to_string());
    let mut hook = repo.command(&PATIENT);
    hook.env("CLAUDE_PROJECT_DIR", repo.root());
    hook.stdin(File::open(repo.path("../payload.json")).unwrap());
    assert!(Run::of(&mut hook).ok().contains("`rate` is gone"));
}
