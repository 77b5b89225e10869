//! Saves a rung's findings in the evidence store.

use std::collections::BTreeMap;

use kg_model::{FileIx, Rung, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::declarations::DependencyHasher;
use super::spans::CodeSpan;
use super::store::{HigherRung, Resolution, SpanOffset, SpanRecord, StoredTarget};
use super::{EvidenceStore, Finding, Ladder, Subject, Target};

/// Records of deleted text are kept, since switching branches may bring the text back. Each file
/// keeps this many, or as many as it has live records if that is more.
const MIN_ORPHANED_RECORDS: usize = 16;

/// How findings compare with the syntax rung, by site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FindingCounts {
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
    /// Adds `findings` to `store`, replacing what `rung` said about those sites before.
    ///
    /// # Panics
    /// If `rung` is the syntax rung.
    pub fn record(
        &self,
        store: &mut EvidenceStore,
        rung: Rung,
        findings: &[Finding],
    ) -> FindingCounts {
        let source = HigherRung::of(rung).expect("only a higher rung has evidence to record");
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for finding in findings {
            by_file.entry(finding.place.file).or_default().push(finding);
        }
        let path = |file: FileIx| self.files[file.index()].path.as_str();
        let mut work: Vec<_> = (by_file.into_iter())
            .map(|(file, found)| (file, found, store.files.remove(path(file)).unwrap_or_default()))
            .collect();
        work.par_iter_mut().for_each(|(file, findings, records)| {
            self.record_in_file(*file, source, findings, records);
        });
        let filled = work.into_iter().filter(|(.., records)| !records.is_empty());
        store.files.extend(filled.map(|(file, _, records)| (path(file).to_owned(), records)));
        self.outcomes(findings)
    }

    fn outcomes(&self, findings: &[Finding]) -> FindingCounts {
        let mut outcomes = self.implementation_outcomes(findings);
        for finding in findings.iter().filter(|it| it.subject != Subject::Implementation) {
            let changes = self.changes_for(finding);
            *match finding.target {
                Target::NoSymbol | Target::Silent => &mut outcomes.silent,
                _ if !changes.confirmed.is_empty() => &mut outcomes.confirmed,
                _ if !changes.refuted.is_empty() => &mut outcomes.refuted,
                Target::External => &mut outcomes.external,
                Target::Symbols(_) if changes.added.is_empty() => &mut outcomes.silent,
                Target::Symbols(_) => &mut outcomes.added,
            } += 1;
        }
        outcomes
    }

    fn record_in_file(
        &self,
        file: FileIx,
        source: HigherRung,
        findings: &[&Finding],
        records: &mut Vec<SpanRecord>,
    ) {
        let spans = &self.view(file).spans;
        let mut by_span = BTreeMap::<_, (&CodeSpan, BTreeMap<SpanOffset, Resolution>)>::new();
        for finding in findings {
            let Some(span) = spans.around(finding.place.position.line) else { continue };
            let resolution = self.resolution_of(finding, span);
            let entry = by_span.entry(span.fingerprint).or_insert((span, BTreeMap::new()));
            entry.1.insert(resolution.offset, resolution);
        }
        let mut dependencies = DependencyHasher::of(self, file);
        // Visit the newest records first, because the first resolution that is found for a site is
        // the one that is kept.
        for earlier in records.iter_mut().rev().filter(|record| record.source == source) {
            let Some((span, resolutions)) = by_span.get_mut(&earlier.fingerprint) else {
                continue;
            };
            let is_fresh = self.is_fresh(earlier, span, &mut dependencies);
            supersede(earlier, resolutions, is_fresh);
        }
        for (fingerprint, (span, resolutions)) in by_span {
            let resolutions: Vec<_> = resolutions.into_values().collect();
            let files = self.files_reached(file, span, &resolutions);
            let reached = files.iter().map(|&file| self.key(SymbolRef::module_of(file))).collect();
            let dependencies = dependencies.hash(span, files);
            records.push(SpanRecord { fingerprint, source, reached, dependencies, resolutions });
        }
        records.retain(|record| !record.resolutions.is_empty());

        let is_live = |record: &SpanRecord| spans.with_fingerprint(record.fingerprint).is_some();
        let (mut live, mut orphaned): (Vec<_>, Vec<_>) = records.drain(..).partition(is_live);
        live.sort_by_key(|record| (record.fingerprint, record.source));
        orphaned.drain(..orphaned.len().saturating_sub(live.len().max(MIN_ORPHANED_RECORDS)));
        records.extend(orphaned.into_iter().chain(live));
    }

    fn resolution_of(&self, finding: &Finding, span: &CodeSpan) -> Resolution {
        let position = finding.place.position;
        let lines_down = position.line - span.lines.start();
        let target = match &finding.target {
            Target::Symbols(symbols) if symbols.is_empty() => StoredTarget::Silent,
            Target::Symbols(symbols) => {
                let mut keys: Vec<_> = symbols.iter().map(|&symbol| self.key(symbol)).collect();
                keys.sort_unstable();
                keys.dedup();
                StoredTarget::Symbols(keys.into())
            }
            Target::External => StoredTarget::External,
            Target::NoSymbol => StoredTarget::NoSymbol,
            Target::Silent => StoredTarget::Silent,
        };
        let offset = SpanOffset { lines_down, col: position.col, subject: finding.subject };
        Resolution { offset, target, syntax_targets_hash: self.hash_syntax_targets(finding.place) }
    }

    /// In `a().b().c()`, the meaning of `c` depends on the files of `a` and `b` too.
    fn files_reached(
        &self,
        file: FileIx,
        span: &CodeSpan,
        resolutions: &[Resolution],
    ) -> Vec<FileIx> {
        let mut files = FxHashSet::default();
        for resolution in resolutions {
            if let StoredTarget::Symbols(keys) = &resolution.target {
                files.extend(keys.iter().filter_map(|key| Some(self.symbols.get(key)?.file)));
            }
        }
        for site in self.sites_within(file, span) {
            let edges = site.edges(self).filter(|(_, edge)| super::changes::is_sure(edge));
            files.extend(edges.map(|(_, edge)| edge.to.file));
        }
        let mut files: Vec<_> = files.into_iter().filter(|&other| other != file).collect();
        files.sort();
        files
    }
}

/// Removes from an earlier record the resolutions that `resolutions` replaces. If the record is
/// fresh, its other resolutions move into `resolutions`. A rung that now has no answer does not
/// erase its earlier one.
fn supersede(
    earlier: &mut SpanRecord,
    resolutions: &mut BTreeMap<SpanOffset, Resolution>,
    is_fresh: bool,
) {
    for resolution in std::mem::take(&mut earlier.resolutions) {
        let newer = resolutions.get(&resolution.offset).map(|newer| &newer.target);
        match newer {
            Some(StoredTarget::Silent) if resolution.target == StoredTarget::Silent => {}
            None | Some(StoredTarget::Silent) if is_fresh => {
                drop(resolutions.insert(resolution.offset, resolution))
            }
            None | Some(StoredTarget::Silent) => earlier.resolutions.push(resolution),
            Some(_) => {}
        }
    }
}
