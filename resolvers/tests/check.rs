//! Links a project that is written as one string, with `=== path` before each file.

use std::fs;

use expect_test::Expect;
use kg_model::{Checkout, DEFAULT_MIN_CONFIDENCE, EdgeKind, ImportTarget, Links, SymbolRef};

pub struct Linked {
    pub checkout: Checkout,
    pub links: Links,
}

/// Every call that kg binds or leaves unresolved. An external call has no line.
#[track_caller]
pub fn check_calls(project: &str, expected: Expect) {
    let linked = link(project);
    let mut lines = Vec::new();
    for edge in linked.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls) {
        let doubt =
            if edge.evidence.confidence < DEFAULT_MIN_CONFIDENCE { ", possible" } else { "" };
        let text = format!(
            "{} -> {} ({}{doubt})",
            linked.name(edge.from),
            linked.path(edge.to),
            edge.evidence.rule
        );
        lines.push((edge.from.file, edge.evidence.position, text));
    }
    for site in &linked.links.unresolved {
        let text = format!("{} -> ?{} ({})", linked.name(site.from), site.name, site.reason);
        lines.push((site.from.file, site.position, text));
    }
    lines.sort();
    expected.assert_eq(&lines.into_iter().map(|(.., text)| text + "\n").collect::<String>());
}

/// Every edge with one of these labels.
#[track_caller]
pub fn check_edges(labels: &[&str], project: &str, expected: Expect) {
    let linked = link(project);
    let path = |file: kg_model::FileIx| linked.checkout.files[file.index()].path.to_string();
    let mut lines = Vec::new();
    for edge in linked.links.edges.iter().filter(|edge| labels.contains(&edge.kind.label())) {
        let label = match edge.kind {
            EdgeKind::References(kind) => kind.as_str(),
            kind => kind.label(),
        };
        lines.push(format!("{} {label} {}\n", linked.path(edge.from), linked.path(edge.to)));
    }
    for import in linked.links.imports.iter().filter(|_| labels.contains(&"IMPORTS")) {
        let to = match &import.to {
            ImportTarget::File(file) => path(*file),
            ImportTarget::Package(name) => format!("package {name}"),
        };
        let flags = [(import.type_only, " type_only"), (import.deferred, " deferred")];
        let flags: String =
            flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect();
        lines.push(format!("{} IMPORTS {to}{flags}\n", path(import.from)));
    }
    expected.assert_eq(&lines.concat());
}

pub fn link(project: &str) -> Linked {
    let root = tempfile::tempdir().expect("a temporary folder");
    for file in project.split("\n=== ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a folder");
        fs::write(path, format!("{text}\n")).expect("a file");
    }
    let checkout = kg_ingest::ingest(root.path()).expect("the folder exists");
    assert_eq!(checkout.skipped, []);
    let links = kg_resolvers::link(&checkout.files, &checkout.layout);
    Linked { checkout, links }
}

impl Linked {
    pub fn name(&self, symbol: SymbolRef) -> String {
        let symbol = symbol.get(&self.checkout.files);
        format!("{}{}", symbol.qualified_name, symbol.distinction)
    }

    fn path(&self, symbol: SymbolRef) -> String {
        let file = &self.checkout.files[symbol.file.index()];
        let id = kg_model::symbol_ids(&file.path, &file.facts).swap_remove(symbol.symbol.index());
        id.rsplit_once('#').expect("an id ends with its kind").0.to_owned()
    }
}
