//! `kg metrics`.

use expect_test::expect;
use serde_json::Value;

use crate::history::{ADA, Tracked};
use crate::repo::{Repo, column};

const LAYERS: &str = "
=== core/log.py
def emit(text):
    return text

def log(text):
    return emit(text)
=== core/db.py
def connect():
    return 1

def close():
    return 2
=== api/users.py
from core.log import log
from core.db import connect, close

def create():
    connect()
    log('create')
    close()

def delete():
    connect()
    log('delete')
    close()
=== api/v2/orders.py
from core.log import log

def order():
    log('order')
=== cli/main.py
from api.users import create

def main(thing):
    create()
    thing.flush()
=== tests/test_db.py
from core.db import close

def test_one(): close()
def test_two(): close()
def test_three(): close()
";

/// One line for each result, with these of its fields.
fn table(answer: &Value, fields: &[&str]) -> String {
    let columns: Vec<_> = fields.iter().map(|field| column(&answer["results"], field)).collect();
    let line = |row: usize| columns.iter().map(|it| it[row].as_str()).collect::<Vec<_>>().join(" ");
    (0..columns[0].len()).map(|row| line(row) + "\n").collect()
}

#[test]
fn importance_flows_on_through_users_and_not_from_tests() {
    let repo = Repo::new(LAYERS);
    let stored = repo.json(&["metrics"]);
    assert_eq!(table(&stored, &["name", "users"]), "emit 1\nlog 3\ncreate 1\nclose 2\nconnect 2\n");
    assert_eq!(stored["results"][4]["pagerank"], stored["results"][3]["pagerank"]);
    assert!(stored["warnings"][0].as_str().unwrap().starts_with("not counted: 1 of "), "{stored}");

    // Another floor is worked out afresh, here from the same edges.
    let afresh = repo.json(&["metrics", "importance", "--min-confidence", "0.69", "--explain"]);
    assert!(column(&afresh["cypher"], "name").contains(&"importance_edges".to_owned()));
    assert_eq!(afresh["results"], stored["results"]);
    assert_eq!(repo.json(&["metrics", "--min-confidence", "1"])["total"], 0);

    let query = "MATCH (s:Symbol) RETURN s.name AS name ORDER BY s.pagerank DESC LIMIT 2";
    assert_eq!(table(&repo.json(&["cypher", query]), &["name"]), "emit\nlog\n");
    let narrowed = repo.json(&["metrics", "--path", "core/db.py", "--limit", "1"]);
    assert_eq!((table(&narrowed, &["name"]).as_str(), &narrowed["total"]), ("close\n", &2.into()));
}

#[test]
fn coupling_counts_the_files_on_the_other_side() {
    let repo = Repo::new(LAYERS);
    let coupling = |args: &[&str]| {
        let answer = repo.json(&[&["metrics", "coupling"], args].concat());
        table(&answer, &["folder", "afferent", "efferent", "instability"])
    };
    assert_eq!(coupling(&[]), "api/ 1 2 0.667\ncore/ 2 0 0.0\napi/v2/ 0 1 1.0\ncli/ 0 1 1.0\n");
    assert_eq!(coupling(&["--depth", "1"]), "api/ 1 2 0.667\ncore/ 2 0 0.0\ncli/ 0 1 1.0\n");
    assert_eq!(coupling(&["--path", "core"]), "core/ 2 0 0.0\n");
    assert_eq!(coupling(&["--path", "core", "--all-roles"]), "core/ 3 0 0.0\n");
    assert_eq!(coupling(&["--path", "core", "--min-confidence", "1"]), "core/ 0 0 null\n");
}

#[test]
fn related_symbols_share_users_uses_or_commits() {
    let repo = Tracked::unborn(LAYERS);
    repo.record_as("too old to count", ADA, 400);
    repo.edit("core/db.py", "return 1", "return 3").edit("api/v2/orders.py", "'order'", "'o'");
    repo.record("both");
    let related = |target| table(&repo.json(&["metrics", "related", target]), &["name", "reasons"]);
    expect![[r#"
        close ["2 shared users"]
        log ["2 shared users"]
        create ["uses the target"]
        delete ["uses the target"]
        order ["1 shared commit"]
    "#]]
    .assert_eq(&related("connect"));
    assert!(related("create").starts_with("delete [\"both use 3 symbols\"]\n"));

    let untracked = Repo::new(LAYERS).json(&["metrics", "related", "connect"]);
    assert_eq!(untracked["total"], 4);
    assert!(untracked["warnings"][0].as_str().unwrap().starts_with("no git history"));
}

#[test]
fn an_extraction_candidate_is_long_and_also_branches_or_calls_much() {
    let lines = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let repo = Repo::new(&format!(
        "=== a.py\n{}def branchy(x):\n{}def flat(x):\n{}def short(x):\n{}def busy(x):\n{}",
        lines(8, |n| format!("def step{n}(): pass\n")),
        lines(30, |n| format!("    if x == {n}: return {n}\n")),
        lines(60, |n| format!("    x += {n}\n")),
        lines(12, |n| format!("    if x == {n}: return {n}\n")),
        lines(24, |n| format!("    step{}()\n", n % 8)),
    ));
    let answer = repo.json(&["metrics", "extraction"]);
    let found = table(&answer, &["name", "lines", "complexity", "callees"]);
    assert_eq!(found, "branchy 31 31 0\nbusy 25 1 8\n");
    assert_eq!(repo.json(&["metrics", "extraction", "--min-confidence", "1"])["total"], 1);
}

#[test]
fn an_argument_that_a_metric_would_ignore_is_refused() {
    let repo = Repo::new(LAYERS);
    assert!(repo.fails(&["metrics", "related"]).contains("needs a target"));
    assert!(repo.fails(&["metrics", "coupling", "core"]).contains("--path GLOB"));
    assert!(repo.fails(&["metrics", "--depth", "1"]).contains("only `coupling`"));
    assert!(repo.fails(&["metrics", "related", "conect"]).contains("connect"));
}
