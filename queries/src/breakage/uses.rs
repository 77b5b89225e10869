//! The uses that had a sure edge, that the edit left alone, and that no longer work.

use std::collections::{BTreeMap, BTreeSet};

use kg_model::{DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, Evidence, ReferenceKind, RepoPath, Rule};
use kg_project::LinkedTree;
use rayon::prelude::*;

use super::pair::{Pair, Site};
use super::removed_files::RemovedFiles;
use super::{arguments, names};

/// The uses that are broken for one reason.
#[derive(Debug)]
pub struct BrokenUses {
    /// A clause that the places can follow, as in "`rate` is gone from tax.py, but is still used".
    pub reason: String,
    /// Each file and line, sorted.
    pub places: Vec<(RepoPath, u32)>,
}

pub fn broken_uses(trees: &[LinkedTree; 2]) -> Vec<BrokenUses> {
    let pair = &Pair::of(trees);
    let RemovedFiles { dangling, replaced } = RemovedFiles::of(pair);
    let edges = pair.before.links.edges.par_iter().filter(|it| !replaced.contains(&it.to.file));
    let of_edges = edges.filter_map(|edge| broken_edge(pair, edge));
    let of_imports = dangling.into_par_iter().filter(|it| is_sure(&it.0.evidence));
    let of_imports = of_imports
        .map(|(_, file, site)| (file_is_gone(&pair.before.files[file.index()].path), site));
    let mut by_reason = BTreeMap::<String, BTreeSet<_>>::new();
    for (reason, (file, position)) in of_edges.chain(of_imports).collect::<Vec<_>>() {
        let path = pair.after.files[file.index()].path.clone();
        by_reason.entry(reason).or_default().insert((path, position.line));
    }
    let found = by_reason.into_iter();
    found.map(|(reason, places)| BrokenUses { reason, places: Vec::from_iter(places) }).collect()
}

fn broken_edge(pair: &Pair, edge: &Edge) -> Option<(String, Site)> {
    use ReferenceKind::{Declaration, InheritedCall};
    let is_use = !matches!(
        edge.kind,
        EdgeKind::Overrides
            | EdgeKind::Dispatches
            | EdgeKind::Loads
            | EdgeKind::References(Declaration | InheritedCall)
    );
    if !is_use
        || !is_sure(&edge.evidence)
        || !pair.old(edge.from.file).language.family().is_resolved()
    {
        return None;
    }
    let site = pair.site_now(edge.from.file, edge.evidence.position)?;
    let (path, name) = (&pair.before.files[edge.to.file.index()].path, names::of(pair, edge));
    if let Some(signature) = arguments::no_longer_fitted(pair, edge, site) {
        return Some((format!("`{signature}` in {path} no longer fits the arguments"), site));
    }
    if pair.edges_at(site).next().is_some() {
        return None;
    }
    let is_gone = pair.symbols_now(edge.to).is_empty();
    let reason = match is_gone {
        true if !names::is_surely_gone(pair, edge, site) => return None,
        true if pair.file_now(edge.to.file).is_none() => file_is_gone(path),
        true => format!("`{name}` is gone from {path}, but is still used"),
        false if !names::is_no_longer_imported(pair, edge, site) => return None,
        false => format!("`{name}` of {path} is no longer imported or exported, but is still used"),
    };
    Some((reason, site))
}

fn file_is_gone(path: &RepoPath) -> String {
    format!("{path} is gone, but is still used")
}

/// The site of a framework's edge, or of one from a type's methods, does not spell its target.
fn is_sure(evidence: &Evidence) -> bool {
    let rule = evidence.rule;
    evidence.confidence >= DEFAULT_MIN_CONFIDENCE
        && !(rule.is_framework() || rule.rests_on_names() || rule.rests_on_arguments())
        && !matches!(rule, Rule::MethodSet | Rule::OtherBuild)
}
