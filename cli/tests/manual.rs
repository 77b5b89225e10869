//! Holds the manual to the product. `UPDATE_EXPECT=1` writes the generated pages again.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use serde_json::Value;

use crate::installed::is_installed;
use crate::repo::Repo;

const SHOP: &str = r#"
=== AGENTS.md
See `old_total`.
=== kg.toml
[[check.forbid]]
from = ["shop/tax.py"]
to = ["shop/cart.py"]
=== shop/tax.py
import requests
from shop import cart

class Rule:
    def rate(self): ...
class Vat(Rule):
    def rate(self):
        if requests.get("rates"): return 2

@deprecated
def parse(text):
    return text.parse_more()
=== shop/cart.py
from shop.tax import Vat, parse

def main():
    return total()
def total():
    return Vat().rate() + parse("1")
def _unused(x):
    if x: return x.rate()
if __name__ == "__main__": main()
=== shop/labels.py
LABELS = []
=== tests/test_tax.py
from shop.tax import parse
def test_parse(): parse("")
"#;

/// Each form of answer, with a command that gives it.
const ANSWERS: &[(&str, &[&str])] = &[
    ("status", &["status"]),
    ("doctor", &["doctor"]),
    ("projects", &["projects"]),
    ("clean", &["clean", "--dry-run"]),
    ("explore", &["explore", "tax rate"]),
    ("search", &["search", "rate"]),
    ("search-text", &["search", "rate", "--mode=text"]),
    ("search-rewrite", &["search", "parse($A)", "--mode=ast", "--rewrite=read($A)"]),
    ("rename", &["rename", "total", "sum_up", "--leave=all"]),
    ("outline", &["outline"]),
    ("read", &["read", "total"]),
    ("callers", &["callers", "Vat.rate", "--explain"]),
    ("callees", &["callees", "total", "--explain"]),
    ("refs", &["refs", "parse"]),
    ("hierarchy", &["hierarchy", "Vat"]),
    ("deps", &["deps", "shop/tax.py"]),
    ("path", &["path", "main", "parse"]),
    ("impact", &["impact", "parse"]),
    ("impact", &["impact", "--diff=HEAD~1"]),
    ("impact-tests", &["impact", "--diff=HEAD~1", "--tests"]),
    ("impact-tests", &["impact", "parse", "--tests"]),
    ("changes", &["changes", "HEAD~1"]),
    ("cycles", &["cycles"]),
    ("routes", &["routes"]),
    ("dead-code", &["dead-code", "--unused-exports", "--test-only", "--possible"]),
    ("dead-code-why", &["dead-code", "--why", "parse"]),
    ("hotspots", &["hotspots"]),
    ("metrics-importance", &["metrics", "importance"]),
    ("metrics-coupling", &["metrics", "coupling"]),
    ("metrics-related", &["metrics", "related", "parse"]),
    ("metrics-extraction", &["metrics", "extraction"]),
    ("check", &["check"]),
    ("cypher", &["cypher", "RETURN 1"]),
    ("setup", &["setup", "cursor", "--dry-run"]),
    ("report", &["report", "--out=../report.html"]),
    ("audit", &["audit"]),
    ("stats", &["stats"]),
    ("index-embed", &["index", "--no-embed"]),
    ("index-summaries", &["index", "--no-summaries"]),
    ("tune", &["tune", "--undo"]),
    ("drop", &["import-scip", "--drop"]),
    ("drop-coverage", &["import-coverage", "--drop"]),
];

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = ["docs", "docs/frameworks", "docs/reference"]
        .into_iter()
        .flat_map(|it| fs::read_dir(project().join(it)).unwrap());
    let paths = docs
        .map(|entry| entry.unwrap().path())
        .filter(|it| it.extension().is_some_and(|it| it == "md"));
    paths
        .chain(["README.md", "CONTRIBUTING.md"].map(|it| project().join(it)))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn shop() -> Repo {
    let repo = Repo::committed(SHOP);
    for more in 3..7 {
        repo.write(
            "shop/tax.py",
            repo.read("shop/tax.py")
                .replace(&format!("return {}", more - 1), &format!("return {more}")),
        );
        repo.write("shop/labels.py", format!("LABELS = [{more}]\n")).commit();
    }
    repo
}

/// Also checks the answer of `command` against it.
#[track_caller]
pub fn check_schema(repo: &Repo, name: &str, command: &[&str]) {
    let [schema, answer] = ["schema", "json"].map(|format| output(repo, command, format));
    assert!(answer.get("error").is_none(), "{answer}");
    check_stored(name, &schema);
    check_fits(&answer, schema);
}

fn check_stored(name: &str, schema: &Value) {
    expect_file![project().join(format!("docs/reference/schemas/{name}.json"))]
        .assert_eq(&format!("{schema:#}\n"));
}

fn output(repo: &Repo, command: &[&str], format: &str) -> Value {
    serde_json::from_str(&repo.run(&[command, &["--format", format]].concat()).stdout).unwrap()
}

