//! `refs`, `impls`, `hierarchy`, `deps`, `path`, and calls to a depth.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column, masked};

const STORES: &str = "
=== store/base.py
import json
class Store:
    def save(self): ...
=== store/disk.py
from store.base import Store
class Disk(Store):
    def save(self):
        super().save()
        flush()
class Raid(Disk):
    def save(self): ...
def flush(): ...
=== store/memory.py
from store.base import Store
class Memory(Store):
    def save(self):
        forget()
def forget(): ...
=== app.py
from store.base import Store
def persist(store: Store):
    store.save()
def main(store, plugin):
    persist(store)
    plugin.start()
    later(cleanup)
def cleanup(): ...
def later(task): ...
def unused(): ...
";

#[test]
fn refs_include_imports_types_and_bases() {
    let repo = Repo::new(STORES);
    expect![[r#"
        6 uses of Store  store/base.py:2
        app.py
          1 <module>  import  from store.base import Store  syntax ~.90
          2 persist   type    def persist(store: Store):    syntax ~.90
        store/disk.py
          1 <module>  import  from store.base import Store  syntax ~.90
          2 Disk      type    class Disk(Store):            syntax ~.90
        store/memory.py
          1 <module>  import  from store.base import Store  syntax ~.90
          2 Memory    type    class Memory(Store):          syntax ~.90
        other unresolved calls with that name: 0
    "#]]
    .assert_eq(&masked(&repo.ok(&["refs", "Store"])));
    let outside = repo.json(&["refs", "store/", "--exclude", "store"]);
    assert_eq!(column(&outside["results"], "usage"), ["import", "type", "call"]);
    assert_eq!(repo.json(&["refs", "unused"])["verdict"], "absent");
}

#[test]
fn impls_are_transitive_for_types_and_methods() {
    let repo = Repo::new(STORES);
    expect![[r#"
        3 implementations of Store  store/base.py:2
          class Disk    store/disk.py:2    extends Store  syntax .__
          class Memory  store/memory.py:2  extends Store  syntax .__
          class Raid    store/disk.py:6    extends Disk   syntax .__
    "#]]
    .assert_eq(&masked(&repo.ok(&["impls", "Store"])));
    let methods = repo.json(&["impls", "Disk.save"]);
    assert_eq!(column(&methods["results"], "id"), ["store/disk.py::Raid.save#method"]);
    assert!(repo.fails(&["impls", "app.py"]).contains("is not a type or a method"));
}

#[test]
fn go_types_implement_implicitly_and_an_interface_is_no_implementer() {
    let repo = Repo::new(
        "=== a.go\npackage a\ntype Reader interface { Read() }\ntype ReadCloser interface { Reader; Close() }
type File struct{}\nfunc (f *File) Read() {}\ntype Other struct{}\nfunc (o Other) Read(n int) {}",
    );
    assert_eq!(column(&repo.json(&["impls", "Reader"])["results"], "name"), ["File"]);
}

#[test]
fn a_hierarchy_goes_up_and_down_and_never_sideways() {
    let repo = Repo::new(STORES);
    expect![[r#"
        2 relatives of Disk  store/disk.py:2
        above:
          class Store  store/base.py:2  Disk extends it  syntax .__
        below:
          class Raid   store/disk.py:6  extends Disk     syntax .__
    "#]]
    .assert_eq(&masked(&repo.ok(&["hierarchy", "Disk"])));
    assert_eq!(
        column(&repo.json(&["hierarchy", "Raid", "--depth", "1"])["results"], "name"),
        ["Disk"]
    );
}

#[test]
fn deps_go_both_ways_to_a_depth() {
    let repo = Repo::new(STORES);
    expect![[r#"
        dependencies of store/base.py
        imports at depth 1: 1
          json  at store/base.py:1  package  syntax .__
        importers at depth 1: 3
          app.py:1           imports store/base.py  syntax .__
          store/disk.py:1    imports store/base.py  syntax .__
          store/memory.py:1  imports store/base.py  syntax .__
    "#]]
    .assert_eq(&masked(&repo.ok(&["deps", "store/base.py"])));
    let ids = |args: &[&str]| column(&repo.json(&[&["deps"], args].concat())["results"], "id");
    assert_eq!(ids(&["app.py"]), ["store/base.py"]);
    assert_eq!(ids(&["app.py", "--depth", "0"]), ["store/base.py", "json"]);
    assert_eq!(ids(&["store/", "--direction", "importers"]), ["app.py"]);
}

#[test]
fn calls_are_followed_to_a_depth_and_once_each() {
    let repo = Repo::new(STORES);
    repo.write("ring.py", "def a(): b()\ndef b(): a()\n");
    expect![[r#"
        callers of flush  store/disk.py:8
        store/disk.py
          5 Disk.save  flush()         syntax .__
        app.py
          3 persist    store.save()    syntax ~.90  depth 2, to Disk.save via Store.save
          5 main       persist(store)  syntax ~.90  depth 3, to persist
        unresolved calls named flush: 0
        warning: unresolved calls are listed for depth 1 only
    "#]]
    .assert_eq(&masked(&repo.ok(&["callers", "flush", "--depth", "3"])));
    let callees = repo.json(&["callees", "main", "--depth", "2"]);
    let names = ["persist", "later", "Store.save", "Disk.save", "Raid.save", "Memory.save"];
    assert_eq!(column(&callees["results"], "name"), names);
    assert_eq!(column(&callees["results"], "depth"), ["1", "1", "2", "2", "2", "2"]);
    assert_eq!(repo.json(&["callers", "ring.py::a", "--depth", "0"])["total"], 2);
}

#[test]
fn a_path_goes_through_dispatch_but_not_from_super_to_a_sibling() {
    let repo = Repo::new(STORES);
    expect![[r#"
        path from main  app.py:4
          to flush  store/disk.py:8
        4 hops:
          app.py:5         main calls persist                  syntax .__
          app.py:3         persist calls Store.save            syntax .__
          store/base.py:3  Store.save dispatches to Disk.save  syntax ~.90
          store/disk.py:5  Disk.save calls flush               syntax .__
    "#]]
    .assert_eq(&masked(&repo.ok(&["path", "main", "flush"])));
    assert_eq!(repo.json(&["path", "Disk.save", "forget"])["verdict"], "absent");
    assert_eq!(repo.json(&["path", "main", "flush", "--depth", "2"])["verdict"], "degraded");
    assert_eq!(repo.json(&["path", "main", "flush", "--exclude", "base.py"])["total"], 0);
}

#[test]
fn without_a_path_the_trail_ends_are_shown() {
    let repo = Repo::new(STORES);
    expect![[r#"
        path from main  app.py:4
          to cleanup  app.py:8
        no known chain of calls; the start reaches 8 symbols
        a possible one, through weak edges or values:
          app.py:7  main refers to cleanup  syntax ~.90
        unresolved calls where the trail ends: 1
        app.py
          6 main  plugin.start()  unknown receiver
    "#]]
    .assert_eq(&masked(&repo.ok(&["path", "main", "cleanup"])));
    let reply = repo.json(&["path", "main", "unused"]);
    assert_eq!((&reply["verdict"], &reply["possible"]), (&json!("low_confidence"), &json!([])));
    assert_eq!(column(&reply["unresolved"], "called"), ["start"]);
}

#[test]
fn each_prints_the_cypher_that_ran_and_takes_path_filters() {
    let repo = Repo::new(STORES);
    for (question, query) in [
        (&["callers", "persist"][..], "callers"),
        (&["callees", "main"], "callees"),
        (&["refs", "Store"], "references"),
        (&["impls", "Store"], "subtypes"),
        (&["hierarchy", "Disk"], "supertypes"),
        (&["deps", "app.py"], "imports"),
        (&["path", "main", "flush"], "next_hops"),
    ] {
        let with = |flags: &[&str]| repo.json(&[question, flags].concat());
        let ran = with(&["--explain"]);
        let ran =
            ran["cypher"].as_array().unwrap().iter().find(|ran| ran["name"] == query).unwrap();
        assert_eq!(ran["text"].as_str().unwrap(), repo.ok(&["cypher", &format!(":show {query}")]));
        assert!(with(&[])["cypher"].is_null() && with(&[])["total"] != 0);
        let nowhere = with(&["--path", "nowhere"]);
        assert!(
            nowhere["total"] == 0 && nowhere["warnings"].to_string().contains("path filters"),
            "{nowhere}"
        );
    }
}

#[test]
fn an_answer_names_a_guess_by_its_kind_and_follows_it_at_a_low_floor() {
    let repo = Repo::new(
        "=== main.rs\ntrait Valve {}\nstruct Gate;\n#[cfg(windows)]\nimpl Valve for Gate {}\nfn main() {}",
    );
    let stored = "MATCH (:Symbol {name: 'Gate'})-[e]->(:Symbol {name: 'Valve'}) \
                  WHERE e.kind IS NULL RETURN label(e) AS edge";
    assert_eq!(column(&repo.json(&["cypher", stored])["results"], "edge"), ["MAY_IMPLEMENT"]);
    let by_default = repo.json(&["impls", "Valve"]);
    assert_eq!(by_default["results"], json!([]));
    assert_eq!(column(&by_default["possible"], "edge"), ["IMPLEMENTS"]);
    for question in ["impls", "impact"] {
        let reply = repo.json(&[question, "Valve", "--min-confidence=0.1"]);
        let gate = reply["results"].as_array().unwrap().iter().find(|it| it["name"] == "Gate");
        assert_eq!(gate.unwrap()["edge"], "IMPLEMENTS", "{reply}");
    }
}
