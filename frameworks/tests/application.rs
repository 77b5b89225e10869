//! A linked application, and what it looks like as lines of text. The tests share this with the
//! `inspect` example.

use std::path::Path;

use kg_model::liveness::KeepEnd;
use kg_model::{
    Checkout, DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, FileIx, Links, ReferenceKind, SymbolIx,
    SymbolKind, SymbolRef, UnresolvedReason,
};
use kg_resolvers::liveness::{self, Settings};
use kg_resolvers::unexplained::Unexplained;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Application {
    pub checkout: Checkout,
    pub links: Links,
}

impl Application {
    pub fn at(root: &Path) -> Self {
        let checkout = kg_ingest::ingest(root).expect("the folder exists");
        let links = kg_resolvers::link(&checkout.files, &checkout.layout, kg_frameworks::ALL);
        Self { checkout, links }
    }

    /// Each endpoint with its clients, and then the requests that surely lead to none.
    pub fn routes(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (at, endpoint) in self.links.endpoints.iter().enumerate() {
            let handler = endpoint.handler.map_or("?".to_owned(), |it| self.name(it));
            let mut line = format!("{} {} -> {handler}", endpoint.method, endpoint.pattern.shown());
            if !endpoint.name.is_empty() {
                line += &format!(" as {}", endpoint.name);
            }
            for &middleware in &endpoint.middleware {
                line += &format!(" behind {}", self.name(middleware));
            }
            lines.push(line);
            for client in self.links.endpoint_uses.iter().filter(|it| it.endpoint == at) {
                let (line, doubt) =
                    (client.evidence.position.line, doubt(client.evidence.confidence));
                lines.push(format!("  from {}{doubt}", self.place(client.from, line)));
            }
        }
        let unmatched =
            self.links.unresolved.iter().filter(|it| it.reason == UnresolvedReason::UnknownRoute);
        lines.extend(unmatched.map(|it| {
            format!("unmatched {} from {}", it.name, self.place(it.from, it.position.line))
        }));
        lines
    }

    pub fn edges(&self, is_wanted: impl Fn(&Edge) -> bool) -> Vec<String> {
        let mut edges = Vec::from_iter(self.links.edges.iter().filter(|it| is_wanted(it)));
        edges.sort_by_key(|it| (it.from.file, it.evidence.position, it.to));
        let line = |edge: &Edge| {
            let label = match edge.kind {
                EdgeKind::References(kind) => kind.as_str().to_owned(),
                kind => kind.label().to_lowercase(),
            };
            let (from, to) =
                (self.place(edge.from, edge.evidence.position.line), self.name(edge.to));
            format!(
                "{from} {label} {to} ({}){}",
                edge.evidence.rule,
                doubt(edge.evidence.confidence)
            )
        };
        edges.into_iter().map(line).collect()
    }

    /// What no entry point reaches. `kg dead-code` lists the same, but for the parts of what is dead.
    pub fn dead(&self) -> Vec<String> {
        let Checkout { files, texts, layout, .. } = &self.checkout;
        let unexplained = Unexplained::of(files, texts, &self.links);
        let settings = Settings { library: None, entries: &[] };
        let liveness = liveness::of(files, layout, &self.links, &unexplained, &settings);
        let mut next = std::collections::BTreeMap::<_, Vec<_>>::new();
        liveness.keeps.iter().for_each(|it| next.entry(it.from).or_default().push(it.to));
        for edge in self.links.edges.iter().filter(|it| !is_import(it)) {
            next.entry(KeepEnd::Symbol(edge.from)).or_default().push(KeepEnd::Symbol(edge.to));
        }
        let mut pending = Vec::from_iter(liveness.entries.iter().map(|it| KeepEnd::Symbol(it.0)));
        let mut alive = std::collections::BTreeSet::new();
        while let Some(at) = pending.pop() {
            pending.extend(next.remove(&at).unwrap_or_default());
            alive.insert(at);
        }
        let is_listed = |&at: &SymbolRef| {
            use SymbolKind::{Field, Module, Namespace, Variant};
            !matches!(at.get(files).kind, Module | Namespace | Field | Variant)
                && !at.get(files).is_declaration
        };
        let dead =
            self.symbols().filter(is_listed).filter(|&at| !alive.contains(&KeepEnd::Symbol(at)));
        dead.map(|at| self.place(at, at.get(files).position.line)).collect()
    }

    /// All that surely depends on the symbols with this qualified name, nearest first.
    pub fn dependents(&self, name: &str) -> Vec<String> {
        let mut users = FxHashMap::<_, Vec<_>>::default();
        let sure =
            self.links.edges.iter().filter(|it| it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE);
        for edge in sure.filter(|it| !is_import(it) && it.kind != EdgeKind::Loads) {
            users.entry(edge.to).or_default().push(edge);
        }
        let starts =
            self.symbols().filter(|it| it.get(&self.checkout.files).qualified_name == name);
        let mut pending = std::collections::VecDeque::from_iter(starts);
        let (mut seen, mut lines) = (FxHashSet::from_iter(pending.clone()), Vec::new());
        while let Some(used) = pending.pop_front() {
            for edge in users.remove(&used).into_iter().flatten().filter(|it| seen.insert(it.from))
            {
                lines.push(self.place(edge.from, edge.evidence.position.line));
                pending.push_back(edge.from);
            }
        }
        lines
    }

    fn symbols(&self) -> impl Iterator<Item = SymbolRef> {
        self.checkout.files.iter().enumerate().flat_map(|(file, source)| {
            let at =
                move |symbol| SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(symbol) };
            (0..source.facts.symbols.len()).map(at)
        })
    }

    fn name(&self, at: SymbolRef) -> String {
        let files = &self.checkout.files;
        format!("{}::{}", files[at.file.index()].path, at.get(files).qualified_name)
    }

    fn place(&self, within: SymbolRef, line: u32) -> String {
        let files = &self.checkout.files;
        format!("{}:{line} {}", files[within.file.index()].path, within.get(files).qualified_name)
    }
}

fn is_import(edge: &Edge) -> bool {
    matches!(edge.kind, EdgeKind::References(ReferenceKind::Import | ReferenceKind::Reexport))
}

fn doubt(confidence: f64) -> &'static str {
    if confidence < DEFAULT_MIN_CONFIDENCE { ", possible" } else { "" }
}
