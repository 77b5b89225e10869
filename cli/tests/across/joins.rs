//! How a use in one checkout finds its symbol in another.

use super::{ask, checkouts, places};
use crate::installed::is_installed;
use crate::repo::Run;

const GO: &str = r#"
=== lib/go.mod
module example.com/tax
go 1.22
=== lib/tax.go
package tax
type Table struct{}
func (t *Table) Rate() int { return 1 }
func Load() (*Table, error) { return nil, nil }
func Each(visit func(*Table)) {}
func Same[T any](it T) T { return it }
type Store interface { Read(); Write(int) }
type Other struct{}
func (Other) Rate() int { return 2 }
=== app/go.mod
module example.com/app
go 1.22
require example.com/tax v1.0.0
replace example.com/tax => ../lib
=== app/main.go
package main
import t "example.com/tax"
type Shop struct{ tables []*t.Table }
func declared(table *t.Table) { table.Rate() }
func returned() { table, _ := t.Load(); table.Rate() }
func held(shop Shop) { shop.tables[0].Rate() }
func other(it t.Other) { it.Rate() }
func generic(table *t.Table) { t.Same(table).Rate() }
type Disk struct{}
func (Disk) Read() {}
func (Disk) Write(int) {}
func main() {}
"#;

#[test]
fn go_by_declared_types_results_and_method_sets() {
    let repo = checkouts(GO);
    let sure = ["app declared:4", "app returned:5", "app held:6"];
    assert_eq!(
        places(&ask(&repo, &["callers", "Table.Rate"])),
        [&sure[..], &["? app generic:8"]].concat()
    );
    assert_eq!(places(&ask(&repo, &["impls", "Store"])), ["app Disk:9"]);
}

#[test]
fn a_scip_symbol_settles_what_syntax_cannot_follow() {
    if !is_installed("scip-go") {
        return;
    }
    let repo = checkouts(GO);
    Run::of(repo.program("scip-go").current_dir(repo.path("app"))).ok();
    repo.ok(&["import-scip", "--root=app", "app/index.scip"]);
    repo.write(
        "app/main.go",
        format!("// A line that moves the others.\n{}", repo.read("app/main.go")),
    );
    let reply = ask(&repo, &["callers", "Table.Rate"]);
    assert_eq!(places(&reply).last().unwrap(), "app generic:9");
    assert_eq!(reply["results"][3]["resolver"], "scip");
    assert_eq!(places(&ask(&repo, &["callers", "Other.Rate"])), ["app other:8"]);
}

/// The file is the evidence of the test above. It must open, and mean the same, in every release.
#[test]
fn the_third_format_of_evidence_still_holds() {
    let repo = checkouts(GO);
    repo.write("stored.kge", include_bytes!("evidence-v3.kge"));
    repo.ok(&["evidence", "import", "--root=app", "stored.kge"]);
    assert_eq!(places(&ask(&repo, &["callers", "Table.Rate"])).last().unwrap(), "app generic:8");
}

#[test]
fn python_through_reexports_aliases_and_bases() {
    let repo = checkouts(
        r#"
=== lib/src/tax/__init__.py
from ._core import Table, rate
=== lib/src/tax/_core.py
def rate(): ...
class Table:
    def __init__(self): ...
    def total(self): ...
=== lib/pyproject.toml
[project]
name = "tax"
=== app/compat.py
from tax import rate as vat
=== app/shop.py
import tax, other
from compat import vat
def aliased(): vat()
def qualified(): tax.rate()
def namesake(rate): other.rate(); rate()
def made(): tax.Table().total()
class Mine(tax.Table):
    def total(self): super().total()
class Heir(tax.Table):
    def run(self): self.total()
def untyped(table): table.total()
"#,
    );
    assert_eq!(places(&ask(&repo, &["callers", "rate"])), ["app aliased:3", "app qualified:4"]);
    assert_eq!(
        places(&ask(&repo, &["callers", "Table.total"])),
        ["app made:6", "app Mine.total:8", "app Heir.run:10", "? app untyped:11"]
    );
    assert_eq!(places(&ask(&repo, &["callers", "Table.__init__"])), ["app made:6"]);
    assert_eq!(places(&ask(&repo, &["impls", "Table"])), ["app Mine:7", "app Heir:9"]);
    assert_eq!(places(&ask(&repo, &["impls", "Table.total"])), ["app Mine.total:8"]);
}

#[test]
fn each_other_language_by_its_exported_names() {
    for (files, target, expected) in [
        (
            "=== lib/Cargo.toml\n[package]\nname = 'my-tax'\n=== lib/src/lib.rs\nmod a;\npub use a::Table;\n\
             === lib/src/a.rs\npub struct Table;\nimpl Table { pub fn load() -> Option<Self> { None }\n pub fn rate(&self) {} }\n\
             === app/Cargo.toml\n[package]\nname = 'app'\nedition = '2021'\n[dependencies]\nmy-tax = '1'\n\
             === app/src/main.rs\nuse my_tax::*;\nfn main() { Table::load().unwrap().rate() }",
            "Table.rate",
            "app main:2",
        ),
        (
            "=== lib/package.json\n{\"name\": \"@shop/tax\", \"exports\": {\"./rates\": \"./dist/rates.js\"}}\n\
             === lib/src/rates.ts\nexport default function rate() {}\n\
             === app/app.ts\nimport vat from '@shop/tax/rates';\nfunction run() { vat(); }",
            "rate",
            "app run:2",
        ),
        (
            "=== lib/package.json\n{\"name\": \"tax\"}\n=== lib/index.js\nfunction rate() {}\nmodule.exports = { rate };\n\
             === app/app.js\nconst { rate } = require('tax');\nfunction run() { rate(); }",
            "rate",
            "app run:2",
        ),
        (
            "=== lib/Table.java\npackage com.tax;\npublic class Table {\n public void add(int a) {}\n public void add(int a, int b) {} }\n\
             === app/App.java\npackage com.app;\nimport com.tax.*;\nclass App {\n void one(Table t) { t.add(1); }\n void two(Table t) { t.add(1, 2); } }",
            "Table.java:3",
            "app App.one:4",
        ),
        (
            "=== lib/Table.cs\nnamespace Tax { public class Table { public void Rate() {} } }\n\
             === app/App.cs\nusing Tax;\nclass App { void Run(Table t) { t.Rate(); } }",
            "Rate",
            "app App.Run:2",
        ),
        (
            "=== lib/Table.php\n<?php namespace Tax;\nclass Table { public function rate() {} }\n\
             === app/app.php\n<?php use Tax\\Table;\nfunction run(Table $t) { $t->rate(); }",
            "rate",
            "app run:2",
        ),
    ] {
        assert_eq!(places(&ask(&checkouts(files), &["callers", target])), [expected], "{files}");
    }
}
