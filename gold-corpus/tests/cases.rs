//! Links every project in `cases/`, and compares its edges with its `expect.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use kg_model::{
    CallCounts, Checkout, DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, FileIx, ImportTarget, Links,
    SymbolIx, SymbolRef,
};
use serde::Deserialize;

#[test]
fn every_case_holds() {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap();
    let folders: BTreeSet<_> =
        folders.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    let mut failures = Vec::new();
    for folder in folders {
        let name = folder.file_name().unwrap().display();
        let text = fs::read_to_string(folder.join("expect.json")).unwrap();
        let expected =
            serde_json::from_str(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        failures
            .extend(Case::link(&folder).faults(&expected).iter().map(|it| format!("{name}: {it}")));
    }
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n"));
}

#[test]
fn false_expectations_are_caught() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.py"), "def f(): ...\ndef g(x):\n    f()\n    x.y()\n").unwrap();
    let expected = serde_json::json!({
        "about": "All of it is false.",
        "calls": [["a.py:3", "a.py:2"]],
        "not_calls": [["a.py:3", "a.py:1"], ["a.py:3", "a.py:4"]],
        "callers": [["a.py:3", "a.py"]],
        "cals": [],
        "external": ["a.py:3", "a.py:4", "a.py:1"],
        "unresolved": ["a.py:3"],
        "warnings": ["tsconfig"],
    });
    let faults = Case::link(folder.path()).faults(&serde_json::from_value(expected).unwrap());
    expect_test::expect![[r#"
        callers: a.py:3 -> a.py, but got ["a.py:2"]
        calls: a.py:3 -> a.py:2, but got ["a.py:1"]
        `cals` is not a key
        not_calls: a.py:3 -> a.py:1, but got ["a.py:1"]
        not_calls: the decoy a.py:4 is not a declaration
        unresolved: a.py:3 is not
        external: a.py:3 has an edge
        external: a.py:4 is unresolved
        external: a.py:1 has no call
        warnings: none holds `tsconfig`"#]]
    .assert_eq(&faults.join("\n"));
}

#[derive(Deserialize)]
struct Expected {
    #[serde(rename = "about")]
    _about: String,
    #[serde(default)]
    external: Vec<String>,
    #[serde(default)]
    unresolved: Vec<String>,
    call_counts: Option<CallCounts>,
    #[serde(default)]
    warnings: Vec<String>,
    #[serde(default)]
    dead: Vec<String>,
    #[serde(default)]
    alive: Vec<String>,
    #[serde(flatten)]
    pairs: BTreeMap<String, Vec<(String, String)>>,
}

struct Case {
    checkout: Checkout,
    links: Links,
}

impl Case {
    fn link(folder: &Path) -> Self {
        let checkout = kg_ingest::ingest(folder).unwrap();
        let links = kg_resolvers::link(&checkout.files, &checkout.layout, kg_frameworks::ALL);
        Self { checkout, links }
    }

    fn faults(&self, expected: &Expected) -> Vec<String> {
        let mut faults = self.pair_faults(expected);
        faults.extend(self.site_faults(expected));
        for label in expected.dead.iter().chain(&expected.alive).filter(|it| !self.declares(it)) {
            faults.push(format!("nothing is declared at {label}"));
        }
        let counts: CallCounts = self.links.calls.iter().copied().sum();
        if expected.call_counts.is_some_and(|expected| expected != counts) {
            faults.push(format!("call_counts: got {counts:?}"));
        }
        for text in &expected.warnings {
            if !self.checkout.layout.warnings.iter().any(|warning| warning.contains(text)) {
                faults.push(format!("warnings: none holds `{text}`"));
            }
        }
        let family = |it: SymbolRef| self.checkout.files[it.file.index()].facts.language.family();
        for edge in self.links.edges.iter().filter(|edge| {
            family(edge.from) != family(edge.to) && !edge.evidence.rule.is_framework()
        }) {
            faults.push(format!(
                "{} -> {} joins two languages",
                self.site(edge),
                self.declaration(edge.to)
            ));
        }
        faults
    }

    fn pair_faults(&self, expected: &Expected) -> Vec<String> {
        let mut faults = Vec::new();
        for (key, pairs) in &expected.pairs {
            let denied = key.strip_prefix("not_");
            let Some(actual) = self.pairs(denied.unwrap_or(key)) else {
                faults.push(format!("`{key}` is not a key"));
                continue;
            };
            for pair @ (from, to) in pairs {
                if actual.contains(pair) == denied.is_some() {
                    let got: Vec<_> =
                        actual.iter().filter(|it| it.0 == *from).map(|it| &it.1).collect();
                    faults.push(format!("{key}: {from} -> {to}, but got {got:?}"));
                } else if denied.is_some() && !self.declares(to) {
                    faults.push(format!("{key}: the decoy {to} is not a declaration"));
                }
            }
        }
        faults
    }

    fn site_faults(&self, expected: &Expected) -> Vec<String> {
        let unresolved = self.links.unresolved.iter();
        let unresolved: Vec<_> =
            unresolved.map(|it| self.label(it.from.file, it.position.line)).collect();
        let calls = self.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls);
        let linked: Vec<_> = calls.map(|edge| self.site(edge)).collect();
        let seen: Vec<_> = (self.checkout.files.iter())
            .flat_map(|file| {
                let calls = file
                    .facts
                    .references
                    .iter()
                    .filter(|it| it.usage == kg_model::facts::Usage::Call);
                calls.map(|call| format!("{}:{}", file.path, call.position.line))
            })
            .collect();
        let mut faults = Vec::new();
        for site in expected.unresolved.iter().filter(|site| !unresolved.contains(site)) {
            faults.push(format!("unresolved: {site} is not"));
        }
        for site in &expected.external {
            if unresolved.contains(site) {
                faults.push(format!("external: {site} is unresolved"));
            } else if linked.contains(site) {
                faults.push(format!("external: {site} has an edge"));
            } else if !seen.contains(site) {
                faults.push(format!("external: {site} has no call"));
            }
        }
        faults
    }

    fn pairs(&self, key: &str) -> Option<BTreeSet<(String, String)>> {
        if key == "imports" {
            let trusted = self
                .links
                .imports
                .iter()
                .filter(|it| it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE);
            let files = trusted.filter_map(|import| match import.to {
                ImportTarget::File(to) => Some((self.path(import.from), self.path(to))),
                ImportTarget::Package(_) => None,
            });
            return Some(files.collect());
        }
        type Ends = fn(&Case, &Edge) -> (String, String);
        let from_site: Ends = |case, edge| (case.site(edge), case.declaration(edge.to));
        let between: Ends = |case, edge| (case.declaration(edge.from), case.declaration(edge.to));
        let (table, ends): (_, Ends) = match key {
            "calls" | "references" => (key, from_site),
            "extends" | "implements" | "dispatches" => (key, between),
            "callers" => ("calls", |case, edge| (case.site(edge), case.declaration(edge.from))),
            "rules" => ("calls", |case, edge| (case.site(edge), edge.evidence.rule.to_string())),
            _ => return None,
        };
        let edges = self.links.edges.iter().filter(|edge| {
            edge.kind.label().eq_ignore_ascii_case(table)
                && edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
        });
        Some(edges.map(|edge| ends(self, edge)).collect())
    }

    fn declares(&self, label: &str) -> bool {
        self.checkout.files.iter().any(|file| {
            let mut symbols = file.facts.symbols[1..].iter();
            file.path.as_str() == label
                || symbols.any(|it| format!("{}:{}", file.path, it.position.line) == label)
        })
    }

    fn site(&self, edge: &Edge) -> String {
        self.label(edge.from.file, edge.evidence.position.line)
    }

    fn declaration(&self, symbol: SymbolRef) -> String {
        if symbol.symbol == SymbolIx::MODULE {
            return self.path(symbol.file);
        }
        self.label(symbol.file, symbol.get(&self.checkout.files).position.line)
    }

    fn label(&self, file: FileIx, line: u32) -> String {
        format!("{}:{line}", self.path(file))
    }

    fn path(&self, file: FileIx) -> String {
        self.checkout.files[file.index()].path.to_string()
    }
}
