//! Which sites are worth a server's time.

use std::collections::HashSet;

use kg_languages::HasSpec;
use kg_languages::semantics::OutsideResults;
use kg_model::{Family, FileIx, SourceFile, SymbolIx, SymbolKind, SymbolRef, symbol_ids};
use kg_queries::{Focus, SymbolIds};
use kg_resolvers::ladder::{Site, SiteStatus};

/// A site is uncertain if it is unresolved, or has an edge less sure than this.
const CERTAIN: f64 = 0.9;

/// Which sites to take, among those in focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    Uncertain,
    /// Also every site that has an edge into or out of the focus.
    Edges,
    All,
}

/// Selects sites and sorts them: least certain first, calls before other uses, and then file by
/// file. Without a focus, the whole checkout is considered.
pub fn select(
    mut sites: Vec<Site>,
    files: &[SourceFile],
    focus: Option<&Focus>,
    breadth: Breadth,
) -> Vec<Site> {
    let family = |file: FileIx| files[file.index()].facts.language.family();
    let methods = hidden_method_names(files);
    // In some languages the syntax rung takes `x.run()` as external when it cannot infer `x`. That
    // may be wrong if the project has a method `run`.
    let may_be_internal = |site: &Site| {
        (site.is_call && site.targets.is_empty() && site.status != SiteStatus::Settled)
            && methods.contains(&(family(site.place.file), site.name.as_str()))
    };
    let is_uncertain = |site: &Site| site.confidence < CERTAIN || may_be_internal(site);
    let is_wanted = |site: &Site| breadth == Breadth::All || is_uncertain(site);
    match focus {
        None => sites.retain(is_wanted),
        Some(focus) => {
            let (used, using) = (symbols(&focus.used, files), symbols(&focus.using, files));
            let names: HashSet<(Family, &str)> =
                used.iter().map(|&it| (family(it.file), written_name(it, files))).collect();
            sites.retain(|site| {
                let is_inside = using.contains(&site.from);
                let has_edge = site.targets.iter().any(|it| is_inside || used.contains(it));
                let has_name = names.contains(&(family(site.place.file), site.name.as_str()));
                (site.is_call || !focus.calls_only)
                    && ((has_edge && breadth == Breadth::Edges)
                        || ((is_inside || has_edge || has_name) && is_wanted(site)))
            });
        }
    }
    sites.sort_by_cached_key(|site| {
        // Finer steps of confidence would only send the server through each file more often.
        let tenths = (site.confidence.min(CERTAIN) * 10.0) as u8;
        (!is_uncertain(site), !site.is_call, tenths, site.place.file, site.place.position)
    });
    sites
}

fn hidden_method_names(files: &[SourceFile]) -> HashSet<(Family, &str)> {
    let all = files.iter().map(|file| &file.facts);
    let all = all.filter(|it| {
        it.language.spec().rules.semantics.members.outside_results == OutsideResults::External
    });
    let names = all.flat_map(|facts| {
        let methods = facts.symbols.iter().filter(|it| it.kind == SymbolKind::Method);
        methods.map(|it| (facts.language.family(), it.name.as_str()))
    });
    names.collect()
}

fn symbols(ids: &SymbolIds, files: &[SourceFile]) -> HashSet<SymbolRef> {
    let mut found = HashSet::new();
    for (path, wanted) in ids {
        let Ok(at) = files.binary_search_by(|file| file.path.cmp(path)) else { continue };
        let own = symbol_ids(path, &files[at].facts).into_iter().enumerate();
        let own =
            own.filter(|(_, id)| wanted.contains(id)).map(|(symbol, _)| SymbolIx::new(symbol));
        found.extend(own.map(|symbol| SymbolRef { file: FileIx::new(at), symbol }));
    }
    found
}

fn written_name(symbol: SymbolRef, files: &[SourceFile]) -> &str {
    let symbol = symbol.get(files);
    let owner = symbol.qualified_name.rsplit('.').nth(1);
    owner.filter(|_| symbol.kind == SymbolKind::Constructor).unwrap_or(&symbol.name)
}
