//! The chain of witnesses behind a site's edges.

use std::collections::BTreeMap;

use kg_model::{EdgeKind, Evidence, FileIx, Place, Position, Rung, SymbolRef, UnresolvedReason};

use super::holding::{Held, deciding};
use super::{Ladder, Subject, Target, Testimony};

/// One thing that one rung said about a site.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub rung: Rung,
    pub stance: Stance,
    /// The rung that named another target.
    pub refuted_by: Option<Rung>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stance {
    Edge { to: SymbolRef, evidence: Evidence },
    External,
    Unresolved(UnresolvedReason),
    NoAnswer,
}

impl Ladder<'_> {
    /// What each rung said about each site of `file`, lowest rung first.
    pub fn witnesses(
        &self,
        testimony: &Testimony,
        file: FileIx,
    ) -> BTreeMap<Position, Vec<Statement>> {
        let mut held = self.held_in(testimony, file);
        held.retain(|held| held.finding.subject != Subject::Implementation);
        let mut chains = BTreeMap::new();
        for &position in self.view(file).sites.keys() {
            chains.insert(position, self.syntax_statements(Place { file, position }, None));
        }
        for rivals in held.chunk_by(|a, b| a.topic() == b.topic()) {
            let (place, decided) = (rivals[0].finding.place, deciding(rivals).next());
            let mut chain = self.syntax_statements(place, decided);
            chain.extend(rivals.iter().flat_map(|held| self.higher_statements(held, decided)));
            chain.sort_by_key(|statement| statement.rung);
            // Merged evidence can say the same thing twice.
            chain.dedup();
            chains.insert(place.position, chain);
        }
        chains
    }

    /// The calls that the syntax rung found, which higher rungs may since have refuted.
    pub fn syntax_calls(&self) -> impl Iterator<Item = &kg_model::Edge> {
        self.syntax.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls)
    }

    fn syntax_statements(&self, place: Place, decided: Option<&Held>) -> Vec<Statement> {
        let Some(site) = self.site(place) else { return Vec::new() };
        let said = |stance, refuted_by| Statement { rung: Rung::Syntax, stance, refuted_by };
        let reasons = site.unresolved.iter().map(|&call| self.syntax.unresolved[call].reason);
        let mut chain: Vec<_> = reasons.map(|it| said(Stance::Unresolved(it), None)).collect();
        for (index, edge) in site.edges(self) {
            let refuter = decided.filter(|held| held.ruling.refuted.contains(&index));
            let stance = Stance::Edge { to: edge.to, evidence: edge.evidence };
            chain.push(said(stance, refuter.map(|held| held.witness.rung())));
        }
        if chain.is_empty() && site.is_call() {
            let refuter = decided.filter(|held| held.finding.target != Target::External);
            chain.push(said(Stance::External, refuter.map(|held| held.witness.rung())));
        }
        chain
    }

    fn higher_statements(&self, held: &Held, decided: Option<&Held>) -> Vec<Statement> {
        let position = held.finding.place.position;
        let refuter =
            decided.filter(|it| held.speaks() && it.finding.target != held.finding.target);
        let refuted_by = refuter.map(|held| held.witness.rung());
        let said = |stance| Statement { rung: held.witness.rung(), stance, refuted_by };
        let edge = |to, rule| said(Stance::Edge { to, evidence: held.evidence(rule, position) });
        match held.finding.target {
            Target::External => vec![said(Stance::External)],
            Target::NoSymbol | Target::Silent => vec![said(Stance::NoAnswer)],
            Target::Symbols(_) => {
                let confirmed =
                    held.ruling.confirmed.iter().map(|&index| &self.syntax.edges[index]);
                let confirmed = confirmed.map(|it| edge(it.to, Some(it.evidence.rule)));
                confirmed.chain(held.ruling.added.iter().map(|it| edge(it.to, None))).collect()
            }
        }
    }
}
