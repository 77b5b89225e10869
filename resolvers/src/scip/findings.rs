//! Joins occurrences with the syntax tree's sites, by position.

use std::collections::BTreeMap;

use kg_model::{FileIx, Layout, Place, Position, SymbolKind, SymbolRef};
use rustc_hash::FxHashSet;

use super::Joined;
use super::fit::{Fit, WordContext};
use super::reading::LoadedIndex;
use super::report::{Coverage, Tally, UnmatchedReason};
use super::targets::{IndexedOccurrence, Targets};
use crate::ladder::{Finding, Ladder, Subject, Target};

struct Join<'r, 'a> {
    readings: &'r [LoadedIndex],
    ladder: &'r Ladder<'a>,
    targets: Targets<'r, 'a>,
    findings: Vec<Finding>,
    external: Vec<(Place, String)>,
    unmatched: Tally,
}

pub(super) fn of(readings: &[LoadedIndex], ladder: &Ladder, layout: &Layout) -> Joined {
    let targets = Targets::new(readings, ladder, layout);
    let (findings, external, unmatched) = Default::default();
    let mut join = Join { readings, ladder, targets, findings, external, unmatched };
    readings.iter().for_each(|reading| join.unmatched.merge(&reading.unmatched));
    let mut languages = BTreeMap::new();
    for (file, source) in ladder.files().iter().enumerate() {
        let language = source.facts.language.name();
        let coverage =
            languages.entry(language).or_insert(Coverage { language, ..Coverage::default() });
        join.file(FileIx::new(file), coverage);
    }
    join.implementations();
    Joined {
        findings: join.findings,
        external: join.external,
        indexes: readings.iter().map(|reading| reading.report.clone()).collect(),
        coverage: languages.into_values().filter(|it| it.calls + it.covered_files > 0).collect(),
        unmatched: join.unmatched.into_list(),
    }
}

