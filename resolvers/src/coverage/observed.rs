//! Reads stored coverage for the checkout as it is now.

use std::collections::BTreeSet;
use std::sync::Arc;

use kg_model::coverage::{Coverage, Observed};
use kg_model::{FileFacts, SymbolIx, SymbolRef};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::own_lines::OwnLines;
use super::stored::{StoredCoverage, StoredRecord, StoredVersion};
use crate::ladder::{EvidenceStore, Ladder};

impl Ladder<'_> {
    /// What `store` knows of the symbols and tests that the checkout still has.
    pub fn coverage(&self, store: &EvidenceStore) -> Coverage {
        let stored = &store.coverage;
        let symbols: Vec<_> = stored.test_keys().map(|key| self.symbol_with_key(key)).collect();
        let mut tests: Vec<_> = symbols.iter().flatten().copied().collect();
        tests.sort_unstable();
        let index_of =
            |symbol: &Option<_>| Some(tests.binary_search(symbol.as_ref()?).ok()? as u32);
        let indices: Vec<_> = symbols.iter().map(index_of).collect();
        let sets = stored.test_sets.par_iter().map(|set| {
            let mut set: Vec<_> = set.iter().filter_map(|it| indices[it as usize]).collect();
            set.sort_unstable();
            Arc::from(set)
        });
        let sets: Vec<_> = sets.collect();

        let in_file = |(path, records): (&String, &Vec<StoredRecord>)| {
            let file = self.file_at(path)?;
            let own = OwnLines::of(&self.files()[file.index()].facts);
            let observed = records.iter().filter_map(|record| {
                let symbol = self.symbol_with_key(record.key).filter(|it| it.file == file)?;
                observe(symbol, record, &own, &sets)
            });
            Some(observed.collect::<Vec<_>>())
        };
        let mut symbols: Vec<_> = stored.files.par_iter().filter_map(in_file).flatten().collect();
        symbols.sort_unstable_by_key(|it| it.symbol);
        share_equal_sets(&mut symbols);
        Coverage { symbols, tests }
    }
}

impl StoredCoverage {
    /// Whether the file still has a symbol as it was measured. `keys` are those of its symbols.
    pub fn is_about(&self, path: &str, facts: &FileFacts, keys: &[i64]) -> bool {
        let Some(records) = self.files.get(path) else { return false };
        let own = OwnLines::of(facts);
        keys.iter().enumerate().any(|(at, key)| {
            records.binary_search_by_key(key, |it| it.key).is_ok_and(|found| {
                let (_, hashes) = own.of_symbol(SymbolIx::new(at), records[found].is_test());
                !hashes.is_empty() && records[found].versions.iter().any(|it| it.hashes == hashes)
            })
        })
    }
}

fn observe(
    symbol: SymbolRef,
    record: &StoredRecord,
    own: &OwnLines,
    sets: &[Arc<[u32]>],
) -> Option<Observed> {
    let (lines, hashes) = own.of_symbol(symbol.symbol, record.is_test());
    let tests_of = |version: &StoredVersion| &sets[version.test_set as usize];
    let shown = record.versions.iter().find(|it| it.hashes == hashes).or(record.versions.last())?;
    // An older text no longer matters once the tests that ran it are deleted.
    let others = record.versions.iter().filter(|it| it.hashes != shown.hashes);
    let others: Vec<_> = others.filter(|it| !tests_of(it).is_empty()).collect();
    let versions = || others.iter().copied().chain([shown]);
    let tests = match others.is_empty() {
        true => tests_of(shown).clone(),
        false => {
            let all = versions().flat_map(|it| tests_of(it).iter().copied());
            BTreeSet::from_iter(all).into_iter().collect()
        }
    };
    let added: BTreeSet<_> = versions().flat_map(|it| added_lines(&it.hashes, &hashes)).collect();
    let lines_run = shown.lines_run.len() as u32;
    Some(Observed {
        symbol,
        lines_run,
        lines: shown.lines.max(lines_run),
        tests,
        ran_outside_tests: record.ran_outside_tests,
        is_current: versions().all(|it| it.hashes == hashes),
        new_lines: added.into_iter().map(|at| lines[at]).collect(),
    })
}

/// The positions in `new` of the lines that `old` lacks. The equal start and end are set aside
/// first, so that of two equal lines the one in the edited part is the new one.
fn added_lines(old: &[u32], new: &[u32]) -> Vec<usize> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut unused = FxHashMap::<u32, i32>::default();
    old[..old.len() - end].iter().for_each(|&hash| *unused.entry(hash).or_default() += 1);
    let added = (start..).zip(&new[..new.len() - end]).filter(|&(_, &hash)| {
        let count = unused.entry(hash).or_default();
        *count -= 1;
        *count < 0
    });
    added.map(|(at, _)| at).collect()
}

/// Stored sets that differ become equal when tests are deleted. Each is hashed only once.
fn share_equal_sets(symbols: &mut [Observed]) {
    let (mut distinct, mut by_address) = (FxHashSet::<Arc<[u32]>>::default(), FxHashMap::default());
    for observed in symbols {
        let own = observed.tests.clone();
        // The entry holds on to the set, so that no other can get its address.
        let (_, shared) = by_address.entry(Arc::as_ptr(&own)).or_insert_with(|| {
            distinct.insert(own.clone());
            (own.clone(), distinct.get(&own).cloned().unwrap_or(own))
        });
        observed.tests = shared.clone();
    }
}
