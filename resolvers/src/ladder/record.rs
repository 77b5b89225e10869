//! Turns findings into testimony.

use std::collections::BTreeMap;

use kg_model::{FileIx, Rung, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::declarations::Surroundings;
use super::passages::Passage;
use super::testimony::{Account, Claim, Named, Spot, Witness};
use super::{Finding, Ladder, Subject, Target, Testimony};

/// Accounts of text that is gone are kept for when a branch brings it back: this many per file, or
/// as many as it has live ones.
const MIN_SPARE_ACCOUNTS: usize = 16;

/// How findings compare with the syntax rung, by site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Outcomes {
    pub confirmed: u64,
    pub added: u64,
    /// An edge of the syntax rung went to another target than the one found.
    pub refuted: u64,
    /// The site leaves the project, and had no edge.
    pub external: u64,
    /// No symbol was named.
    pub silent: u64,
}

impl Ladder<'_> {
    /// Adds `findings` to `testimony`, in the place of what `rung` said about those sites before.
    ///
    /// # Panics
    /// If `rung` is the syntax rung.
    pub fn record(&self, testimony: &mut Testimony, rung: Rung, findings: &[Finding]) -> Outcomes {
        let witness = Witness::of(rung).expect("only a higher rung testifies");
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for finding in findings {
            by_file.entry(finding.place.file).or_default().push(finding);
        }
        let path = |file: FileIx| self.files[file.index()].path.as_str();
        let mut work: Vec<_> = (by_file.into_iter())
            .map(|(file, found)| {
                (file, found, testimony.files.remove(path(file)).unwrap_or_default())
            })
            .collect();
        work.par_iter_mut().for_each(|(file, findings, accounts)| {
            self.record_in_file(*file, witness, findings, accounts);
        });
        let filled = work.into_iter().filter(|(.., accounts)| !accounts.is_empty());
        testimony.files.extend(filled.map(|(file, _, accounts)| (path(file).to_owned(), accounts)));
        self.outcomes(findings)
    }

    fn outcomes(&self, findings: &[Finding]) -> Outcomes {
        let mut outcomes = self.implementation_outcomes(findings);
        for finding in findings.iter().filter(|it| it.subject != Subject::Implementation) {
            let ruling = self.rule_on(finding);
            *match finding.target {
                Target::NoSymbol | Target::Silent => &mut outcomes.silent,
                _ if !ruling.confirmed.is_empty() => &mut outcomes.confirmed,
                _ if !ruling.refuted.is_empty() => &mut outcomes.refuted,
                Target::External => &mut outcomes.external,
                Target::Symbols(_) if ruling.added.is_empty() => &mut outcomes.silent,
                Target::Symbols(_) => &mut outcomes.added,
            } += 1;
        }
        outcomes
    }

    fn record_in_file(
        &self,
        file: FileIx,
        witness: Witness,
        findings: &[&Finding],
        accounts: &mut Vec<Account>,
    ) {
        let passages = &self.view(file).passages;
        let mut by_passage = BTreeMap::<_, (&Passage, BTreeMap<Spot, Claim>)>::new();
        for finding in findings {
            let Some(passage) = passages.around(finding.place.position.line) else { continue };
            let claim = self.claim_of(finding, passage);
            let entry = by_passage.entry(passage.fingerprint).or_insert((passage, BTreeMap::new()));
            entry.1.insert(claim.spot, claim);
        }
        let mut surroundings = Surroundings::of(self, file);
        // The newest come first, since the first claim about a site is the one that stays.
        for earlier in accounts.iter_mut().rev().filter(|account| account.witness == witness) {
            let Some((passage, claims)) = by_passage.get_mut(&earlier.fingerprint) else {
                continue;
            };
            let is_fresh = self.is_fresh(earlier, passage, &mut surroundings);
            give_way(earlier, claims, is_fresh);
        }
        for (fingerprint, (passage, claims)) in by_passage {
            let claims: Vec<_> = claims.into_values().collect();
            let files = self.files_reached(file, passage, &claims);
            let reached = files.iter().map(|&file| self.key(SymbolRef::module_of(file))).collect();
            let surroundings = surroundings.hash(passage, files);
            accounts.push(Account { fingerprint, witness, reached, surroundings, claims });
        }
        accounts.retain(|account| !account.claims.is_empty());

        let is_live = |account: &Account| passages.with_fingerprint(account.fingerprint).is_some();
        let (mut live, mut spare): (Vec<_>, Vec<_>) = accounts.drain(..).partition(is_live);
        live.sort_by_key(|account| (account.fingerprint, account.witness));
        spare.drain(..spare.len().saturating_sub(live.len().max(MIN_SPARE_ACCOUNTS)));
        accounts.extend(spare.into_iter().chain(live));
    }

    fn claim_of(&self, finding: &Finding, passage: &Passage) -> Claim {
        let position = finding.place.position;
        let lines_down = position.line - passage.lines.start();
        let target = match &finding.target {
            Target::Symbols(symbols) if symbols.is_empty() => Named::Silent,
            Target::Symbols(symbols) => {
                let mut keys: Vec<_> = symbols.iter().map(|&symbol| self.key(symbol)).collect();
                keys.sort_unstable();
                keys.dedup();
                Named::Symbols(keys.into())
            }
            Target::External => Named::External,
            Target::NoSymbol => Named::NoSymbol,
            Target::Silent => Named::Silent,
        };
        let spot = Spot { lines_down, col: position.col, subject: finding.subject };
        Claim { spot, target, syntax_said: self.syntax_says(finding.place) }
    }

    /// In `a().b().c()`, the meaning of `c` depends on the files of `a` and `b` too.
    fn files_reached(&self, file: FileIx, passage: &Passage, claims: &[Claim]) -> Vec<FileIx> {
        let mut files = FxHashSet::default();
        for claim in claims {
            if let Named::Symbols(keys) = &claim.target {
                files.extend(keys.iter().filter_map(|key| Some(self.symbols.get(key)?.file)));
            }
        }
        for site in self.sites_within(file, passage) {
            let edges = site.edges(self).filter(|(_, edge)| super::ruling::is_sure(edge));
            files.extend(edges.map(|(_, edge)| edge.to.file));
        }
        let mut files: Vec<_> = files.into_iter().filter(|&other| other != file).collect();
        files.sort();
        files
    }
}

/// Takes from an earlier account the claims that `claims` replaces. If it is fresh, the others join
/// `claims`. Silence replaces no answer.
fn give_way(earlier: &mut Account, claims: &mut BTreeMap<Spot, Claim>, is_fresh: bool) {
    for claim in std::mem::take(&mut earlier.claims) {
        let newer = claims.get(&claim.spot).map(|newer| &newer.target);
        match newer {
            Some(Named::Silent) if claim.target == Named::Silent => {}
            None | Some(Named::Silent) if is_fresh => drop(claims.insert(claim.spot, claim)),
            None | Some(Named::Silent) => earlier.claims.push(claim),
            Some(_) => {}
        }
    }
}
