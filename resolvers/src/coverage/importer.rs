//! Joins reports with a checkout, and records the result.

use std::collections::BTreeSet;
use std::path::Path;

use kg_model::{FileIx, Flag, Layout, Role, SourceFile, Symbol, SymbolIx, SymbolRef};
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::attribution::{Attribution, Context, FIRST_TEST, Measured, OUTSIDE_TESTS, UNKNOWN_TEST};
use super::formats::{Item, Report};
use super::overview::Overview;
use super::own_lines::{OwnLines, functions};
use super::placement::{self, Placed, Placement};
use super::records::{Records, Version};
use super::test_names::{NamedTest, Preference, TestNames, without_phase};
use super::{Error, ReportSummary};
use crate::ladder::{EvidenceStore, Ladder};
use crate::path_mapping::Namesakes;

/// Joins any number of reports with one checkout. Their runs add up.
pub struct Importer<'j, 'a> {
    ladder: &'j Ladder<'a>,
    layout: &'j Layout,
    text: &'j dyn Fn(FileIx) -> Option<String>,
    namesakes: Namesakes<'a>,
    names: TestNames<'j, 'a>,
    runs: Runs,
    /// The tests that were named, each with whether the text that ran is the checkout's.
    tests: FxHashMap<SymbolRef, bool>,
    /// Each function that was measured, with whether it ran.
    functions: FxHashMap<SymbolRef, bool>,
}

