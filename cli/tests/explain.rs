//! `--explain` tells what ran, and its queries give the answer when they are pasted into the console.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::mcp::client::Client;
use crate::repo::Repo;

const SHOP: &str = r#"
=== store.py
class Store:
    def save(self): ...
class Disk(Store):
    def save(self): flush()
class Logged(Store):
    def save(self): super().save()
def flush(): ...
def _unused(): _only_for_unused()
def _only_for_unused(): ...
=== app.py
from store import Store, flush

def persist(store: Store): store.save()
def run(): persist(Store())
def main(): run()
def unrelated(): ...
if __name__ == "__main__": main()
"#;

fn ids(reply: &Value) -> BTreeSet<&str> {
    reply["results"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()).collect()
}

fn ran<'a>(reply: &'a Value, name: &str) -> &'a Value {
    reply["cypher"].as_array().unwrap().iter().find(|ran| ran["name"] == name).expect(name)
}

/// Gives the console the lines that the text of `command` has under the heading of `query`.
fn paste(repo: &Repo, command: &[&str], query: &str) -> Value {
    let text = repo.ok(&[command, &["--explain"]].concat());
    let lines = text.lines().skip_while(|it| !it.starts_with(&format!("{query}.cypher ran")));
    let script = Vec::from_iter(lines.skip(1).take_while(|it| it.starts_with("  "))).join("\n");
    let printed = repo.run_with_input(&["cypher", "--format=json"], &script).ok();
    serde_json::from_str(printed.lines().last().unwrap()).unwrap()
}

#[test]
fn the_pasted_query_of_impact_gives_its_dependents_at_their_depths() {
    let repo = Repo::new(SHOP);
    let depths = |reply: &Value| -> BTreeSet<_> {
        let results = reply["results"].as_array().unwrap().iter();
        results.map(|it| (it["depth"].as_u64(), it["id"].to_string())).collect()
    };
    let commands: [(&[&str], usize); 4] = [
        (&["impact", "flush"], 4),
        (&["impact", "flush", "--depth=0"], 6),
        (&["impact", "Disk", "--depth=2"], 2),
        (&["impact", "persist", "run"], 2),
    ];
    for (command, count) in commands {
        let answer = repo.json(command);
        assert_eq!(answer["total"], count, "{answer}");
        assert_eq!(depths(&paste(&repo, command, "impact")), depths(&answer), "{command:?}");
    }
}

#[test]
fn the_pasted_query_of_dead_code_gives_its_symbols() {
    let repo = Repo::new(SHOP);
    let answer = repo.json(&["dead-code"]);
    assert!(ids(&answer).contains("store.py::_only_for_unused#function"), "{answer}");
    assert_eq!(ids(&paste(&repo, &["dead-code"], "dead_code")), ids(&answer));
}

#[test]
fn the_pasted_query_of_cycles_has_their_filters() {
    let repo = Repo::new("=== a.py\nimport b, c\n=== b.py\ndef late():\n    import a\n=== c.py");
    let imports = |flags: &[&str]| paste(&repo, &[&["cycles"], flags].concat(), "import_graph");
    assert_eq!(imports(&[])["total"], 2);
    assert_eq!(imports(&["--deferred"])["total"], 3);
    assert_eq!(imports(&["--deferred", "--exclude=c.py"])["total"], 2);
}

#[test]
fn impact_reads_no_more_rows_in_a_larger_checkout() {
    let repo = Repo::new(SHOP);
    let rows = || {
        let reply = repo.json(&["impact", "flush", "--explain"]);
        let all = reply["cypher"].as_array().unwrap().iter().filter(|it| it["name"] != "files");
        Vec::from_iter(all.map(|it| (it["name"].clone(), it["rows"].clone())))
    };
    let before = rows();
    let calls = (0..200).map(|at| format!("def f{at}(x): x.other(f{}(x))\n", at + 1));
    repo.write("elsewhere.py", String::from_iter(calls));
    assert_eq!(rows(), before);
}

#[test]
fn a_server_says_what_came_from_its_cache_and_each_step_in_rust_is_named() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let mut ask = || client.json("blast_radius", json!({"targets": ["flush"], "explain": true}));
    let (first, second) = (ask(), ask());
    let counts =
        |reply, name| ["runs", "rows", "cached_rows"].map(|it| ran(reply, name)[it].clone());
    let [runs, rows, cached] = counts(&first, "users");
    assert!(runs != 0 && rows != 0 && cached == 0, "{first}");
    assert_eq!(counts(&second, "users"), [json!(0), json!(0), rows]);
    assert_eq!(counts(&second, "impact"), [json!(1), json!(4), json!(0)]);

    let steps = first["steps"].as_array().unwrap();
    assert_eq!(steps[0], json!({"kind": "cypher", "name": "files"}));
    let in_rust = Vec::from_iter(steps.iter().filter_map(|step| step["work"].as_str())).join("\n");
    assert!(in_rust.contains("chain") && in_rust.contains("the tests"), "{in_rust}");
}
