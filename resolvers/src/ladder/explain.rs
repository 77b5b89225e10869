//! Lists what each rung concluded about a site, for `--explain`.

use std::collections::BTreeMap;

use kg_model::{EdgeKind, Evidence, FileIx, Place, Position, Rung, SymbolRef, UnresolvedReason};

use super::validity::{ValidFinding, deciding};
use super::{EvidenceStore, Ladder, Subject, Target};

/// One conclusion of one rung about a site.
#[derive(Clone, Debug, PartialEq)]
pub struct RungResult {
    pub rung: Rung,
    pub conclusion: Conclusion,
    /// The rung that named another target.
    pub refuted_by: Option<Rung>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Conclusion {
    Edge { to: SymbolRef, evidence: Evidence },
    External,
    Unresolved(UnresolvedReason),
    NoAnswer,
}

impl Ladder<'_> {
    /// What each rung said about each site of `file`, lowest rung first.
    pub fn results_by_site(
        &self,
        store: &EvidenceStore,
        file: FileIx,
    ) -> BTreeMap<Position, Vec<RungResult>> {
        let mut valid = self.valid_findings_in(store, file);
        valid.retain(|valid| valid.finding.subject != Subject::Implementation);
        let mut chains = BTreeMap::new();
        for &position in self.view(file).sites.keys() {
            chains.insert(position, self.syntax_results(Place { file, position }, None));
        }
        for rivals in valid.chunk_by(|a, b| a.topic() == b.topic()) {
            let (place, decided) = (rivals[0].finding.place, deciding(rivals).next());
            let mut chain = self.syntax_results(place, decided);
            chain.extend(rivals.iter().flat_map(|valid| self.higher_results(valid, decided)));
            chain.sort_by_key(|result| result.rung);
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

    fn syntax_results(&self, place: Place, decided: Option<&ValidFinding>) -> Vec<RungResult> {
        let Some(site) = self.site(place) else { return Vec::new() };
        let said =
            |conclusion, refuted_by| RungResult { rung: Rung::Syntax, conclusion, refuted_by };
        let reasons = site.unresolved.iter().map(|&call| self.syntax.unresolved[call].reason);
        let mut chain: Vec<_> = reasons.map(|it| said(Conclusion::Unresolved(it), None)).collect();
        for (index, edge) in site.edges(self) {
            let refuter = decided.filter(|valid| valid.changes.refuted.contains(&index));
            let conclusion = Conclusion::Edge { to: edge.to, evidence: edge.evidence };
            chain.push(said(conclusion, refuter.map(|valid| valid.source.rung())));
        }
        if chain.is_empty() && site.is_call() {
            let refuter = decided.filter(|valid| valid.finding.target != Target::External);
            chain.push(said(Conclusion::External, refuter.map(|valid| valid.source.rung())));
        }
        chain
    }

    fn higher_results(
        &self,
        valid: &ValidFinding,
        decided: Option<&ValidFinding>,
    ) -> Vec<RungResult> {
        let position = valid.finding.place.position;
        let refuter =
            decided.filter(|it| valid.has_target() && it.finding.target != valid.finding.target);
        let refuted_by = refuter.map(|valid| valid.source.rung());
        let said = |conclusion| RungResult { rung: valid.source.rung(), conclusion, refuted_by };
        let edge =
            |to, rule| said(Conclusion::Edge { to, evidence: valid.evidence(rule, position) });
        match valid.finding.target {
            Target::External => vec![said(Conclusion::External)],
            Target::NoSymbol | Target::Silent => vec![said(Conclusion::NoAnswer)],
            Target::Symbols(_) => {
                let confirmed =
                    valid.changes.confirmed.iter().map(|&index| &self.syntax.edges[index]);
                let confirmed = confirmed.map(|it| edge(it.to, Some(it.evidence.rule)));
                confirmed.chain(valid.changes.added.iter().map(|it| edge(it.to, None))).collect()
            }
        }
    }
}