#[track_caller]
pub fn check_fits(answer: &Value, schema: Value) {
    // A schema allows other fields, so that of another answer could fit too.
    let forms = schema["anyOf"].as_array().map_or(std::slice::from_ref(&schema), Vec::as_slice);
    for field in answer.as_object().unwrap().keys() {
        assert!(forms.iter().any(|form| form["properties"].get(field).is_some()), "{field}");
    }
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:answer", schema).unwrap();
    let compiled = compiler.compile("urn:answer", &mut schemas).unwrap();
    schemas.validate(answer, compiled).unwrap_or_else(|error| panic!("{error:#}"));
}

#[test]
fn the_schemas_are_current_and_real_answers_fit_them() {
    let repo = shop();
    ANSWERS.iter().for_each(|(name, command)| check_schema(&repo, name, command));
    let error = kg_reply::Error::shape().to_schema();
    check_stored("error", &error);
    check_fits(&output(&repo, &["callers", "rate"], "json"), error);
    if let Some(repo) = crate::import_coverage::measured() {
        check_schema(&repo, "import-coverage", &["import-coverage", ".coverage"]);
    }
    if let Some(repo) = crate::import_scip::indexed() {
        check_schema(&repo, "import-scip", &["import-scip", crate::import_scip::INDEX]);
    }
}

#[test]
fn the_schemas_of_an_index_that_is_cut_short_or_that_runs_indexers_are_current() {
    let repo = Repo::new(crate::import_scip::SHAPES);
    let cut_short = ["index", "--max-seconds=0.000001"];
    check_schema(&repo, "index-max-seconds", &cut_short);
    for answer in [repo.json(&cut_short), repo.json(&["index", "--max-seconds=600"])] {
        check_fits(&answer, output(&repo, &cut_short, "schema"));
    }
    if is_installed("scip-typescript") {
        check_schema(&repo, "index-scip", &["index", "--scip"]);
    }
}

#[test]
fn a_flag_that_adds_a_field_adds_it_to_the_schema() {
    let (repo, command) = (shop(), ["refs", "parse", "--explain"]);
    check_fits(&output(&repo, &command, "json"), output(&repo, &command, "schema"));
    assert!(output(&repo, &command[..2], "schema")["properties"]["cypher"].is_null());
}

#[test]
fn asking_for_a_schema_runs_nothing() {
    let repo = Repo::new("=== a.py\nold(1)\n=== kg.toml\n[[check.no_cycles]]");
    let commands: [&[&str]; 13] = [
        &["index", "--log-file=log"],
        &["watch"],
        &["callers"],
        &["cypher"],
        &["search", "old($A)", "--rewrite=new($A)", "--write"],
        &["setup", "claude-code", "--note", "--hooks"],
        &["setup", "claude-desktop"],
        &["check", "--update-baseline"],
        &["report"],
        &["export"],
        &["import-scip", "missing.scip"],
        &["import-coverage", "missing.lcov"],
        &["verify", "--drop"],
    ];
    for command in commands {
        let schema = repo.ok(&[command, &["--format=schema"]].concat());
        assert!(
            serde_json::from_str::<Value>(&schema).unwrap()["properties"]["results"].is_object()
        );
    }
    assert!(repo.fails(&["mcp", "--format=schema"]).contains("no JSON answer"));
    let entries = |folder| fs::read_dir(folder).map_or(0, Iterator::count);
    assert_eq!([repo.root(), repo.kg_home(), repo.user_home()].map(entries), [2, 0, 0]);
    assert_eq!(repo.read("a.py"), "old(1)\n");

    repo.ok(&["index"]);
    repo.ok(&["--format=schema", "clean", "--all", "--evidence"]);
    assert_eq!(repo.json(&["projects"])["total"], 1);
}

#[test]
fn the_references_are_current() {
    let repo = Repo::new("");
    for name in ["commands", "tools"] {
        expect_file![project().join(format!("docs/reference/{name}.md"))]
            .assert_eq(&repo.ok(&["generate", name]));
    }
    for other in ["man", "bash", "zsh", "fish", "powershell"] {
        assert!(
            repo.ok(&["generate", other]).replace('\\', "").contains("min-confidence"),
            "{other}"
        );
    }
}

#[test]
fn every_documented_query_runs_and_those_of_the_cookbook_find_rows() {
    let (repo, mut recipes) = (shop(), 0);
    for (path, text) in pages() {
        for query in text.split("```cypher").skip(1).filter_map(|rest| rest.split("```").next()) {
            let rows = repo.json(&["cypher", query])["total"].take();
            recipes += usize::from(path.ends_with("cookbook.md"));
            assert!(rows != 0 || !path.ends_with("cookbook.md"), "{query}");
        }
    }
    assert_eq!(recipes, 10);
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches(['#', ' '])
            .chars()
            .filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|it| !it.contains("://"))
        {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.with_file_name("").join(file) };
            let has_section = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && anchor(it) == section)
            };
            assert!(
                target.exists() && (section.is_empty() || has_section()),
                "{}: {link}",
                page.display()
            );
        }
    }
}
