//! `kg check`.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::repo::{Repo, column};

const LAYERS: &str = r#"
=== kg.toml
[[check.forbid]]
name = "layers"
from = ["core"]
to = ["web"]
packages = ["flask"]
except = ["core/glue.py"]
reason = "the core knows no transport"
[[check.no_cycles]]
=== core/order.py
import os
from web import view
import flask.json
=== core/glue.py
from web import view
=== web/view.py
from core import order
"#;

/// The output of a run that finds new violations.
#[track_caller]
fn violations(repo: &Repo, flags: &[&str]) -> String {
    let run = repo.run(&[&["check"], flags].concat());
    assert_eq!(run.code, Some(1), "{run:#?}");
    run.stdout
}

fn json_of(repo: &Repo, flags: &[&str]) -> Value {
    serde_json::from_str(&violations(repo, flags)).unwrap()
}

#[test]
fn violations_fail_until_they_are_mended() {
    let repo = Repo::new(LAYERS);
    expect![[r#"
        layers: 2
          core/order.py:2  imports web/view.py: the core knows no transport
          core/order.py:3  imports flask: the core knows no transport
        no cycles among files: 1
          core/order.py:2  core/order.py -> web/view.py -> core/order.py
        3 new violations of 2 rules
    "#]]
    .assert_eq(&violations(&repo, &[]));
    assert_eq!(json_of(&repo, &["--format", "json", "--limit", "1"])["total"], 3);
    assert!(violations(&repo, &["--explain"]).contains("import_graph.cypher ran"));
    repo.ok(&["check", "--path", "web"]);
    repo.write("core/order.py", "import os\n");
    assert_eq!(repo.ok(&["check"]), "0 new violations of 2 rules\n");
}

#[test]
fn dead_code_is_a_violation_until_it_is_used() {
    let main = "package main\n\nfunc main() {}\n\nfunc spare() {}\n";
    let repo =
        Repo::new(&format!("=== kg.toml\n[check]\nno_dead_code = true\n=== main.go\n{main}"));
    let found = &json_of(&repo, &["--format", "json"])["results"];
    assert_eq!(column(found, "message"), ["no known use reaches the function spare"]);
    assert_eq!(found[0]["line"], 5);
    repo.write("main.go", main.replacen("{}", "{ spare() }", 1));
    repo.ok(&["check"]);
}

#[test]
fn a_use_without_an_import_counts_and_a_type_may_be_allowed() {
    let repo = Repo::new(
        "=== kg.toml\n[[check.forbid]]\nfrom = ['Low.java', 'low.ts']\nto = ['High.java', 'high.ts']\nallow_type_only = true
=== Low.java\nclass Low { void f() { High.g(); } }\n=== High.java\nclass High { static void g() {} }
=== low.ts\nimport type { T } from './high';\nlet t: T;\n=== high.ts\nexport type T = 1;",
    );
    assert_eq!(column(&json_of(&repo, &["--format", "json"])["results"], "file"), ["Low.java"]);
}

#[test]
fn an_impl_in_another_file_is_no_dependency_of_the_type() {
    let repo = Repo::new(
        "=== kg.toml\n[[check.forbid]]\nfrom = ['src/low.rs']\nto = ['src/high.rs']
=== Cargo.toml\n[package]\nname = 'layers'
=== src/lib.rs\npub mod high;\npub mod low;
=== src/low.rs\npub struct Order;
=== src/high.rs\npub trait Show {}\n\n\nimpl Show for crate::low::Order {}",
    );
    assert_eq!(repo.ok(&["check"]), "0 new violations of 1 rule\n");
    let dependents = repo.ok(&["impact", "Show"]);
    assert!(dependents.contains("Order") && !dependents.contains("low.rs:4"), "{dependents}");
}

#[test]
fn a_baseline_passes_old_violations_wherever_they_move_and_fails_new_ones() {
    let repo = Repo::new(LAYERS);
    repo.write("web/view.py", "from core import order\nfrom web import form\n")
        .write("web/form.py", "from web import view\n");
    repo.ok(&["check", "--update-baseline"]);
    expect![[r#"
        {
          "version": 1,
          "violations": {
            "layers": [
              [
                "core/order.py",
                "flask"
              ],
              [
                "core/order.py",
                "web/view.py"
              ]
            ],
            "no cycles among files": [
              [
                "core/order.py",
                "web/form.py",
                "web/view.py"
              ]
            ]
          }
        }
    "#]]
    .assert_eq(&fs::read_to_string(repo.path("kg-baseline.json")).unwrap());
    repo.write("core/order.py", "\n\nimport flask\n");
    let mended = "0 new violations of 2 rules; 2 in the baseline; 1 of the baseline mended";
    assert!(repo.ok(&["check"]).starts_with(mended), "{}", repo.ok(&["check"]));
    repo.write("web/form.py", "from web import more\n")
        .write("web/more.py", "from web import view\n");
    assert_eq!(
        column(&json_of(&repo, &["--format", "json"])["results"], "rule"),
        ["no cycles among files"]
    );
}

/// The first format, as an editor on Windows saves it.
#[test]
fn a_baseline_keeps_opening_and_a_bad_one_is_never_overwritten() {
    let repo =
        Repo::new("=== kg.toml\n[[check.no_cycles]]\n=== a.py\nimport b\n=== b.py\nimport a");
    let first = "\u{feff}{\"version\": 1,\r\n\"violations\": {\"no cycles among files\": [[\"a.py\", \"b.py\"]]}}";
    repo.write("kg-baseline.json", first).ok(&["check"]);
    for (text, message) in
        [("<<<<<<< HEAD", "mend or remove it"), ("{\"version\": 2}", "upgrade kg")]
    {
        assert!(
            repo.write("kg-baseline.json", text)
                .fails(&["check", "--update-baseline"])
                .contains(message)
        );
        assert_eq!(fs::read_to_string(repo.path("kg-baseline.json")).unwrap(), text);
    }
    assert!(repo.fails(&["check", "--baseline", "typo.json"]).contains("typo.json: no such file"));
}

#[test]
fn the_rows_of_a_query_are_violations_in_every_format() {
    let repo = Repo::new(
        "=== kg.toml\n[check]\ncypher = ['rules']\n=== rules/named.cypher\n// Names are long.
MATCH (s:Symbol {name: 'f'}) RETURN s.file AS file, s.line AS line, '100% short\n::warning::x' AS message;
=== a b,é.py\n\ndef f(): ...",
    );
    expect![[r#"
        ::error file=a b%2Cé.py,line=2,title=named::100%25 short%0A::warning::x
        1 new violation of 1 rule
    "#]]
    .assert_eq(&violations(&repo, &["--format", "github"]));
    let sarif = json_of(&repo, &["--format", "sarif"]);
    let run = &sarif["runs"][0];
    assert_eq!([&sarif["version"], &run["results"][0]["ruleId"]], ["2.1.0", "named"]);
    assert_eq!(run["tool"]["driver"]["rules"][0]["shortDescription"]["text"], "Names are long.");
    let region = json!({"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 2});
    let place = json!({"artifactLocation": {"uri": "a%20b%2C%C3%A9.py"}, "region": region});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    assert!(repo.fails(&["status", "--format", "sarif"]).contains("only `kg check`"));
}

#[test]
fn a_rule_that_could_not_fail_or_cannot_run_is_an_error() {
    let repo = Repo::new(
        "=== a.py\n=== write.cypher\nMATCH (s:Symbol) DELETE s\n=== ../outside.cypher\nRETURN 1",
    );
    for (config, message) in [
        ("", "there is no rule to check"),
        ("[[check.forbid]]\nfrom = ['a.py']\nto = ['wbe']", "`wbe` in the rule"),
        ("[[check.forbid]]\nfrom = ['a.py']", "forbids nothing"),
        ("[[check.no_cycles]]\npaths = ['nowhere']", "matches no indexed file"),
        ("[[check.no_cycles]]\n[[check.no_cycles]]", "two rules are named"),
        ("[[check.no_cycle]]", "did you mean `no_cycles`"),
        ("[check]\ncypher = ['write.cypher']", "write.cypher"),
        ("[check]\ncypher = ['missing.cypher']", "cannot read the rule missing.cypher"),
        ("[check]\ncypher = ['../outside.cypher']", "kg.toml:2"),
    ] {
        let error = repo.write("kg.toml", config).fails(&["check"]);
        assert!(error.contains(message), "{config}: {error}");
    }
}

#[test]
fn kg_keeps_its_own_layering() {
    let repo = Repo::new("");
    let reply = repo.json(&["check", "--root", concat!(env!("CARGO_MANIFEST_DIR"), "/..")]);
    assert!(reply["rules"].as_array().unwrap().len() > 1 && reply["known"] == 0);
}
