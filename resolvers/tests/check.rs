//! Links a project that is written as one string, with `=== path` before each file.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use expect_test::Expect;
use kg_model::{
    Checkout, DEFAULT_MIN_CONFIDENCE, EdgeKind, Evidence, ImportTarget, Links, Place, Position,
    Rung, SymbolRef,
};
use kg_resolvers::ladder::{EvidenceStore, Ladder};

pub struct Linked {
    pub checkout: Checkout,
    pub links: Links,
    /// By path.
    pub texts: BTreeMap<String, String>,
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
    link_in(tempfile::tempdir().expect("a temporary folder").path(), project)
}

/// Leaves the project's files in `root`.
pub fn link_in(root: &Path, project: &str) -> Linked {
    let mut texts = BTreeMap::new();
    for file in project.split("\n=== ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        texts.insert(path.to_owned(), format!("{text}\n"));
        let path = root.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a folder");
        fs::write(path, format!("{text}\n")).expect("a file");
    }
    let checkout = kg_ingest::ingest(root).expect("the folder exists");
    assert_eq!(checkout.skipped, []);
    let links = kg_resolvers::link(&checkout.files, &checkout.layout, &[]);
    Linked { checkout, links, texts }
}

impl Linked {
    pub fn ladder(&self) -> Ladder<'_> {
        Ladder::new(&self.checkout.files, &self.links)
    }

    /// In `spot`, as in `a.py: x.▸run()`, the text after the path occurs once in that file.
    #[track_caller]
    pub fn place(&self, spot: &str) -> Place {
        let (path, excerpt) = spot.split_once(": ").expect("a path, then an excerpt");
        let (text, plain) = (&self.texts[path], excerpt.replace('▸', ""));
        assert_eq!(text.matches(&plain).count(), 1, "{spot}");
        let before = &text[..text.find(&plain).unwrap_or(0) + excerpt.find('▸').unwrap_or(0)];
        let (line, start) = before.split('\n').enumerate().last().unwrap_or_default();
        let position = Position { line: line as u32 + 1, col: start.chars().count() as u32 + 1 };
        Place { file: self.ladder().file_at(path).expect("a source file"), position }
    }

    /// The edges with one of these labels, and the unresolved calls, once `store` is applied.
    pub fn edges_with(&self, store: &EvidenceStore, labels: &[&str]) -> String {
        let links = self.ladder().apply_evidence(store).links;
        let edges =
            links.edges.iter().filter(|edge| labels.contains(&edge.kind.label())).map(|edge| {
                let Evidence { resolver, rule, confidence, position, .. } = edge.evidence;
                let figure =
                    if resolver == Rung::Syntax { String::new() } else { format!(" {confidence}") };
                let (from, to) = (self.name(edge.from), self.path(edge.to));
                (edge.from.file, position, format!("{from} -> {to} ({resolver} {rule}{figure})\n"))
            });
        let unresolved = links.unresolved.iter().map(|call| {
            (call.from.file, call.position, format!("{} -> ?{}\n", self.name(call.from), call.name))
        });
        let mut lines: Vec<_> = edges.chain(unresolved).collect();
        lines.sort();
        lines.into_iter().map(|(.., text)| text).collect()
    }

    pub fn name(&self, symbol: SymbolRef) -> String {
        let symbol = symbol.get(&self.checkout.files);
        format!("{}{}", symbol.qualified_name, symbol.distinction)
    }

    pub fn path(&self, symbol: SymbolRef) -> String {
        let file = &self.checkout.files[symbol.file.index()];
        let id = kg_model::symbol_ids(&file.path, &file.facts).swap_remove(symbol.symbol.index());
        id.rsplit_once('#').expect("an id ends with its kind").0.to_owned()
    }
}
