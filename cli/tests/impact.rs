//! `impact`.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column, masked};

const STORES: &str = "
=== store.py
class Store:
    def save(self): ...

class Disk(Store):
    def save(self):
        flush()

class Cloud(Store):
    def save(self):
        super().save()

def flush(): ...
def lonely(): ...
=== app.py
from store import Cloud, Store

def persist(store: Store):
    store.save()

def upload(cloud: Cloud):
    cloud.save()

def main():
    persist(None)
    main()

def untyped(thing):
    thing.save()
=== test_app.py
from app import main

def test_main():
    main()
";

fn reached(repo: &Repo, args: &[&str]) -> Vec<String> {
    let results = &repo.json(&[&["impact"], args].concat())["results"];
    let pairs = column(results, "depth").into_iter().zip(column(results, "name"));
    pairs.map(|(depth, name)| format!("{depth} {name}")).collect()
}

#[test]
fn a_change_reaches_callers_through_the_base_method_and_no_sibling() {
    let repo = Repo::new(STORES);
    expect![[r#"
        impact of Disk.save  store.py:5
        3 dependents in 2 files, 0 of them in tests
        risk medium: no test is known to reach it; 1 direct dependent outside tests; 1 unresolved call may depend on it
        depth 1: 1
        store.py
          2 Store.save  dispatches to Disk.save  syntax ~.90
              def save(self): ...
        depth 2: 1
        app.py
          4 persist  calls Store.save > Disk.save  syntax ~.90
              store.save()
        depth 3: 1
        app.py
          10 main  calls persist > Store.save > Disk.save  syntax ~.90
               persist(None)
        other unresolved calls with a changed name: 1
        app.py
          14 untyped  thing.save()  unknown receiver
        tests to run: 1 file, only possible
          test_app.py:3  test_main  depth 4, possible, through a base type
        run: pytest test_app.py
        warning: stopped at depth 3, and the next has 2 more dependents; go on with --depth 4
    "#]]
    .assert_eq(&masked(&repo.ok(&["impact", "Disk.save"])));
}

#[test]
fn a_change_to_the_base_method_reaches_every_override() {
    let repo = Repo::new(STORES);
    assert_eq!(
        reached(&repo, &["Store.save", "--depth", "1"]),
        ["1 persist", "1 Disk.save", "1 Cloud.save"]
    );
}

#[test]
fn a_cut_walk_says_so_and_depth_0_goes_to_the_end() {
    let repo = Repo::new(STORES);
    let cut = repo.json(&["impact", "flush"]);
    assert_eq!(cut["total"], 3);
    assert!(
        cut["warnings"].to_string().contains("1 more dependent; go on with --depth 4"),
        "{cut}"
    );
    assert_eq!(
        reached(&repo, &["flush", "--depth", "0"]),
        ["1 Disk.save", "2 Store.save", "3 persist", "4 main", "5 <module>", "5 test_main"]
    );
}

#[test]
fn types_files_and_lines_include_their_members_and_do_not_depend_on_themselves() {
    let repo = Repo::new(STORES);
    assert_eq!(reached(&repo, &["Disk", "--depth", "2"]), ["1 Store.save", "2 persist"]);
    assert_eq!(reached(&repo, &["app.py"]), ["1 <module>", "1 test_main"]);
    assert_eq!(reached(&repo, &["app.py:3-4", "--depth", "1"]), ["1 main"]);
    assert_eq!(reached(&repo, &["persist", "main"]), ["1 <module>", "1 test_main"]);
}

#[test]
fn a_file_that_is_imported_only_to_run_it_has_dependents() {
    let repo = Repo::new(
        "=== patch.js\nglobalThis.x = 1;\n=== app.js\nimport './patch.js';\n=== main.js\nimport './app.js';",
    );
    let reply = repo.json(&["impact", "patch.js"]);
    assert_eq!(column(&reply["results"], "file"), ["app.js"]);
    assert_eq!(column(&reply["results"], "edge"), ["LOADS"]);
    assert!(repo.ok(&["impact", "patch.js"]).contains("loads patch.js"));
}

#[test]
fn weak_edges_are_listed_apart_and_not_followed() {
    let repo = Repo::new(STORES);
    let strict = repo.json(&["impact", "flush", "--min-confidence", "1"]);
    assert_eq!((&strict["verdict"], &strict["total"]), (&json!("low_confidence"), &json!(0)));
    assert_eq!(column(&strict["possible"], "name"), ["Disk.save"]);
    assert_eq!(repo.json(&["impact", "lonely"])["verdict"], "absent");
}

#[test]
fn each_dependent_has_its_chain_back_to_the_change() {
    let repo = Repo::new(STORES);
    let main = &repo.json(&["impact", "Disk.save"])["results"][2];
    assert_eq!(column(&main["chain"], "name"), ["persist", "Store.save", "Disk.save"]);
    assert_eq!(column(&main["chain"], "line"), ["4", "2", "5"]);
    assert_eq!(main["source"], "persist(None)");
}

#[test]
fn subclasses_type_uses_and_reexports_are_followed() {
    let repo = Repo::new(
        "=== base.ts\nexport class Base {}\n=== index.ts\nexport { Base } from './base';
=== app.ts\nimport { Base } from './index';\nclass Leaf extends Base {}\nfunction typed(it: Leaf) {}",
    );
    let results = &repo.json(&["impact", "Base"])["results"];
    assert_eq!(column(results, "name"), ["<module>", "Leaf", "<module>", "typed"]);
    assert_eq!(column(results, "usage"), ["import", "null", "reexport", "type"]);
}

#[test]
fn filters_hide_dependents_but_the_walk_goes_through_them() {
    let repo = Repo::new(STORES);
    repo.write("web.py", "from app import main\n@app.get('/')\ndef home():\n    main()\n");
    for decorator in ["get", "@app.get", "app"] {
        assert_eq!(reached(&repo, &["persist", "--decorator", decorator]), ["2 home"]);
    }
    assert_eq!(reached(&repo, &["Disk.save", "--exclude", "store.py"]), ["2 persist", "3 main"]);
    let text = repo.ok(&["impact", "persist", "--path", "web.py", "--source", "--explain"]);
    for part in ["the filters hide 3", "2| @app.get('/')", "4|     main()", "impact.cypher ran"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_hub_with_10000_callers_stays_within_its_budget() {
    let repo = Repo::new("=== hub.py\ndef hub(): ...");
    for file in 0..100 {
        let callers: String = (0..100).map(|at| format!("def test_{at}(): hub.hub()\n")).collect();
        let name = if file % 2 == 0 { "user" } else { "test" };
        repo.write(format!("{name}_{file}.py"), format!("import hub\n{callers}"));
    }
    let json = repo.ok(&["impact", "hub.py::hub", "--format", "json"]);
    let reply: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&reply["total"], &reply["tests_total"]), (&json!(10_000), &json!(50)));
    assert_eq!(reply["risk"]["level"], "high");
    let text = repo.ok(&["impact", "hub.py::hub", "--offset", "7000"]);
    assert!(text.contains("depth 1: 10000") && text.contains("continue with --offset 7"), "{text}");
    assert_eq!(text.matches(" calls hub ").count(), text.matches(": hub.hub()").count());
    assert!(json.len() <= 24_000 && text.len() <= 24_000);
}

#[test]
fn a_change_goes_on_through_a_function_that_also_imports_it() {
    let repo = Repo::new(
        "=== a.py\ndef rate(): ...\ndef vat(): rate()\n\
         === b.py\ndef late():\n    from a import rate, vat\n    vat()\ndef main(): late()",
    );
    assert_eq!(reached(&repo, &["rate"]), ["1 vat", "1 late", "2 main"]);
}

#[test]
fn a_base_method_that_is_also_reached_by_a_call_reaches_the_overrides_that_call_super() {
    let repo = Repo::new(
        "=== a.py\nclass Base:\n    def run(self): fallback()\n\
         class Quick(Base):\n    def run(self): ...\n\
         class Logged(Base):\n    def run(self): super().run()\n\
         def fallback(): Quick().run()",
    );
    assert_eq!(reached(&repo, &["Quick.run"]), ["1 Base.run", "1 fallback", "3 Logged.run"]);
}

#[test]
fn a_change_too_large_for_the_path_query_has_the_same_dependents() {
    let repo = Repo::new(STORES);
    let small = reached(&repo, &["Disk.save"]);
    repo.write("idle.py", String::from_iter((0..300).map(|at| format!("def idle_{at}(): ...\n"))));
    assert_eq!(reached(&repo, &["Disk.save", "idle.py"]), small);
    assert!(!repo.ok(&["impact", "idle.py", "--explain"]).contains("impact.cypher"));
}
