//! `cycles`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::repo::{Repo, masked};

fn members(repo: &Repo, flags: &[&str]) -> Value {
    let reply = repo.json(&[&["cycles"], flags].concat());
    reply["results"].as_array().unwrap().iter().map(|cycle| cycle["members"].clone()).collect()
}

#[test]
fn a_component_is_one_result_with_a_loop_and_what_breaks_it() {
    let repo = Repo::new(
        "=== a.py\nimport b\n=== b.py\nimport os\nimport c\n=== c.py\nimport a\nimport d\n=== d.py\nimport b\n=== e.py\nimport a",
    );
    expect![[r#"
        1 cycle among files
        4 files: a.py, b.py, c.py, d.py
          shortest loop:
            a.py:1  imports b.py  syntax .__
            b.py:2  imports c.py  syntax .__
            c.py:1  imports a.py  syntax .__
          to break it, remove 1 edge:
            b.py:2  imports c.py  syntax .__
    "#]]
    .assert_eq(&masked(&repo.ok(&["cycles"])));
    let reply = repo.json(&["cycles"]);
    assert_eq!(reply["results"][0]["files"], json!(["a.py", "b.py", "c.py", "d.py"]));
    assert_eq!(members(&repo, &["--exclude", "d.py"]), json!([["a.py", "b.py", "c.py"]]));
    repo.write("b.py", "import os\n");
    assert_eq!(repo.json(&["cycles"])["verdict"], "absent");
}

#[test]
fn imports_that_cannot_loop_at_load_time_count_only_when_asked() {
    let repo = Repo::new(
        "=== a.ts\nimport './b';\nexport type A = 1;\n=== b.ts\nimport type { A } from './a';
=== c.py\nimport d\n=== d.py\ndef f():\n  import c
=== Cargo.toml\n[package]\nname = 'x'\nedition = '2021'\n=== src/lib.rs\nmod child;\npub use child::Part;\npub struct Whole;
=== src/child.rs\nuse super::Whole;\npub struct Part;",
    );
    assert_eq!(members(&repo, &[]), json!([]));
    assert!(repo.ok(&["cycles"]).contains("left out: 1 deferred, 3 submodules, 1 type-only"));
    assert_eq!(members(&repo, &["--type-only"]), json!([["a.ts", "b.ts"]]));
    assert_eq!(members(&repo, &["--deferred"]), json!([["c.py", "d.py"]]));
    assert_eq!(members(&repo, &["--submodules"]), json!([["src/child.rs", "src/lib.rs"]]));
}

#[test]
fn folders_can_loop_where_no_files_do_and_tests_close_no_loop() {
    let repo = Repo::new(
        "=== ui/view.js\nimport '../db/rows.js';\n=== ui/names.js\n=== db/rows.js\n=== db/rows.test.js\nimport '../ui/view.js';",
    );
    assert_eq!(members(&repo, &["--among", "folders"]), json!([]));
    repo.write("db/log.js", "import '../ui/names.js';\n");
    assert_eq!(members(&repo, &[]), json!([]));
    let cycle = &repo.json(&["cycles", "--among", "folders"])["results"][0];
    assert_eq!(
        [&cycle["members"], &cycle["files"]],
        [&json!(["db/", "ui/"]), &json!(["db/log.js", "ui/view.js"])]
    );
}

#[test]
fn functions_loop_by_sure_calls_and_never_by_a_guess() {
    let repo = Repo::new(
        "=== a.py\ndef even(): odd()\ndef odd(): even()\ndef alone(): alone()\nclass A:\n  def ping(self): pong(self.peer)\ndef pong(it): it.ping()",
    );
    let found = |flags: &[&str]| members(&repo, &[&["--among", "functions"], flags].concat());
    assert_eq!(found(&[]), json!([["a.py::even#function", "a.py::odd#function"]]));
    assert_eq!(found(&["--recursion"])[1], json!(["a.py::alone#function"]));
    assert_eq!(
        found(&["--min-confidence", "0"])[0],
        json!(["a.py::A.ping#method", "a.py::pong#function"])
    );
}

#[test]
fn a_huge_component_stays_within_the_budget_with_true_totals() {
    let repo = Repo::new("");
    for number in 0..300 {
        repo.write(
            format!("module_{number}.py"),
            format!("import module_{}\n", (number + 1) % 300),
        );
    }
    let reply = repo.json(&["cycles"]);
    let cycle = &reply["results"][0];
    assert_eq!([&cycle["size"], &cycle["loop_total"], &cycle["breaks_total"]], [300, 300, 1]);
    assert!(reply["tokens"].as_u64().unwrap() <= 8_000);
    assert_eq!(members(&repo, &["--budget", "0"])[0].as_array().unwrap().len(), 300);
}
