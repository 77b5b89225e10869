//! `doctor`, `projects`, `clean` and `index URL`.

use std::fs;

use serde_json::Value;

use crate::import_scip::{imported, scip_calls};
use crate::repo::{Repo, Run, column};

#[test]
fn the_doctor_gives_a_fix_for_all_that_is_not_in_order() {
    let repo = Repo::committed("=== a.go\npackage a");
    assert_eq!(repo.json(&["doctor"])["problems"], 0);
    repo.write("kg.toml", "[dead_cod]").write("../kg-home/config.toml", "wiat = 1");
    fs::remove_dir(repo.kg_home().join("cache")).unwrap();
    repo.write("../kg-home/cache", "a file");
    let report =
        Run::of(repo.command(&["doctor", "--format=json"]).env("PATH", "").env("KG_BUGDET", "1"))
            .ok();
    let report: Value = serde_json::from_str(&report).unwrap();
    let findings = report["results"].as_array().unwrap().iter();
    let findings: String =
        findings.map(|it| format!("{} {} {}\n", it["check"], it["state"], it["fix"])).collect();
    expect_test::expect![[r#"
        grammars ok null
        cache problem mend its permissions, or set KG_HOME to another folder
        data ok null
        config problem did you mean `dead_code`? the keys here are `check`, `dead_code`, `settings`
        config problem did you mean `wait`? the keys here are `budget`, `wait`, `all_tools`, `stats`, `log_file`, `otlp_endpoint`
        config problem did you mean KG_BUDGET?
        git optional install it for `changes`, `impact --diff` and `kg index URL`
        indexer optional go install github.com/scip-code/scip-go/cmd/scip-go@latest
        language server optional go install golang.org/x/tools/gopls@latest
        model optional kg index --embed
    "#]].assert_eq(&findings.replace('"', ""));
}

#[test]
fn clean_takes_this_index_and_those_of_deleted_checkouts() {
    let repo = Repo::committed("=== a.py");
    for root in ["../kept", "../gone"] {
        repo.git(&["worktree", "add", "--quiet", "--detach", root]);
        repo.ok(&["index", root]);
    }
    repo.ok(&["index"]);
    repo.git(&["worktree", "remove", "../gone"]);
    let listed = |field| column(&repo.json(&["projects"])["results"], field);
    repo.ok(&["clean", "--all", "--dry-run"]);
    assert_eq!(listed("gone"), ["false", "true", "false"]);
    assert_eq!(repo.json(&["clean"])["total"], 2);
    assert!(matches!(&listed("root")[..], [only] if only.ends_with("kept")));
    repo.ok(&["clean", "--all"]);
    assert_eq!(listed("root"), [""; 0]);
    assert_eq!(repo.json(&["index"])["results"][0]["build"]["parsed"], 1);
}

#[test]
fn clean_keeps_evidence_unless_told_otherwise() {
    let Some(repo) = imported() else { return };
    let before = scip_calls(&repo);
    assert!(repo.ok(&["clean", "--all"]).contains("kept the evidence of 1 checkout"));
    assert_eq!(scip_calls(&repo), before);
    repo.ok(&["clean", "--evidence"]);
    assert_ne!(scip_calls(&repo), before);
}

#[test]
fn a_url_is_cloned_and_later_updated() {
    let repo = Repo::committed("=== a.py");
    let url = format!("file://{}", repo.root().display());
    let index = |more: &[&str]| repo.json(&[&["index", &url], more].concat())["results"][0].take();
    assert!(
        index(&[])["root"]
            .as_str()
            .unwrap()
            .starts_with(repo.kg_home().join("data/clones").to_str().unwrap())
    );
    repo.write("b.py", "").commit();
    assert_eq!(index(&[])["files"], 2);
    assert!(index(&["--root", "../home/here"])["root"].as_str().unwrap().ends_with("here"));
    assert!(repo.fails(&["index", &format!("{url}-missing")]).contains("git failed"));
    assert!(repo.fails(&["index", &url, "--root", "."]).contains("holds another repository"));
}
