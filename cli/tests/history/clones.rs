//! Checkouts whose history is missing, cut or elsewhere.

use std::path::Path;

use serde_json::Value;

use super::Tracked;
use crate::repo::{Repo, column};

const FILES: &str = "
=== app/tax.py
def rate():
    return 10
=== tool/run.py
def run():
    return 1
";

fn three_commits() -> Tracked {
    let repo = Tracked::new(FILES);
    repo.edit("app/tax.py", "10", "11").record("one");
    repo.edit("app/tax.py", "11", "12").edit("tool/run.py", "1", "2").record("two");
    repo
}

/// Clones `repo` into a folder beside it, and returns that.
fn clone(repo: &Tracked, option: &str) -> String {
    let folder = repo.user_home().join(option.replace(['-', '=', ':'], "")).display().to_string();
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&["clone", "-q", option, &format!("file://{}", repo.root().display()), &folder]);
    folder
}

#[track_caller]
fn assert_labelled(answer: &Value, state: &str, warning: &str) {
    assert_eq!(answer["history"]["state"], state, "{answer}");
    assert_eq!(answer["verdict"], "degraded");
    assert!(answer["warnings"].to_string().contains(warning), "{answer}");
}

#[test]
fn a_repository_that_only_git_opens_has_its_history() {
    let commits = |repo: &Repo| column(&repo.json(&["hotspots"])["results"], "commits");
    let plain = three_commits();
    // Git ignores this extension, and libgit2 refuses it as it does a reftable.
    let extended = three_commits();
    extended.git(&["config", "core.repositoryformatversion", "1"]);
    extended.git(&["config", "extensions.noop-v1", "true"]);
    let sha256 = Repo::new(FILES);
    sha256.git(&["init", "--quiet", "--object-format=sha256"]);
    sha256.commit().write("app/tax.py", "def rate():\n    return 11\n").commit();
    sha256.write("app/tax.py", "def rate():\n    return 12\n");
    sha256.write("tool/run.py", "def run():\n    return 2\n").commit();
    assert_eq!(commits(&plain), ["3", "2"]);
    assert_eq!(commits(&extended), ["3", "2"]);
    assert_eq!(commits(&sha256), ["3", "2"]);
}

#[test]
fn without_a_readable_history_indexing_works_and_the_answer_says_why() {
    let unreadable = three_commits();
    std::fs::remove_dir_all(unreadable.path(".git/objects")).unwrap();
    let newer_format = three_commits();
    newer_format
        .write(".git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nnovel = true\n");
    for (repo, state, warning) in [
        (Repo::new(FILES), "no_repository", "not in a git repository"),
        (Tracked::unborn(FILES).0, "unborn", "no commit yet"),
        (unreadable.0, "unreadable", "cannot be read"),
        (newer_format.0, "unreadable", "novel"),
    ] {
        repo.ok(&["index"]);
        let answer = repo.json(&["hotspots"]);
        assert_labelled(&answer, state, warning);
        assert_eq!(answer["total"], 0);
        let table = repo.ok(&["cypher", "MATCH (c:Commit) RETURN c.sha"]);
        assert!(table.contains("warning: no git history") && table.contains(warning), "{table}");
    }
}

#[test]
fn a_shallow_clone_does_not_take_its_first_commit_for_a_change_to_everything() {
    let repo = three_commits();
    let root = clone(&repo, "--depth=2");
    let answer = repo.json(&["hotspots", "--root", &root]);
    assert_labelled(&answer, "shallow", "git fetch --unshallow");
    assert_eq!(column(&answer["results"], "commits"), ["1", "1"]);

    repo.git(&["-C", &root, "fetch", "-q", "--unshallow"]);
    let answer = repo.json(&["hotspots", "--root", &root]);
    assert_eq!(answer["verdict"], "ok");
    assert_eq!(column(&answer["results"], "commits"), ["3", "2"]);
}

#[test]
fn a_partial_clone_gives_what_it_has_and_fetches_nothing() {
    let repo = three_commits();
    let root = clone(&repo, "--filter=blob:none");
    let packs = || std::fs::read_dir(Path::new(&root).join(".git/objects/pack")).unwrap().count();
    let before = packs();
    let answer = repo.json(&["hotspots", "--by", "file", "--root", &root]);
    assert_labelled(&answer, "partial", "lacks files of 3 commits");
    assert_eq!(column(&answer["results"], "commits"), ["3", "2"]);
    assert_eq!(packs(), before);

    repo.git(&["-C", &root, "log", "--patch"]);
    let answer = repo.json(&["hotspots", "--root", &root]);
    assert_eq!(answer["verdict"], "ok");
    assert_eq!(column(&answer["results"], "commits"), ["3", "2"]);

    let answer = repo.json(&["hotspots", "--root", &clone(&repo, "--filter=tree:0")]);
    assert_labelled(&answer, "partial", "could not be read");
}

#[test]
fn a_sub_folder_has_its_own_commits_and_a_linked_worktree_its_own_head() {
    let repo = three_commits();
    let answer = repo.json(&["hotspots", "--root", "tool"]);
    assert_eq!(column(&answer["results"], "id"), ["run.py::run#function"]);
    assert_eq!([&answer["results"][0]["commits"], &answer["history"]["commits"]], [2, 2]);
    assert!(answer["warnings"].to_string().contains("that of tool/ alone"), "{answer}");

    let linked = repo.user_home().join("linked").display().to_string();
    repo.git(&["worktree", "add", "-q", "--detach", &linked, "HEAD~1"]);
    let answer = repo.json(&["hotspots", "--root", &linked]);
    assert_eq!(answer["verdict"], "ok");
    assert_eq!(column(&answer["results"], "commits"), ["2", "1"]);
}
