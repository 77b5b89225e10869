//! Applies testimony to the syntax rung's edges.

use std::collections::BTreeMap;

use kg_model::{CallCounts, Edge, EdgeKind, Links, Rule};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::holding::{Held, deciding};
use super::ruling::Addition;
use super::{Ladder, Subject, Target, Testimony};

#[derive(Debug, Default)]
pub struct Climbed {
    pub links: Links,
    /// By the graph's name for the language, and the syntax rung's rule.
    pub agreement: BTreeMap<(String, Rule), Agreement>,
}

/// How the calls that one rule found fared before a higher rung.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    pub confirmed: u64,
    pub refuted: u64,
}

/// Numbers are positions in the lists of the syntax rung's `Links`.
#[derive(Default)]
struct Removed {
    edges: FxHashSet<usize>,
    unresolved: FxHashSet<usize>,
}

impl Ladder<'_> {
    pub fn climb(&self, testimony: &Testimony) -> Climbed {
        let mut climbed = Climbed { links: self.syntax.clone(), agreement: BTreeMap::new() };
        let mut removed = Removed::default();
        let held: Vec<_> = self.all_files().map(|file| self.held_in(testimony, file)).collect();
        let (implementations, at_sites): (Vec<_>, Vec<_>) = (held.iter())
            .flat_map(|held| deciding(held))
            .partition(|held| held.finding.subject == Subject::Implementation);
        for held in at_sites {
            self.apply(held, &mut climbed.links, &mut removed);
            self.apply_to_bases(held, &mut climbed.links, &mut removed);
            self.recount(held, &mut climbed.links.calls[held.finding.place.file.index()]);
            self.grade(held, &mut climbed.agreement);
        }
        let links = &mut climbed.links;
        remove(&mut links.edges, &removed.edges);
        remove(&mut links.unresolved, &removed.unresolved);
        self.apply_implementations(&implementations, links);
        links.renew_dispatches();
        climbed
    }

    fn apply(&self, held: &Held, links: &mut Links, removed: &mut Removed) {
        let (place, ruling) = (held.finding.place, &held.ruling);
        for &index in &ruling.confirmed {
            let evidence = &mut links.edges[index].evidence;
            *evidence = held.evidence(Some(evidence.rule), place.position);
        }
        removed.edges.extend(&ruling.refuted);
        removed.unresolved.extend(self.site(place).iter().flat_map(|site| &site.unresolved));
        let evidence = held.evidence(None, place.position);
        let edge = |&Addition { from, to, kind }| Edge { from, to, kind, evidence };
        links.edges.extend(ruling.added.iter().map(edge));
    }

    /// The name of a base type is also a reference, so what is said of that holds for the base.
    fn apply_to_bases(&self, held: &Held, links: &mut Links, removed: &mut Removed) {
        let (place, edges) = (held.finding.place, &self.syntax.edges);
        for &index in &self.contents[place.file.index()].bases {
            let base = edges[index];
            if base.evidence.position.line != place.position.line
                || base.evidence.rule == Rule::MethodSet
            {
                continue;
            }
            let is_among = |uses: &[usize]| uses.iter().any(|&it| edges[it].to == base.to);
            if is_among(&held.ruling.confirmed) {
                let evidence = held.evidence(Some(base.evidence.rule), base.evidence.position);
                links.edges[index].evidence = evidence;
            } else if is_among(&held.ruling.refuted) {
                removed.edges.insert(index);
                let evidence = held.evidence(None, base.evidence.position);
                let types = held.ruling.added.iter().filter(|it| self.kind(it.to).is_type());
                links.edges.extend(types.map(|it| Edge { to: it.to, evidence, ..base }));
            }
        }
    }

    fn recount(&self, held: &Held, calls: &mut CallCounts) {
        match self.site(held.finding.place) {
            Some(site) if site.is_call() => {
                let before = match site.edges(self).next() {
                    _ if !site.unresolved.is_empty() => &mut calls.unresolved,
                    Some(_) => &mut calls.internal,
                    None => &mut calls.external,
                };
                *before = before.saturating_sub(1);
            }
            None if held.finding.subject == Subject::HiddenCall => {}
            _ => return,
        }
        match held.finding.target {
            Target::External => calls.external += 1,
            _ => calls.internal += 1,
        }
    }

    fn grade(&self, held: &Held, agreement: &mut BTreeMap<(String, Rule), Agreement>) {
        let language = self.files[held.finding.place.file.index()].facts.language.name();
        let graded = [(&held.ruling.confirmed, true), (&held.ruling.refuted, false)];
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
