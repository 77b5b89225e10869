//! What is measured for each rung, and where that is recorded.

use kg_model::Rung;

use crate::judge::{Given, Judgement, Relation};
use crate::tally::{Tally, by_pair, by_site};

/// The scores of the ladder up to one rung.
#[derive(Clone, Copy)]
pub struct Sheet(pub Rung);

pub struct Measure {
    name: &'static str,
    relation: Relation,
    counts_sites: bool,
    /// Counts only what a higher rung gave or confirmed, so that syntax cannot hide a broken join.
    is_alone: bool,
}

const PAIRS: Measure =
    Measure { name: "call pairs", relation: Relation::Calls, counts_sites: false, is_alone: false };
const SITES: Measure = Measure { name: "call sites", counts_sites: true, ..PAIRS };
const PAIRS_ALONE: Measure = Measure { name: "pairs, rung alone", is_alone: true, ..PAIRS };
const EXTENDS: Measure = Measure { name: "extends", relation: Relation::Extends, ..PAIRS };
const IMPLEMENTS: Measure = Measure { name: "implements", relation: Relation::Implements, ..PAIRS };
const IMPORTS: Measure = Measure { name: "imports", relation: Relation::Imports, ..PAIRS };

impl Sheet {
    /// Call pairs come first.
    pub fn measures(self) -> &'static [Measure] {
        match self.0 {
            Rung::Syntax => &[PAIRS, SITES, EXTENDS, IMPLEMENTS, IMPORTS],
            Rung::Scip => &[PAIRS, PAIRS_ALONE, SITES, EXTENDS, IMPLEMENTS],
            Rung::Lsp => &[PAIRS, PAIRS_ALONE, SITES],
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        self.measures().iter().map(|measure| measure.name).collect()
    }

    pub fn file(self) -> String {
        match self.0 {
            Rung::Syntax => "gold-corpus/scores.tsv".to_owned(),
            rung => format!("gold-corpus/scores-{rung}.tsv"),
        }
    }

    pub fn update_command(self) -> String {
        match self.0 {
            Rung::Syntax => "gold-corpus score --update".to_owned(),
            rung => format!("gold-corpus score --rung {rung} --update"),
        }
    }
}

impl Measure {
    pub fn tally(&self, judgement: &Judgement) -> Tally {
        let counts = |given: &Given| {
            given.is_trusted() && !(self.is_alone && given.evidence.resolver == Rung::Syntax)
        };
        let sites = judgement.sites_of(self.relation);
        if self.counts_sites { by_site(sites, counts) } else { by_pair(sites, counts) }
    }
}
