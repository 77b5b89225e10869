//! Merges evidence from another checkout, and counts how much of it is valid in this one.

use std::collections::BTreeSet;

use kg_model::{FileFacts, RepoPath, Rung, node_key, symbol_ids};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spans::CodeSpans;
use super::store::SpanRecord;
use super::validity::ValidFinding;
use super::{EvidenceStore, Ladder};

/// How many stored sites still have their text and targets in the checkout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValidCounts {
    pub in_full: usize,
    /// Sites that depend on a declaration which has changed.
    pub outdated: usize,
}

impl EvidenceStore {
    /// The paths of the files that have evidence, sorted.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        let resolved = self.files.keys().map(String::as_str);
        BTreeSet::from_iter(resolved.chain(self.coverage.paths())).into_iter()
    }

    /// How many sites have evidence from `rung`.
    pub fn sites(&self, rung: Rung) -> usize {
        let in_file = |records: &Vec<SpanRecord>| {
            let own = records.iter().filter(|record| record.source.rung() == rung);
            let offsets = own.flat_map(|it| {
                it.resolutions.iter().map(|resolution| (it.fingerprint, resolution.offset))
            });
            FxHashSet::from_iter(offsets).len()
        };
        self.files.values().map(in_file).sum()
    }

    /// Whether the file still contains any span that has evidence, or any symbol as it was measured.
    pub fn is_about(&self, path: &RepoPath, facts: &FileFacts) -> bool {
        let records = self.files.get(path.as_str());
        if records.is_none() && !self.has_coverage() {
            return false;
        }
        let keys: Vec<_> = symbol_ids(path, facts).iter().map(|id| node_key(id)).collect();
        let has_span = |records: &Vec<SpanRecord>| {
            let spans = CodeSpans::of(facts, &keys);
            records.iter().any(|record| spans.with_fingerprint(record.fingerprint).is_some())
        };
        records.is_some_and(has_span) || self.coverage.is_about(path.as_str(), facts, &keys)
    }

    /// Like [`EvidenceStore::merge`], but a test that both have keeps the coverage that it has here.
    pub fn merge_older(&mut self, mut other: Self) {
        std::mem::swap(&mut self.coverage, &mut other.coverage);
        self.merge(other);
    }

    /// Adds the resolutions of `other` that are not here yet. They count as older, so an existing
    /// resolution wins against an equally good new one. Its coverage counts as a later import, and
    /// replaces what the same tests ran.
    pub fn merge(&mut self, other: Self) {
        self.coverage.merge(&other.coverage);
        for (path, uses) in other.external {
            self.external.entry(path).or_insert(uses);
        }
        for (path, mut added) in other.files {
            let present = self.files.remove(&path).unwrap_or_default();
            let mut by_text = FxHashMap::<_, Vec<_>>::default();
            for record in &present {
                by_text.entry(record.fingerprint).or_default().push(record);
            }
            for record in &mut added {
                for known in by_text.get(&record.fingerprint).into_iter().flatten() {
                    record.leave_out(known);
                }
            }
            added.retain(|record| !record.resolutions.is_empty());
            added.extend(present);
            if !added.is_empty() {
                self.files.insert(path, added);
            }
        }
    }
}

impl SpanRecord {
    fn leave_out(&mut self, known: &Self) {
        if (self.source, self.dependencies) == (known.source, known.dependencies) {
            self.resolutions.retain(|resolution| {
                let at = known.resolutions.binary_search_by_key(&resolution.offset, |it| it.offset);
                !at.is_ok_and(|at| known.resolutions[at] == *resolution)
            });
        }
    }
}

impl Ladder<'_> {
    /// Counts how much of the evidence from `rung` in `store` applies to this checkout.
    pub fn count_valid(&self, store: &EvidenceStore, rung: Rung) -> ValidCounts {
        let in_file = |file| {
            let mut valid = self.valid_findings_in(store, file);
            valid.retain(|valid| valid.source.rung() == rung);
            let sites =
                valid.chunk_by(|a, b| a.topic() == b.topic()).filter_map(<[ValidFinding]>::last);
            sites.map(|valid| valid.is_outdated).collect::<Vec<_>>()
        };
        let sites: Vec<_> = self.all_files().flat_map_iter(in_file).collect();
        let outdated = sites.iter().filter(|&&is_outdated| is_outdated).count();
        ValidCounts { in_full: sites.len() - outdated, outdated }
    }
}