/// What some reports showed, ready to be stored.
#[derive(Default)]
pub struct Runs {
    records: Records,
    /// The files that were left out. What is stored about them stays as it is.
    changed_paths: FxHashSet<String>,
    /// The keys of the functions that may or may not have been called.
    undecided: FxHashSet<i64>,
    counts: Recorded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Recorded {
    pub tests: usize,
    /// The functions that were measured.
    pub functions: usize,
    /// Those of them that ran.
    pub functions_run: usize,
}

/// The tests of one report.
#[derive(Default)]
struct Contexts {
    by_name: FxHashMap<String, Context>,
    /// Those from [`FIRST_TEST`] on.
    tests: Vec<SymbolRef>,
    by_symbol: FxHashMap<SymbolRef, Context>,
    cases: BTreeSet<(SymbolRef, u32)>,
    unknown: BTreeSet<String>,
}

impl<'j, 'a> Importer<'j, 'a> {
    /// `text` gives the text that a file's facts were extracted from.
    pub fn new(
        ladder: &'j Ladder<'a>,
        layout: &'j Layout,
        text: &'j dyn Fn(FileIx) -> Option<String>,
    ) -> Self {
        Self {
            ladder,
            layout,
            text,
            namesakes: Namesakes::of(ladder),
            names: TestNames::of(ladder),
            runs: Runs::default(),
            tests: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    /// Reads a plain or gzipped report. It is read twice, so it cannot be a pipe. After an error,
    /// nothing of it has been added.
    ///
    /// `prefix` is a folder to add to the front of its paths, or to remove from there. `test` names
    /// the test for whatever the report itself gives to no known test.
    pub fn add(
        &mut self,
        path: &Path,
        prefix: Option<&str>,
        test: Option<&str>,
    ) -> Result<ReportSummary, Error> {
        let Self { ladder, layout, text, ref namesakes, .. } = *self;
        let report = &Report::open(path)?;
        let overview = &Overview::of(report, namesakes)?;
        let placed =
            Placement { ladder, layout, text, namesakes, report, overview }.place(prefix)?;
        let (attributions, contexts) = self.attribute(report, overview, &placed, test)?;

        let (mut fitting, mut changed) = (FxHashSet::default(), FxHashSet::default());
        for place in &placed {
            match place {
                Placed::Fits(file) => _ = fitting.insert(*file),
                Placed::Differs(file, _) => _ = changed.insert(*file),
                Placed::Unknown => {}
            }
        }
        let numbers = self.add_tests(&contexts, &changed);
        for (file, attribution) in attributions.into_iter().flatten() {
            self.add_file(file, attribution.finish(overview.has_test_names), &numbers);
        }
        let changed = changed.into_iter().map(|it| ladder.files()[it.index()].path.to_string());
        self.runs.changed_paths.extend(changed);
        let unknown = placed.iter().zip(&overview.files).filter(|it| *it.0 == Placed::Unknown);
        Ok(ReportSummary {
            format: report.format,
            files: fitting.len(),
            unknown_files: unknown.map(|(_, file)| file.path.as_str()).collect(),
            changed_files: placement::differences(&placed, ladder).into_iter().collect(),
            tests: contexts.tests.len(),
            unknown_tests: contexts.unknown.into_iter().collect(),
        })
    }

    pub fn finish(mut self) -> Runs {
        self.add_helpers();
        let mut tests = Vec::from_iter(self.tests);
        tests.sort_unstable();
        for in_file in tests.chunk_by(|a, b| a.0.file == b.0.file) {
            let file = &self.ladder.files()[in_file[0].0.file.index()];
            let own = OwnLines::of(&file.facts);
            for &(test, is_text_known) in in_file {
                let key = self.ladder.key(test);
                let hashes =
                    if is_text_known { own.of_symbol(test.symbol, true).1 } else { Vec::new() };
                let tests = RoaringBitmap::from([self.runs.records.number_of_test(key)]);
                let record = self.runs.records.record_mut(file.path.as_str(), key);
                record.add(Version { hashes, tests, ..Version::default() });
            }
        }
        let functions_run = self.functions.values().filter(|&&has_run| has_run).count();
        let counts =
            Recorded { tests: tests.len(), functions: self.functions.len(), functions_run };
        Runs { counts, ..self.runs }
    }

    /// Notes the text of the tests' fixtures and helpers. Most reports leave those out, and yet an
    /// edit of one changes what the tests run.
    fn add_helpers(&mut self) {
        let files = self.ladder.files();
        let named = FxHashSet::from_iter(self.tests.keys().map(|it| it.file));
        let families =
            BTreeSet::from_iter(named.iter().map(|it| files[it.index()].facts.language.family()));
        for (at, SourceFile { path, role, facts }) in files.iter().enumerate() {
            let is_case = |it: &Symbol| it.flags.has(Flag::TestCase);
            let is_shared = || {
                *role == Role::Test
                    && families.contains(&facts.language.family())
                    && !facts.symbols.iter().any(is_case)
            };
            let file = FileIx::new(at);
            if self.runs.changed_paths.contains(path.as_str())
                || !(named.contains(&file) || is_shared())
            {
                continue;
            }
            let own = OwnLines::of(facts);
            let helpers = functions(facts)
                .filter(|(_, it)| !is_case(it) && (it.is_test || *role == Role::Test));
            for symbol in helpers.map(|it| SymbolRef { file, symbol: it.0 }) {
                if !self.functions.contains_key(&symbol) && !self.tests.contains_key(&symbol) {
                    let hashes = own.of_symbol(symbol.symbol, false).1;
                    let record =
                        self.runs.records.record_mut(path.as_str(), self.ladder.key(symbol));
                    record.add(Version { hashes, ..Version::default() });
                }
            }
        }
    }

    /// The second pass. It gives one entry for each file of the overview.
    #[allow(clippy::type_complexity, reason = "the result is only taken apart by its one caller")]
    fn attribute(
        &self,
        report: &Report,
        overview: &Overview,
        placed: &[Placed],
        given_test: Option<&str>,
    ) -> Result<(Vec<Option<(FileIx, Attribution<'a>)>>, Contexts), Error> {
        let files = self.ladder.files();
        let attributions = placed.iter().zip(&overview.files).map(|(place, reported)| {
            let Placed::Fits(file) = *place else { return None };
            let (text, facts) = ((self.text)(file)?, &files[file.index()].facts);
            Some((file, Attribution::new(reported, &text, facts, report.format)))
        });
        let mut attributions: Vec<_> = attributions.collect();

        // Of two tests with one name, the one beside the measured files is meant.
        let measured = attributions.iter().flatten().map(|it| &files[it.0.index()].path);
        let folders: FxHashSet<_> = measured.flat_map(|path| path.ancestors()).collect();
        let closeness = |file: FileIx| {
            let shared = files[file.index()].path.ancestors().filter(|it| folders.contains(it));
            shared.count()
        };
        let preference = Preference { namesakes: &self.namesakes, closeness: &closeness };
        let mut contexts = Contexts::default();
        let given =
            given_test.map(|name| contexts.of(name, None, |it| self.names.find(it, preference)));
        let unnamed = given.unwrap_or_else(|| {
            let titles = overview.titles.iter().map(String::as_str).chain(stems(report.path));
            let mut titles = titles.filter(|_| !overview.has_test_names);
            let found = titles.find_map(|title| self.names.find_exactly(title, preference));
            found.map_or(OUTSIDE_TESTS, |test| contexts.add(test))
        });
        let (mut current, mut context) = (None, unnamed);
        report.read(&mut |item| match item {
            Item::File(path) => current = overview.by_path.get(path).copied(),
            Item::Test("") => context = unnamed,
            Item::Test(name) => {
                context = contexts.of(name, given, |it| self.names.find(it, preference))
            }
            _ => {
                if let Some((_, attribution)) = current.and_then(|at| attributions[at].as_mut()) {
                    attribution.add(item, context);
                }
            }
        })?;
        Ok((attributions, contexts))
    }

    /// Returns the number that the records have for each of the report's tests.
    fn add_tests(&mut self, contexts: &Contexts, changed: &FxHashSet<FileIx>) -> Vec<u32> {
        let records = &mut self.runs.records;
        for &(test, case) in &contexts.cases {
            let path = self.ladder.files()[test.file.index()].path.as_str();
            records.record_mut(path, self.ladder.key(test)).cases.insert(case);
            *self.tests.entry(test).or_default() |= !changed.contains(&test.file);
        }
        contexts.tests.iter().map(|&test| records.number_of_test(self.ladder.key(test))).collect()
    }

    fn add_file(&mut self, file: FileIx, measured: Vec<Measured>, numbers: &[u32]) {
        let source = &self.ladder.files()[file.index()];
        let own = OwnLines::of(&source.facts);
        for Measured { symbol, lines, lines_run, contexts } in measured {
            let (at, key) =
                (SymbolRef { file, symbol }, self.ladder.key(SymbolRef { file, symbol }));
            let Some(contexts) = contexts else {
                self.runs.undecided.insert(key);
                continue;
            };
            if symbol != SymbolIx::MODULE {
                *self.functions.entry(at).or_default() |= !contexts.is_empty();
            }
            // The lines that run a declaration are not among the own lines of the code around it.
            // They are counted on from the end of those.
            let (own_lines, hashes) = own.of_symbol(symbol, self.tests.contains_key(&at));
            let first = source.facts[symbol].start_line;
            let offset_of = |line: &u32| match own_lines.binary_search(line) {
                Ok(at) => at as u32,
                Err(_) => own_lines.len() as u32 + line.saturating_sub(first),
            };
            let tests = contexts.iter().filter_map(|it| it.checked_sub(FIRST_TEST));
            let record = self.runs.records.record_mut(source.path.as_str(), key);
            record.ran_outside_tests |= contexts.contains(OUTSIDE_TESTS);
            record.add(Version {
                hashes,
                lines,
                lines_run: lines_run.iter().map(offset_of).collect(),
                tests: tests.map(|at| numbers[at as usize]).collect(),
                has_other_runs: contexts.min().is_some_and(|it| it < FIRST_TEST),
            });
        }
    }
}

impl Runs {
    /// Adds the runs to `store`. They replace what the same tests ran before.
    pub fn record(&self, store: &mut EvidenceStore) -> Recorded {
        store.coverage.update(&self.records, |path, key| {
            self.changed_paths.contains(path) || self.undecided.contains(&key)
        });
        self.counts
    }
}

impl Contexts {
    /// The context for a test's name. A name that `find` does not know gets `fallback`, if any.
    fn of(
        &mut self,
        name: &str,
        fallback: Option<Context>,
        find: impl FnOnce(&str) -> Option<NamedTest>,
    ) -> Context {
        let name = without_phase(name);
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let context = find(name).map(|test| self.add(test)).or(fallback).unwrap_or_else(|| {
            self.unknown.insert(name.into());
            UNKNOWN_TEST
        });
        self.by_name.insert(name.into(), context);
        context
    }

    fn add(&mut self, NamedTest { symbol, case }: NamedTest) -> Context {
        self.cases.insert((symbol, case));
        *self.by_symbol.entry(symbol).or_insert_with(|| {
            self.tests.push(symbol);
            FIRST_TEST + self.tests.len() as u32 - 1
        })
    }
}

/// The names that a report's file may give to its test: `TestAdd.out.gz` gives `TestAdd`.
fn stems(report: &Path) -> impl Iterator<Item = &str> {
    let name = report.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let name = name.strip_suffix(".gz").unwrap_or(name);
    name.rsplit_once('.').map(|(stem, _)| stem).into_iter().chain([name])
}
