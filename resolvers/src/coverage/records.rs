//! Coverage by symbol, in the form in which imports are added up.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::test_names::WHOLE;

#[derive(Clone, Default)]
pub(super) struct Records {
    /// By path, and then by the symbol's key.
    pub files: BTreeMap<String, BTreeMap<i64, Record>>,
    /// The number that stands for each test in [`Version::tests`], by its symbol's key.
    pub tests: FxHashMap<i64, u32>,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    /// For a test, the cases of it that were imported. Empty for any other symbol.
    pub cases: BTreeSet<u32>,
    pub ran_outside_tests: bool,
    /// Oldest first. An older one stays while a test that ran it has not been imported again.
    pub versions: Vec<Version>,
}

/// One text of a symbol, and what ran it.
#[derive(Clone, Default)]
pub(super) struct Version {
    /// Those of its own lines. Empty if the text that ran is not known.
    pub hashes: Vec<u32>,
    pub lines: u32,
    /// Each counted from the first of `hashes`.
    pub lines_run: BTreeSet<u32>,
    pub tests: RoaringBitmap,
    /// It also ran outside tests, or in a test that kg does not know.
    pub has_other_runs: bool,
}

impl Records {
    pub fn record_mut(&mut self, path: &str, key: i64) -> &mut Record {
        self.files.entry(path.into()).or_default().entry(key).or_default()
    }

    pub fn number_of_test(&mut self, key: i64) -> u32 {
        let next = self.tests.len() as u32;
        *self.tests.entry(key).or_insert(next)
    }

    /// Adds `newer`, which replaces what its tests ran before. `is_unseen` is true for the path and
    /// key of a symbol about which `newer` could not tell, so that it keeps its earlier tests.
    pub fn update(&mut self, newer: &Self, is_unseen: impl Fn(&str, i64) -> bool) {
        let rerun = self.forget_cases_of_rerun_tests(newer);
        for (path, records) in &mut self.files {
            let seen = records.iter_mut().filter(|(key, _)| !is_unseen(path, **key));
            for version in seen.flat_map(|(_, record)| &mut record.versions) {
                version.tests -= &rerun;
                if version.tests.is_empty() && !version.has_other_runs {
                    version.lines_run.clear();
                }
            }
        }
        let mut numbers = vec![0; newer.tests.len()];
        newer.tests.iter().for_each(|(&key, &at)| numbers[at as usize] = self.number_of_test(key));
        for (path, records) in &newer.files {
            let own = self.files.entry(path.clone()).or_default();
            for (&key, record) in records {
                let own = own.entry(key).or_default();
                own.cases.extend(&record.cases);
                own.ran_outside_tests |= record.ran_outside_tests;
                for version in &record.versions {
                    let tests = version.tests.iter().map(|at| numbers[at as usize]).collect();
                    own.add(Version { tests, ..version.clone() });
                }
            }
        }
        for (path, records) in &mut self.files {
            records.values_mut().for_each(Record::drop_replaced_versions);
            // A function that its file no longer has is kept only for what ran it.
            let has_lines = |record: &Record| record.versions.iter().any(|it| it.lines > 0);
            if let Some(measured) = newer.files.get(path).filter(|it| it.values().any(has_lines)) {
                records.retain(|key, record| measured.contains_key(key) || !record.is_idle());
            }
        }
    }

    /// Returns the tests whose earlier runs `newer` replaces. It does not replace a test of which
    /// it has only some cases, since `test_add[1]` and `test_add[2]` may be in different shards.
    fn forget_cases_of_rerun_tests(&mut self, newer: &Self) -> RoaringBitmap {
        let mut rerun = RoaringBitmap::new();
        for (path, records) in &newer.files {
            for (key, record) in records.iter().filter(|(_, it)| !it.cases.is_empty()) {
                let earlier = self.files.get_mut(path).and_then(|it| it.get_mut(key));
                let (Some(earlier), Some(&number)) = (earlier, self.tests.get(key)) else {
                    continue;
                };
                let own_texts = || earlier.versions.iter().filter(|it| it.tests.contains(number));
                let is_edited = !record
                    .versions
                    .iter()
                    .any(|new| own_texts().any(|it| it.hashes == new.hashes));
                if is_edited
                    || record.cases.contains(&WHOLE)
                    || record.cases.is_superset(&earlier.cases)
                {
                    earlier.cases.clear();
                    rerun.insert(number);
                }
            }
        }
        rerun
    }
}

impl Record {
    /// Adds the runs of `version` to those of the same text, which becomes the newest.
    pub fn add(&mut self, mut version: Version) {
        if let Some(at) = self.versions.iter().position(|it| it.hashes == version.hashes) {
            let earlier = self.versions.remove(at);
            version.lines_run.extend(earlier.lines_run);
            version.lines = version.lines.max(earlier.lines);
            version.tests |= earlier.tests;
            version.has_other_runs |= earlier.has_other_runs;
        }
        self.versions.push(version);
    }

    fn drop_replaced_versions(&mut self) {
        let newest = self.versions.pop();
        self.versions.retain(|version| !version.tests.is_empty());
        self.versions.extend(newest);
    }

    /// Whether nothing is known to have run it.
    fn is_idle(&self) -> bool {
        let is_idle = |it: &Version| it.tests.is_empty() && !it.has_other_runs;
        self.cases.is_empty() && !self.ran_outside_tests && self.versions.iter().all(is_idle)
    }
}
