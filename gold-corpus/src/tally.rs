//! Counts right, wrong and missed edges.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;

use kg_model::Rule;

use crate::judge::{Given, Judgement, Place, Relation, Site};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub precision: Share,
    pub recall: Share,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub part: u64,
    pub whole: u64,
}

/// One rule's record for one relation, whatever its confidence.
#[derive(Default)]
pub struct RuleTally {
    pub sites: Tally,
    pub pairs: Tally,
}

/// Each call site counts.
pub fn by_site<'a>(sites: impl Iterator<Item = &'a Site>, keep: impl Fn(&Given) -> bool) -> Tally {
    let mut tally = Tally::default();
    for site in sites {
        tally += compare(&[site], &keep);
    }
    tally
}

/// All calls from one caller to one callee count once.
pub fn by_pair<'a>(sites: impl Iterator<Item = &'a Site>, keep: impl Fn(&Given) -> bool) -> Tally {
    let mut sites: Vec<_> = sites.collect();
    sites.sort_by_key(|site| site.from);
    let mut tally = Tally::default();
    for caller in sites.chunk_by(|a, b| a.from == b.from) {
        tally += compare(caller, &keep);
    }
    tally
}

/// By the language of the file where the edge starts, which need not be its project's.
pub fn by_rule<'a>(
    judgements: impl Iterator<Item = &'a Judgement>,
) -> BTreeMap<(&'static str, Relation, Rule), RuleTally> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (project, judgement) in judgements.enumerate() {
        for site in &judgement.sites {
            if let Some(file) = judgement.files.get(site.from.file) {
                let key = (file.facts.language.name(), site.relation);
                groups.entry(key).or_default().push((project, site));
            }
        }
    }
    let mut tallies = BTreeMap::<_, RuleTally>::new();
    for ((language, relation), group) in groups {
        let used = group.iter().flat_map(|(_, site)| &site.given).map(|given| given.evidence.rule);
        for rule in used.collect::<BTreeSet<_>>() {
            let keep = |given: &Given| given.evidence.rule == rule;
            let tally = tallies.entry((language, relation, rule)).or_default();
            for project in group.chunk_by(|a, b| a.0 == b.0) {
                let sites = project.iter().map(|&(_, site)| site);
                tally.sites += by_site(sites.clone(), keep);
                tally.pairs += by_pair(sites, keep);
            }
        }
    }
    tallies
}

impl Share {
    pub fn is_below(self, other: Self) -> bool {
        self.part * other.whole < other.part * self.whole
    }

    /// Rounded down, so that only a perfect score reads 1.000.
    pub fn figure(self) -> String {
        match (self.part * 1000).checked_div(self.whole) {
            Some(thousandths) => format!("{}.{:03}", thousandths / 1000, thousandths % 1000),
            None => "-".to_owned(),
        }
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        self.part += other.part;
        self.whole += other.whole;
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.precision += other.precision;
        self.recall += other.recall;
    }
}

/// Compares the targets of `sites` as two sets.
fn compare(sites: &[&Site], keep: impl Fn(&Given) -> bool) -> Tally {
    let mut expected: Vec<&[Place]> = Vec::new();
    let mut given = Vec::new();
    for site in sites {
        expected.extend(site.expected.iter().map(Vec::as_slice));
        given.extend(site.given.iter().filter(|edge| keep(edge)).map(|edge| edge.target));
    }
    expected.sort_by_key(|&declarations| (declarations.len(), declarations));
    expected.dedup();

    // Edges to several declarations of one target are one edge.
    let true_target = |place| expected.iter().position(|it| it.contains(&place)).ok_or(place);
    let mut edges: Vec<_> = given.iter().copied().map(true_target).collect();
    edges.sort();
    edges.dedup();
    let right = edges.iter().filter(|edge| edge.is_ok()).count();
    let precision = Share { part: right as u64, whole: edges.len() as u64 };

    let mut recall = Share::default();
    for declarations in &expected {
        // Whoever finds `a` has found `a|b` too.
        let mut smaller = expected.iter().take_while(|other| other.len() < declarations.len());
        if !smaller.any(|other| other.iter().all(|place| declarations.contains(place))) {
            recall.whole += 1;
            recall.part += u64::from(declarations.iter().any(|place| given.contains(place)));
        }
    }
    Tally { precision, recall }
}
