//! A checkout that is parsed and linked, in memory. Some questions can be answered from it while it
//! is still being folded into the graph.

use std::sync::Arc;
use std::time::Instant;

use kg_graph::Overlay;
use kg_model::occurrence::TextFile;
use kg_model::{FileIx, Layout, LinkParts, RepoPath, SymbolIx, SymbolRef};
use kg_resolvers::ladder::{EvidenceStore, Ladder, MergedLinks};
use kg_resolvers::unexplained::Unexplained;
use kg_resolvers::{ContentHash, Relinked};
use kg_search::symbols::TextHash;

use crate::config::Config;
use crate::extraction::Extracted;
use crate::inputs::Inputs;
use crate::scan::Scan;
use crate::{Error, Summary, summary};

#[derive(Clone)]
pub struct Linked {
    pub overlay: Overlay,
    /// It lacks the figures that only the fold works out, which are those about all edges.
    pub summary: Summary,
    pub(crate) texts: Vec<TextFile>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) config: Arc<Config>,
    /// These two are by file.
    pub(crate) contents: Vec<ContentHash>,
    pub(crate) text_hashes: Vec<TextHash>,
    pub(crate) inputs: Inputs,
}

impl Linked {
    /// The unexplained places of the symbols with these paths and qualified names, and of no others.
    pub fn unexplained<'a>(
        &self,
        symbols: impl Iterator<Item = (&'a RepoPath, &'a str)>,
    ) -> Unexplained {
        let Overlay { files, links, .. } = &self.overlay;
        let mut wanted = Vec::from_iter(symbols);
        wanted.sort_unstable();
        let mut found = Vec::new();
        for names in wanted.chunk_by(|a, b| a.0 == b.0) {
            let Ok(file) = files.binary_search_by(|it| it.path.cmp(names[0].0)) else { continue };
            for (index, symbol) in files[file].facts.symbols.iter().enumerate() {
                if names.binary_search_by_key(&symbol.qualified_name.as_str(), |it| it.1).is_ok() {
                    found.push(SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(index) });
                }
            }
        }
        Unexplained::of_symbols(files, &self.texts, links, found)
    }

    /// Applies the stored evidence to the syntax rung's edges. Linking began at `clock`.
    pub(crate) fn new(
        scan: &Scan,
        extracted: Extracted,
        (Relinked { links, linked }, clock): (Relinked, Instant),
        evidence: Result<EvidenceStore, Error>,
        last: Option<&Self>,
    ) -> Self {
        let Extracted { files, texts, layout, skipped, config, inputs, mut timings, .. } =
            extracted;
        let (links, agreement) = match &evidence {
            Ok(store) if !store.is_empty() => {
                let syntax = links.into_links();
                let ladder = Ladder::new(&files, &syntax);
                let MergedLinks { mut links, agreement } = ladder.apply_evidence(store);
                links.coverage = ladder.coverage(store);
                (LinkParts(vec![Arc::new(links.into())]), agreement)
            }
            _ => (links, Default::default()),
        };
        timings.link = clock.elapsed();
        let joined = links.0.last().cloned().unwrap_or_default();
        let summary = Summary {
            indexed_at: scan.started,
            head: scan.head.clone(),
            languages: summary::by_language(&files, &links),
            edges: Default::default(),
            agreement,
            frameworks: summary::frameworks(&joined.links),
            endpoints: joined.links.endpoints.len(),
            coverage: summary::coverage(&files, &joined.links),
            joins_languages: false,
            unused_evidence: evidence.err().map(|error| format!("{error}; {}", error.advice())),
            partly_parsed: summary::partly_parsed(&files),
            skipped,
            invalid_text: inputs.invalid(),
            unparsed: texts.iter().map(|text| text.path.clone()).collect(),
            parsed: extracted.parsed,
            linked,
            warnings: layout.warnings.clone(),
            broken_manifests: layout.broken.clone(),
            timings,
            rebuilt: true,
        };
        let overlay = Overlay::new(files, links, last.map(|it| &it.overlay));
        let Extracted { contents, text_hashes, .. } = extracted;
        Self { overlay, summary, texts, layout, config, contents, text_hashes, inputs }
    }
}

impl std::fmt::Debug for Linked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Linked").finish_non_exhaustive()
    }
}