impl<'r> Join<'r, '_> {
    fn file(&mut self, file: FileIx, coverage: &mut Coverage) {
        let mut uses = BTreeMap::<Position, Vec<IndexedOccurrence<'r>>>::new();
        let mut drifted = Vec::new();
        for (index, reading) in self.readings.iter().enumerate() {
            let Some(marks) = reading.marks.get(&file) else { continue };
            for mark in marks.iter().filter(|mark| !mark.is_definition) {
                uses.entry(mark.position).or_default().push(IndexedOccurrence {
                    index,
                    file,
                    mark,
                });
            }
            drifted.push(self.targets.has_drifted(index, file));
        }
        let is_covered = !drifted.is_empty();
        coverage.files += 1;
        coverage.covered_files += usize::from(is_covered);
        let is_unsettled = is_covered && self.sees_drift(file);
        for (position, is_call) in self.ladder.positions_in(file) {
            let place = Place { file, position };
            let seen = uses.remove(&position);
            // Some indexers leave out builtins such as `len`. Those calls are known to be external,
            // so they do not count against coverage.
            if is_covered && seen.is_none() && self.ladder.is_external(place) {
                continue;
            }
            coverage.calls += usize::from(is_call);
            let outcome = match &seen {
                Some(seen) => self.target_at(seen, is_unsettled),
                None if !is_call || !is_covered => continue,
                None if drifted.contains(&false) => Err(UnmatchedReason::NotInIndex),
                None => Err(UnmatchedReason::ChangedText),
            };
            coverage.covered_calls += usize::from(is_call && outcome.is_ok());
            if outcome == Ok(Target::External) {
                let family = self.ladder.files()[file.index()].facts.language.family();
                let mut all = seen.iter().flatten().filter_map(|&it| self.targets.description(it));
                self.external.extend(all.find_map(|it| it.key(family)).map(|key| (place, key)));
            }
            match outcome {
                Ok(Target::NoSymbol) => {}
                // An external reference with no edge to refute changes nothing. An external call is
                // still recorded, since it changes the call counts.
                Ok(Target::External) if !is_call && !self.ladder.has_edges_at(place) => {}
                Ok(target) => self.findings.push(Finding::at(place, target)),
                Err(UnmatchedReason::NotInIndex) if !is_call => {}
                Err(reason) => {
                    let path = &self.ladder.files()[file.index()].path;
                    self.unmatched.add(reason, || format!("{path}:{}", position.line));
                }
            }
        }
        let hidden = uses.values().filter_map(|seen| self.hidden(seen));
        self.findings.extend(hidden.collect::<Vec<_>>());
    }

    /// Whether the file, or one that it uses, differs from what was indexed.
    fn sees_drift(&self, file: FileIx) -> bool {
        let places = self.ladder.positions_in(file).map(|(position, _)| Place { file, position });
        let used = places.flat_map(|place| self.ladder.syntax_targets(place)).map(|it| it.file);
        let files: FxHashSet<_> = used.chain([file]).collect();
        files
            .into_iter()
            .any(|file| (0..self.readings.len()).any(|it| self.targets.has_drifted(it, file)))
    }

    fn target_at(
        &self,
        seen: &[IndexedOccurrence],
        is_unsettled: bool,
    ) -> Result<Target, UnmatchedReason> {
        let current = seen.iter().filter(|&&it| self.targets.is_current(it));
        let outcomes: Vec<_> = current.map(|&it| self.targets.of(it)).collect();
        let named = outcomes.iter().flatten().flat_map(|target| match target {
            Target::Symbols(symbols) => symbols.as_slice(),
            _ => &[],
        });
        let symbols: Vec<_> = named.copied().collect();
        let has_drifted = seen.iter().any(|it| self.targets.has_drifted(it.index, it.file));
        let target = match outcomes.iter().find(|&outcome| *outcome != Ok(Target::External)) {
            _ if outcomes.is_empty() && has_drifted => return Err(UnmatchedReason::ChangedText),
            _ if outcomes.is_empty() => return Err(UnmatchedReason::NotInIndex),
            _ if !symbols.is_empty() => Target::Symbols(symbols.clone()),
            Some(outcome) => return outcome.clone(),
            None => Target::External,
        };
        // If files have changed since they were indexed, the syntax rung is more up to date, so the
        // index may not contradict it.
        let known = self.ladder.syntax_targets(seen[0].place());
        let contradicts = !known.is_empty() && !known.iter().any(|it| symbols.contains(it));
        if is_unsettled && contradicts { Err(UnmatchedReason::ChangedTarget) } else { Ok(target) }
    }

    /// Finds a use that the syntax tree does not show, such as a call inside a macro.
    fn hidden(&self, seen: &[IndexedOccurrence]) -> Option<Finding> {
        let first = seen.first().filter(|it| it.mark.fit == Fit::Exact)?;
        let (place, context) = (first.place(), first.mark.context);
        // The `Cart` in `impl Cart { … }` is not a use of the type, and neither is a part of an
        // import's path.
        let extensions = &self.ladder.files()[place.file.index()].facts.extensions;
        let extends = || extensions.iter().any(|it| it.position.line == place.position.line);
        let is_use = matches!(context, WordContext::BeforeArguments | WordContext::Other);
        if !is_use
            || self.ladder.symbol_at(place).is_some()
            || self.ladder.imports_on_line(place)
            || extends()
        {
            return None;
        }
        let Target::Symbols(mut symbols) = self.target_at(seen, false).ok()? else { return None };
        let kind = |symbol: &SymbolRef| symbol.get(self.ladder.files()).kind;
        symbols.retain(|symbol| kind(symbol) != SymbolKind::Namespace);
        let is_call =
            context == WordContext::BeforeArguments && kind(symbols.first()?).is_function();
        let subject = if is_call { Subject::HiddenCall } else { Subject::HiddenReference };
        (!symbols.is_empty()).then_some(Finding {
            place,
            target: Target::Symbols(symbols),
            subject,
        })
    }

    fn implementations(&mut self) {
        let mut implemented = BTreeMap::<SymbolRef, Vec<SymbolRef>>::new();
        for (index, reading) in self.readings.iter().enumerate() {
            for &(from, to) in &reading.implementations {
                let [from, to] = [from, to].map(|symbol| self.targets.defined_as(symbol, index));
                if let (&[from], &[to]) = (&from[..], &to[..]) {
                    implemented.entry(from).or_default().push(to);
                }
            }
        }
        self.findings.extend(implemented.into_iter().map(|(from, mut bases)| {
            bases.sort();
            bases.dedup();
            let place = Place { file: from.file, position: from.get(self.ladder.files()).position };
            Finding { place, target: Target::Symbols(bases), subject: Subject::Implementation }
        }));
    }
}
