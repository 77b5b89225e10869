//! What each question makes of other checkouts.

use std::collections::BTreeSet;

use expect_test::expect;
use serde_json::json;

use super::{ask, checkouts, places};
use crate::mcp::client::Client;
use crate::repo::column;

const SHOP: &str = r#"
=== lib/pyproject.toml
[project]
name = "tax"
version = "2.1.0"
=== lib/tax/__init__.py
def _round(): ...
def _pad(): ...
def rate(): return _round()
def unused(): return _pad()
=== app/requirements.txt
flask
tax==1.9
=== app/app.py
from flask import Flask
from tax import rate
app = Flask(__name__)
@app.get("/totals/<name>")
def total(name): return rate()
=== app/test_app.py
from app import total
def test_total(): total("a")
=== web/page.js
export function show(name) { return fetch(`/totals/${name}`); }
export function elsewhere() { return fetch("https://other.example/totals/a"); }
"#;

#[test]
fn impact_goes_from_a_private_helper_through_a_package_and_an_endpoint() {
    let repo = checkouts(SHOP);
    expect![[r#"
        == lib
        impact of _round  tax/__init__.py:1
        1 dependent in 1 file, 0 of them in tests
        risk medium: no test is known to reach it; 1 direct dependent outside tests
        depth 1: 1
        tax/__init__.py
          3 rate  calls _round  syntax .95
              def rate(): return _round()
        other unresolved calls with a changed name: 0
        tests to run: none found
        == web
        impact of what it uses of app
        1 dependent in 1 file, 0 of them in tests
        risk low: 1 direct dependent outside tests
        depth 1: 1
        page.js
          1 show  calls app:total  syntax ~.90
              export function show(name) { return fetch(`/totals/${name}`); }
        possible, with confidence under 0.7: 1
        page.js
          2 elsewhere  calls app:total  syntax ~.50
              export function elsewhere() { return fetch("https://other.example/totals/a"); }
        other unresolved calls with a changed name: 0
        tests to run: none found
        == app (pins another version: tax ==1.9, and not 2.1.0)
        impact of what it uses of lib
        3 dependents in 2 files, 2 of them in tests
        risk low: 1 direct dependent outside tests
        depth 1: 1
        app.py
          5 total  calls lib:rate  syntax ~.90
              def total(name): return rate()
        depth 2: 2
        test_app.py
          1 <module>    imports total > lib:rate  syntax ~.90
              from app import total
          2 test_total  calls total > lib:rate    syntax ~.90
              def test_total(): total("a")
        other unresolved calls with a changed name: 0
        endpoints: 1
          GET /totals/{name}  total app.py:5  depth 1
        tests to run: 1 file
          test_app.py:2  test_total  depth 2, by edges
        run: pytest test_app.py
    "#]]
    .assert_eq(&repo.ok(&[
        "impact",
        "_round",
        "--root=lib",
        "--with=web",
        "--with=app",
        "--no-history",
    ]));
}

#[test]
fn a_consumer_of_another_version_is_marked() {
    let repo = checkouts(SHOP);
    let reply = ask(&repo, &["refs", "rate"]);
    assert_eq!(places(&reply), ["app <module>:2", "app total:5"]);
    assert_eq!(
        (&reply["results"][0]["other_version"], &reply["repositories"][1]["requires"]),
        (&json!(true), &json!("==1.9"))
    );
    repo.write("app/requirements.txt", "flask\ntax>=2\n");
    assert!(ask(&repo, &["refs", "rate"])["results"][0].get("other_version").is_none());
}

#[test]
fn changes_lists_the_outside_uses_of_what_it_breaks() {
    let repo = checkouts(SHOP);
    repo.write(
        "lib/tax/__init__.py",
        repo.read("lib/tax/__init__.py").replace("rate()", "rate(year)"),
    );
    assert_eq!(column(&ask(&repo, &["changes"])["external_uses"], "name"), ["total"]);
    assert!(repo.ok(&["changes", "--root=lib", "--with=app"]).contains("1 breaking change"));
    repo.write("lib/tax/__init__.py", "");
    assert_eq!(column(&ask(&repo, &["changes"])["external_uses"], "name"), ["<module>", "total"]);
    assert!(places(&ask(&repo, &["impact", "--diff"])).contains(&"app total:5".to_owned()));
    repo.write("app/app.py", repo.read("app/app.py").replace("/totals", "/sums"));
    let reply = repo.json(&["changes", "--root=app", "--with=web"]);
    assert_eq!(column(&reply["external_uses"], "name"), ["show"]);
}

#[test]
fn what_another_checkout_uses_is_not_dead() {
    let repo = checkouts(SHOP);
    let unused = |reply: serde_json::Value| column(&reply["unused_exports"], "name");
    assert_eq!(
        unused(repo.json(&["dead-code", "--unused-exports", "--root=lib"])),
        ["_round", "_pad", "rate", "unused"]
    );
    assert_eq!(unused(ask(&repo, &["dead-code", "--unused-exports"])), ["_pad", "unused"]);
}

#[test]
fn routes_have_their_clients_in_other_checkouts() {
    expect![[r#"
        == web
        0 routes
        requests without a sure route: 0
        == app
        1 route
          GET  /totals/{name}  total app.py:5  as total; 2 clients
            from web page.js:1 show  export function show(name) { return fetch(`/totals/${name}`); }  syntax ~.90
            possibly from web page.js:2 elsewhere  export function elsewhere() { return fetch("https://other.example/totals/a"); }  syntax ~.50
        requests without a sure route: 0
        warning: kg found no routes in this checkout; it sees those of the frameworks that docs/frameworks.md lists
    "#]].assert_eq(&checkouts(SHOP).ok(&["routes", "--root=web", "--with=app"]));
}

#[test]
fn a_missing_checkout_is_named_and_the_target_may_be_in_any() {
    let repo = checkouts(SHOP);
    let reply =
        repo.json(&["callers", "rate", "--root=app", "--with=gone", "--with=lib", "--with=app"]);
    assert_eq!(places(&reply), ["app total:5"]);
    assert!(reply["warnings"].to_string().contains("gone was not asked"), "{reply}");
    let nothing = repo.json(&["callers", "unused", "--root=lib", "--with=gone"]);
    assert_eq!(nothing["verdict"], "degraded");
}

#[test]
fn each_answer_fits_its_schema_and_pages_hold_every_result_once() {
    let repo = checkouts(SHOP);
    for command in [
        &["callers", "rate"][..],
        &["refs", "rate"],
        &["impact", "rate"],
        &["changes"],
        &["dead-code"],
        &["routes"],
    ] {
        let schema = repo.ok(&[command, &["--with=app", "--format=schema"]].concat());
        crate::manual::check_fits(&ask(&repo, command), serde_json::from_str(&schema).unwrap());
    }
    let page = |offset: usize| {
        places(&ask(
            &repo,
            &["callers", "_round", "--depth=2", "--limit=1", &format!("--offset={offset}")],
        ))
    };
    assert_eq!([page(0), page(1)], [["app total:5"], ["lib rate:3"]]);
}

#[test]
fn a_server_joins_its_own_checkouts_and_no_others() {
    let repo = checkouts(SHOP);
    let mut client = Client::start(&repo, &["--multi", "."]);
    let reply =
        client.json("relations", json!({"project": "lib", "target": "rate", "with": ["*"]}));
    assert_eq!(places(&reply), ["app total:5"]);
    let reply = client
        .json("blast_radius", json!({"project": "lib", "targets": ["rate"], "with": ["app", "/"]}));
    assert!(
        places(&reply).contains(&"app total:5".to_owned())
            && reply["warnings"].to_string().contains("/ was not asked")
    );
}

#[test]
fn exports_of_separate_checkouts_share_their_keys() {
    let repo = checkouts(SHOP);
    let keys = |table: &str| {
        let each = ["lib", "app", "web"].into_iter().flat_map(|name| {
            repo.ok(&["export", "--format=csv", "--root", name, "--out", &format!("out/{name}")]);
            let rows = repo.read(format!("out/{name}/{table}.csv"));
            Vec::from_iter(rows.lines().skip(1).map(|it| it.split(',').nth(2).unwrap().to_owned()))
        });
        BTreeSet::from_iter(each)
    };
    assert_eq!(
        Vec::from_iter(keys("EXPORTS").intersection(&keys("USES_EXTERNAL"))),
        ["http:GET /totals/{}", "python:tax.rate"]
    );
}

#[test]
fn nested_types_that_extend_their_owner_do_not_multiply_the_keys() {
    let nested = String::from_iter(
        (0..6).map(|it| format!("public static class N{it} extends Rule {{}}\n")),
    );
    let repo =
        checkouts(&format!("=== lib/Rule.java\npackage p;\npublic class Rule {{\n{nested}}}"));
    repo.ok(&["export", "--format=csv", "--root=lib", "--out=out"]);
    let keys = repo.read("out/EXPORTS.csv");
    assert!(keys.contains("p.Rule.N0.N1,") && !keys.contains("p.Rule.N0.N1.N2"), "{keys}");
}
