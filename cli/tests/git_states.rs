//! Diffs in the states that ordinary repositories are in.

use crate::repo::{Repo, column};

const FILES: &str =
    "=== a/a.py\ndef f(): ...\n=== a/use.py\nfrom a import f\nf()\n=== b/b.py\ndef g(): ...\n";

fn changes(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let reply = repo.json(&[&["changes"], arguments].concat());
    let describe = |it: &serde_json::Value| {
        format!("{} {} {}", it["change"], it["id"], it["untouched_callers_total"]).replace('"', "")
    };
    reply["results"].as_array().unwrap().iter().map(describe).collect()
}

const REMOVED: [&str; 1] = ["removed a/a.py::f#function 2"];

#[test]
fn every_kind_of_index_and_object_store_is_read() {
    let states: [&[&str]; 4] = [
        &["update-index", "--split-index"],
        &["sparse-checkout", "set", "a"],
        &["sparse-checkout", "set", "--sparse-index", "a"],
        &["worktree", "add", "--quiet", "nested"],
    ];
    let sha256 = Repo::new(FILES);
    sha256.git(&["init", "--quiet", "--object-format=sha256"]);
    sha256.commit();
    let others = states.map(|state| (Repo::committed(FILES), state));
    others.iter().for_each(|(repo, state)| _ = repo.git(state));
    for repo in others.iter().map(|it| &it.0).chain([&sha256]) {
        assert_eq!(changes(repo, &[]), [""; 0]);
        assert_eq!(changes(repo.write("a/a.py", ""), &[]), REMOVED);
    }
    let nested = others[3].0.json(&["changes"]);
    assert_eq!((&nested["verdict"], &nested["files_total"]), (&"ok".into(), &1.into()));
}

#[test]
fn a_sparse_checkout_cannot_show_that_nothing_calls_a_function() {
    let repo = Repo::committed(FILES);
    assert_eq!(repo.json(&["callers", "g"])["verdict"], "absent");
    repo.git(&["sparse-checkout", "set", "b"]);
    assert_eq!(repo.json(&["callers", "g"])["verdict"], "degraded");
}

#[test]
fn a_conflict_leaves_the_other_files_compared() {
    let repo = Repo::committed(FILES);
    repo.git(&["switch", "--quiet", "--create", "other"]);
    repo.write("b/b.py", "def g(): 1\n").write("a/a.py", "").commit();
    repo.git(&["switch", "--quiet", "main"]);
    repo.write("b/b.py", "def g(): 2\n").commit();
    let merge = repo
        .program("git")
        .args(["-c", "user.name=t", "-c", "user.email=t@example.invalid", "merge", "other"])
        .output();
    assert!(String::from_utf8_lossy(&merge.unwrap().stdout).contains("CONFLICT"));
    assert!(changes(&repo, &[]).contains(&REMOVED[0].to_owned()));
    assert!(repo.json(&["changes"])["warnings"].to_string().contains("b/b.py"));
}

#[test]
fn a_submodule_is_compared_file_by_file() {
    let (library, repo) = (
        Repo::committed("=== u.py\ndef f(): ...\n"),
        Repo::committed("=== m.py\nfrom lib.u import f\nf()\n"),
    );
    let source = library.root().display().to_string();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "--quiet", "add", &source, "lib"]);
    assert_eq!(changes(repo.commit(), &[]), [""; 0]);
    let removed = ["removed lib/u.py::f#function 2"];
    assert_eq!(changes(repo.write("lib/u.py", ""), &[]), removed);
    assert!(column(&repo.json(&["impact", "--diff"])["results"], "file").contains(&"m.py".into()));
    repo.git(&["-C", "lib", "commit", "--quiet", "--all", "--message=next"]);
    assert_eq!(changes(&repo, &[]), removed);
    assert_eq!(changes(repo.commit(), &["HEAD^!"]), removed);
}

#[test]
fn a_blobless_clone_fetches_what_it_lacks() {
    let (origin, repo) = (Repo::committed(FILES), Repo::new(""));
    origin.write("a/a.py", "").commit().git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.root().display());
    repo.git(&["clone", "--quiet", "--filter=blob:none", &url, "."]);
    assert_eq!(changes(&repo, &["HEAD~"]), REMOVED);
}

#[test]
fn no_filter_or_hook_of_the_repository_runs() {
    let repo = Repo::committed(&format!("{FILES}=== .gitattributes\n* filter=own\n"));
    for key in ["filter.own.clean", "filter.own.process", "core.fsmonitor"] {
        repo.git(&["config", key, "touch ../ran; cat"]);
    }
    repo.write("b/b.py", "def h(): ...\n");
    assert_eq!(changes(&repo, &[]), ["renamed b/b.py::h#function 0"]);
    assert!(!repo.path("../ran").exists());
}

#[test]
fn a_parameter_that_no_call_can_name_may_be_renamed() {
    let repo = Repo::committed("=== a.ts\nfunction f(a: A, b: A) {}\n=== a.py\ndef f(a): ...\n");
    let modified = |script| {
        repo.write("a.ts", script).write("a.py", "def f(b): ...\n");
        column(&repo.json(&["changes"])["results"], "modified")
    };
    assert_eq!(modified("function f(c: A, b: A) {}\n"), ["signature", "body"]);
    assert_eq!(modified("function f({ c }: A, b: A) {}\n"), ["signature", "signature"]);
    assert_eq!(modified("function f(b: A, a: A) {}\n"), ["signature", "signature"]);
}

#[test]
fn code_scanning_gets_paths_from_the_top_of_the_repository() {
    let repo = Repo::committed(
        "=== my app/a.py\nimport b\n=== my app/b.py\n=== my app/kg.toml\n[[check.forbid]]\nfrom = ['a.py']\nto = ['b.py']",
    );
    let output = |format| repo.run(&["--root=my app", "check", format]).stdout;
    assert!(output("--format=sarif").contains(r#""uri":"my%20app/a.py""#));
    assert!(output("--format=github").starts_with("::error file=my app/a.py,line=1,"));
}
