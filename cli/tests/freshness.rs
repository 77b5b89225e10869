//! The first answer after a change is current, and equals that of a cold index.

use std::fs;

use serde_json::Value;

use crate::repo::{Repo, Run, column};

pub const SHOP: &str = "
=== tax.py
def rate(): return 1
=== cart.py
from tax import rate
def total(): return rate()
";

/// What `kg index` reports.
pub fn index(repo: &Repo) -> Value {
    repo.json(&["index"])["results"][0].take()
}

pub fn files(repo: &Repo) -> Vec<String> {
    values(repo, "MATCH (f:File) RETURN f.path AS it")
}

pub fn functions(repo: &Repo) -> Vec<String> {
    values(repo, "MATCH (s:Symbol {kind: 'function'}) RETURN s.name AS it")
}

pub fn calls(repo: &Repo) -> Vec<String> {
    let edges = "MATCH (a:Symbol)-[c:CALLS]->(b:Symbol) WHERE c.confidence >= 0.7";
    values(repo, &format!("{edges} RETURN a.name + ' -> ' + b.id AS it"))
}

/// Every node and edge with all its properties, sorted.
pub fn dump(repo: &Repo) -> Vec<String> {
    let queries = ["MATCH (n) RETURN n.*", "MATCH (a)-[e]->(b) RETURN a.key, b.key, label(e), e.*"];
    let answers = queries.map(|cypher| repo.json(&["cypher", cypher]));
    let rows = answers.iter().flat_map(|answer| answer["results"].as_array().unwrap());
    let spelled = |row: &Value| {
        let mut row = row.clone();
        row.sort_all_objects();
        row.to_string()
    };
    let mut rows: Vec<_> = rows.map(spelled).collect();
    rows.sort();
    rows
}

fn values(repo: &Repo, cypher: &str) -> Vec<String> {
    let mut values = column(&repo.json(&["cypher", cypher])["results"], "it");
    values.sort();
    values
}

#[test]
fn an_edit_a_rename_and_a_delete_each_show_in_the_next_answer() {
    let repo = Repo::new(SHOP);
    assert_eq!(calls(&repo), ["total -> tax.py::rate#function"]);
    repo.write("tax.py", "def duty(): return 1\n");
    assert_eq!((functions(&repo), calls(&repo)), (vec!["duty".into(), "total".into()], vec![]));
    fs::rename(repo.path("tax.py"), repo.path("duty.py")).unwrap();
    assert_eq!(files(&repo), ["cart.py", "duty.py"]);
    assert_eq!(files(repo.remove("duty.py")), ["cart.py"]);
    assert_eq!(files(repo.write(".gitignore", "cart.py")), [""; 0]);
}

#[test]
fn an_edit_parses_one_file_and_a_touch_none() {
    let repo = Repo::new(SHOP);
    assert_eq!(index(&repo)["build"]["parsed"], 2);
    let edited = index(repo.write("tax.py", "def rate(): return 2\n"));
    assert_eq!((&edited["build"]["parsed"], &edited["build"]["cached"]), (&1.into(), &1.into()));
    assert_eq!(index(repo.write("tax.py", "def rate(): return 2\n"))["build"], Value::Null);
}

#[test]
fn a_changed_manifest_moves_edges_between_unchanged_files() {
    let repo = Repo::new(
        r#"
=== tsconfig.json
{"extends": "./base.json"}
=== main.ts
import { run } from "@lib";
export function main() { run(); }
=== old.ts
export function run() {}
=== new.ts
export function run() {}
"#,
    );
    for file in ["old.ts", "new.ts"] {
        repo.write(
            "base.json",
            format!(r#"{{"compilerOptions":{{"paths":{{"@lib":["{file}"]}}}}}}"#),
        );
        assert_eq!(calls(&repo), [format!("main -> {file}::run#function")]);
    }
}

#[test]
fn branches_and_worktrees_share_facts_and_the_checkout_stays_clean() {
    let repo = Repo::committed(SHOP);
    assert_eq!(index(&repo)["head"]["commit"], repo.git(&["rev-parse", "HEAD"]).trim());

    repo.git(&["switch", "-c", "duty"]);
    assert_eq!(index(repo.write("tax.py", "def duty(): pass\n"))["build"]["parsed"], 1);
    repo.git(&["commit", "-am", "second"]);
    repo.git(&["pack-refs", "--all"]);
    let head = &index(&repo)["head"];
    assert_eq!(head["branch"], "duty");
    assert_eq!(head["commit"], repo.git(&["rev-parse", "HEAD"]).trim());

    repo.git(&["switch", "main"]);
    assert_eq!(index(&repo)["build"]["parsed"], 0);
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");

    repo.git(&["worktree", "add", "trees/duty", "duty"]);
    assert_eq!(functions(&repo), ["rate", "total"]);
    let inside =
        |args: &[&str]| Run::of(repo.command(args).current_dir(repo.path("trees/duty"))).ok();
    let report: Value = serde_json::from_str(&inside(&["index", "--format", "json"])).unwrap();
    assert_eq!(report["results"][0]["build"]["parsed"], 0);
    assert_eq!(report["results"][0]["head"], *head);
    assert!(inside(&["outline", "tax.py"]).contains("duty"));
}

#[test]
fn a_question_from_a_sub_folder_is_about_the_whole_worktree() {
    let repo = Repo::committed(&format!("{SHOP}=== deep/down/a.py"));
    let mut command = repo.command(&["callers", "rate"]);
    assert!(Run::of(command.current_dir(repo.path("deep/down"))).ok().contains("cart.py"));
}
