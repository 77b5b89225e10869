//! Lists the sites that a higher rung can be asked about.

use kg_model::{FileIx, Name, Place, Rung, SymbolRef};
use rayon::prelude::*;

use super::file::SyntaxSite;
use super::validity::{ValidFinding, deciding};
use super::{EvidenceStore, Ladder, Target};

/// A call or a reference, with the evidence of every rung applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub place: Place,
    pub from: SymbolRef,
    pub name: Name,
    pub is_call: bool,
    pub targets: Vec<SymbolRef>,
    /// The confidence of its weakest edge. It is 0 for an unresolved call, and 1 for any other site
    /// with no edge.
    pub confidence: f64,
    pub is_unresolved: bool,
    pub status: SiteStatus,
}

/// Whether one rung has been asked about a site in its current form, and with what result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteStatus {
    Unasked,
    Silent,
    Settled,
}

impl<'a> Ladder<'a> {
    /// Lists the sites by file and position. [`Site::status`] says whether `rung` has been asked
    /// about each.
    pub fn sites(&self, store: &EvidenceStore, rung: Rung) -> Vec<Site> {
        self.all_files().flat_map_iter(|file| self.sites_in(file, store, rung)).collect()
    }

    fn sites_in(&self, file: FileIx, store: &EvidenceStore, rung: Rung) -> Vec<Site> {
        let valid = self.valid_findings_in(store, file);
        let sites = self.view(file).sites.iter().filter_map(|(&position, site)| {
            let first = valid.partition_point(|it| it.topic() < (position, false));
            let after = valid.partition_point(|it| it.topic() <= (position, false));
            self.describe(Place { file, position }, site, &valid[first..after], rung)
        });
        sites.collect()
    }

    fn describe(
        &self,
        place: Place,
        site: &SyntaxSite<'a>,
        valid: &[ValidFinding],
        rung: Rung,
    ) -> Option<Site> {
        let reference = site.references.first()?;
        let decided = deciding(valid).next();
        let raised = decided.map(|valid| valid.evidence(None, place.position).confidence);
        let mut edges = Vec::new();
        for (index, edge) in site.edges(self) {
            match decided.map(|valid| &valid.changes) {
                Some(changes) if changes.refuted.contains(&index) => {}
                Some(changes) if changes.confirmed.contains(&index) => {
                    edges.extend(raised.map(|it| (edge.to, it)))
                }
                _ => edges.push((edge.to, edge.evidence.confidence)),
            }
        }
        let added = decided.iter().flat_map(|valid| &valid.changes.added);
        edges.extend(added.filter_map(|addition| Some((addition.to, raised?))));
        let is_unresolved = decided.is_none() && !site.unresolved.is_empty();
        let weakest = edges.iter().map(|edge| edge.1).chain(raised).fold(1.0, f64::min);
        let own = valid.iter().filter(|valid| valid.source.rung() == rung);
        let name = self.files[place.file.index()].facts.last_name(reference.expr);
        Some(Site {
            place,
            from: SymbolRef { file: place.file, symbol: reference.from },
            name: name.unwrap_or_default().trim_end_matches('!').into(),
            is_call: site.is_call(),
            targets: edges.iter().map(|edge| edge.0).collect(),
            confidence: if is_unresolved { 0.0 } else { weakest },
            is_unresolved,
            status: own.map(status_of).max().unwrap_or(SiteStatus::Unasked),
        })
    }
}

fn status_of(valid: &ValidFinding) -> SiteStatus {
    match valid.finding.target {
        Target::Symbols(_) | Target::External if !valid.is_outdated => SiteStatus::Settled,
        _ if !valid.is_fresh => SiteStatus::Unasked,
        Target::Silent => SiteStatus::Silent,
        _ => SiteStatus::Settled,
    }
}
