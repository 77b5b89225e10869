//! Applies stored evidence to the syntax rung's edges.

use std::collections::BTreeMap;

use kg_model::{CallCounts, Edge, EdgeKind, Links, Rule};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::changes::Addition;
use super::validity::{ValidFinding, deciding};
use super::{EvidenceStore, Ladder, Subject, Target};

#[derive(Debug, Default)]
pub struct MergedLinks {
    pub links: Links,
    /// By the graph's name for the language, and the syntax rung's rule.
    pub agreement: BTreeMap<(String, Rule), Agreement>,
}

/// How many of the calls that one rule found were confirmed or refuted by a higher rung.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    pub confirmed: u64,
    pub refuted: u64,
}

/// The edges and unresolved calls to remove, as indices into the syntax rung's `Links`.
#[derive(Default)]
struct Removed {
    edges: FxHashSet<usize>,
    unresolved: FxHashSet<usize>,
}

impl Ladder<'_> {
    pub fn apply_evidence(&self, store: &EvidenceStore) -> MergedLinks {
        let mut merged = MergedLinks { links: self.syntax.clone(), agreement: BTreeMap::new() };
        let mut removed = Removed::default();
        let valid: Vec<_> =
            self.all_files().map(|file| self.valid_findings_in(store, file)).collect();
        let (implementations, at_sites): (Vec<_>, Vec<_>) = (valid.iter())
            .flat_map(|valid| deciding(valid))
            .partition(|valid| valid.finding.subject == Subject::Implementation);
        for valid in at_sites {
            self.apply(valid, &mut merged.links, &mut removed);
            self.apply_to_bases(valid, &mut merged.links, &mut removed);
            self.recount(valid, &mut merged.links.calls[valid.finding.place.file.index()]);
            self.grade(valid, &mut merged.agreement);
        }
        let links = &mut merged.links;
        remove(&mut links.edges, &removed.edges);
        remove(&mut links.unresolved, &removed.unresolved);
        self.apply_implementations(&implementations, links);
        links.renew_dispatches();
        merged
    }

    fn apply(&self, valid: &ValidFinding, links: &mut Links, removed: &mut Removed) {
        let (place, changes) = (valid.finding.place, &valid.changes);
        for &index in &changes.confirmed {
            let evidence = &mut links.edges[index].evidence;
            *evidence = valid.evidence(Some(evidence.rule), place.position);
        }
        removed.edges.extend(&changes.refuted);
        removed.unresolved.extend(self.site(place).iter().flat_map(|site| &site.unresolved));
        let evidence = valid.evidence(None, place.position);
        let edge = |&Addition { from, to, kind }| Edge { from, to, kind, evidence };
        links.edges.extend(changes.added.iter().map(edge));
    }

    /// In `class A(Base)`, `Base` is a reference as well as a base type. So a finding about the
    /// reference also confirms or refutes the `EXTENDS` edge.
    fn apply_to_bases(&self, valid: &ValidFinding, links: &mut Links, removed: &mut Removed) {
        let (place, edges) = (valid.finding.place, &self.syntax.edges);
        for &index in &self.file_links[place.file.index()].bases {
            let base = edges[index];
            if base.evidence.position.line != place.position.line
                || base.evidence.rule == Rule::MethodSet
            {
                continue;
            }
            let is_among = |uses: &[usize]| uses.iter().any(|&it| edges[it].to == base.to);
            if is_among(&valid.changes.confirmed) {
                let evidence = valid.evidence(Some(base.evidence.rule), base.evidence.position);
                links.edges[index].evidence = evidence;
            } else if is_among(&valid.changes.refuted) {
                removed.edges.insert(index);
                let evidence = valid.evidence(None, base.evidence.position);
                let types = valid.changes.added.iter().filter(|it| self.kind(it.to).is_type());
                links.edges.extend(types.map(|it| Edge { to: it.to, evidence, ..base }));
            }
        }
    }

    fn recount(&self, valid: &ValidFinding, calls: &mut CallCounts) {
        match self.site(valid.finding.place) {
            Some(site) if site.is_call() => {
                let before = match site.edges(self).next() {
                    _ if !site.unresolved.is_empty() => &mut calls.unresolved,
                    Some(_) => &mut calls.internal,
                    None => &mut calls.external,
                };
                *before = before.saturating_sub(1);
            }
            None if valid.finding.subject == Subject::HiddenCall => {}
            _ => return,
        }
        match valid.finding.target {
            Target::External => calls.external += 1,
            _ => calls.internal += 1,
        }
    }

    fn grade(&self, valid: &ValidFinding, agreement: &mut BTreeMap<(String, Rule), Agreement>) {
        let language = self.files[valid.finding.place.file.index()].facts.language.name();
        let graded = [(&valid.changes.confirmed, true), (&valid.changes.refuted, false)];
        for (edges, is_confirmed) in graded {
            let edges = edges.iter().map(|&index| &self.syntax.edges[index]);
            for call in edges.filter(|edge| edge.kind == EdgeKind::Calls) {
                let tally = agreement.entry((language.to_owned(), call.evidence.rule)).or_default();
                *(if is_confirmed { &mut tally.confirmed } else { &mut tally.refuted }) += 1;
            }
        }
    }
}

fn remove<T>(list: &mut Vec<T>, positions: &FxHashSet<usize>) {
    let mut numbers = 0..;
    list.retain(|_| numbers.next().is_some_and(|at| !positions.contains(&at)));
}
