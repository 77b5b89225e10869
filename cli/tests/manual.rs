//! Holds the manual to the product. `UPDATE_EXPECT=1` writes the generated pages again.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use serde_json::Value;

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
    ("outline", &["outline"]),
    ("read", &["read", "total"]),
    ("callers", &["callers", "Vat.rate", "--explain"]),
    ("callees", &["callees", "total", "--explain"]),
    ("refs", &["refs", "parse"]),
    ("hierarchy", &["hierarchy", "Vat"]),
    ("deps", &["deps", "shop/tax.py"]),
    ("path", &["path", "main", "parse"]),
    ("impact", &["impact", "parse"]),
    ("impact-tests", &["impact", "parse", "--tests"]),
    ("changes", &["changes", "HEAD~1"]),
    ("cycles", &["cycles"]),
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
    ("error", &["callers", "rate"]),
];

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = ["docs", "docs/reference"]
        .into_iter()
        .flat_map(|it| fs::read_dir(project().join(it)).unwrap());
    let paths = docs
        .map(|entry| entry.unwrap().path())
        .filter(|it| it.extension().is_some_and(|it| it == "md"));
    paths
        .chain([project().join("README.md")])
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
    let [schema, answer] =
        ["schema", "json"].map(|it| repo.run(&[command, &["--format", it]].concat()).stdout);
    let [schema, answer] = [schema, answer].map(|it| serde_json::from_str::<Value>(&it).unwrap());
    assert_eq!(answer.get("error").is_some(), name == "error", "{answer}");
    expect_file![project().join(format!("docs/reference/schemas/{name}.json"))]
        .assert_eq(&format!("{schema:#}\n"));
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:answer", schema).unwrap();
    let compiled = compiler.compile("urn:answer", &mut schemas).unwrap();
    schemas.validate(&answer, compiled).unwrap_or_else(|error| panic!("{name}: {error:#}"));
}

#[test]
fn the_schemas_are_current_and_real_answers_fit_them() {
    let repo = shop();
    ANSWERS.iter().for_each(|(name, command)| check_schema(&repo, name, command));
    if let Some(repo) = crate::import_scip::indexed() {
        check_schema(&repo, "import-scip", &["import-scip", crate::import_scip::INDEX]);
    }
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
