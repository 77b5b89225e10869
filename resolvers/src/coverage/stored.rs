//! Coverage in the form in which the evidence file holds it.
//!
//! These types are part of that file's format, and change only with its version and a migration.

use std::collections::BTreeMap;
use std::ops::Range;

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::records::{Record, Records, Version};

/// Tests are numbered in the order of their records, so those of one file are neighbours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredCoverage {
    /// The records of each path, sorted by key.
    pub(super) files: BTreeMap<String, Vec<StoredRecord>>,
    /// The distinct sets of tests.
    pub(super) test_sets: Vec<TestSet>,
}

/// A [`Record`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredRecord {
    pub key: i64,
    pub cases: Vec<u32>,
    pub ran_outside_tests: bool,
    pub versions: Vec<StoredVersion>,
}

/// A [`Version`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredVersion {
    pub hashes: Vec<u32>,
    pub lines: u32,
    pub lines_run: Vec<u32>,
    /// An index into [`StoredCoverage::test_sets`].
    pub test_set: u32,
    pub has_other_runs: bool,
}

/// Stretches of tests, each as the number of tests skipped before it and the number in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct TestSet(Vec<(u32, u32)>);

impl StoredCoverage {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn symbols(&self) -> usize {
        self.files.values().map(Vec::len).sum()
    }

    /// Whether every index in it leads somewhere. The rest of the code relies on this.
    pub fn is_sound(&self) -> bool {
        let keys: FxHashSet<_> = self.test_keys().collect();
        let is_in_range = |set: &TestSet| {
            let lengths = set.0.iter().map(|&(gap, length)| u64::from(gap) + u64::from(length));
            lengths.sum::<u64>() <= keys.len() as u64
        };
        let mut versions = self.files.values().flatten().flat_map(|it| &it.versions);
        keys.len() == self.test_keys().count()
            && self.test_sets.iter().all(is_in_range)
            && versions.all(|it| (it.test_set as usize) < self.test_sets.len())
    }

    /// Adds `newer` as a later import would.
    pub fn merge(&mut self, newer: &Self) {
        if !newer.is_empty() {
            self.update(&newer.unpack(), |_, _| false);
        }
    }

    /// See [`Records::update`].
    pub(super) fn update(&mut self, newer: &Records, is_unseen: impl Fn(&str, i64) -> bool) {
        let mut records = self.unpack();
        records.update(newer, is_unseen);
        *self = Self::pack(records);
    }

    /// The key of each test, in the order of their numbers.
    pub(super) fn test_keys(&self) -> impl Iterator<Item = i64> {
        self.files.values().flatten().filter(|it| it.is_test()).map(|it| it.key)
    }

    fn unpack(&self) -> Records {
        let sets: Vec<RoaringBitmap> =
            self.test_sets.iter().map(|it| it.iter().collect()).collect();
        let version = |stored: &StoredVersion| Version {
            hashes: stored.hashes.clone(),
            lines: stored.lines,
            lines_run: stored.lines_run.iter().copied().collect(),
            tests: sets[stored.test_set as usize].clone(),
            has_other_runs: stored.has_other_runs,
        };
        let record = |stored: &StoredRecord| {
            let cases = stored.cases.iter().copied().collect();
            let versions = stored.versions.iter().map(version).collect();
            (stored.key, Record { cases, ran_outside_tests: stored.ran_outside_tests, versions })
        };
        let files =
            self.files.iter().map(|(path, it)| (path.clone(), it.iter().map(record).collect()));
        Records { files: files.collect(), tests: self.test_keys().zip(0..).collect() }
    }

    /// Equal records give equal results, in whatever order their tests were numbered.
    fn pack(Records { files, tests }: Records) -> Self {
        let mut numbers = vec![0; tests.len()];
        let named = files.values().flatten().filter(|(_, record)| !record.cases.is_empty());
        named.zip(0..).for_each(|((key, _), number)| numbers[tests[key] as usize] = number);
        let mut sets = FxHashMap::default();
        let mut version = |version: Version| {
            let set = TestSet::of(version.tests.iter().map(|at| numbers[at as usize]).collect());
            let next = sets.len() as u32;
            StoredVersion {
                hashes: version.hashes,
                lines: version.lines,
                lines_run: version.lines_run.into_iter().collect(),
                test_set: *sets.entry(set).or_insert(next),
                has_other_runs: version.has_other_runs,
            }
        };
        let mut record = |(key, record): (i64, Record)| StoredRecord {
            key,
            cases: record.cases.into_iter().collect(),
            ran_outside_tests: record.ran_outside_tests,
            versions: record.versions.into_iter().map(&mut version).collect(),
        };
        let files = files.into_iter().filter(|(_, records)| !records.is_empty());
        let files =
            files.map(|(path, it)| (path, it.into_iter().map(&mut record).collect())).collect();
        let mut sets = Vec::from_iter(sets);
        sets.sort_unstable_by_key(|(_, at)| *at);
        Self { files, test_sets: sets.into_iter().map(|(set, _)| set).collect() }
    }
}

impl StoredRecord {
    pub fn is_test(&self) -> bool {
        !self.cases.is_empty()
    }
}

impl TestSet {
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let stretches = self.0.iter().scan(0, |next, &(gap, length)| {
            let start = *next + gap;
            *next = start + length;
            Some(Range { start, end: *next })
        });
        stretches.flatten()
    }

    fn of(mut tests: Vec<u32>) -> Self {
        tests.sort_unstable();
        let stretches = tests.chunk_by(|a, b| a + 1 == *b).scan(0, |next, stretch| {
            let gap = stretch[0] - *next;
            *next = stretch[0] + stretch.len() as u32;
            Some((gap, stretch.len() as u32))
        });
        Self(stretches.collect())
    }
}
