//! Puts the likeliest test files first, and bounds those that only a doubtful chain leads to.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use kg_model::RepoPath;

use super::files::{self, TestFile};
use super::reach::Distances;
use super::test_code::TestCode;
use crate::questions::impact::origin::Origin;
use crate::questions::impact::subgraph::Subgraph;

/// Tests up to this doubt are always selected.
const LIKELY_DOUBT: u8 = 3;
/// How many files the tests of the next doubt may add, which is that of a single long shot.
const MAX_LONG_SHOT_FILES: usize = 30;
/// How many files the tests of any greater doubt may add, together with those.
const MAX_UNLIKELY_FILES: usize = 10;

/// The files to run, and how many the bound left out.
pub(super) fn of(
    graph: &Subgraph,
    code: &TestCode,
    origin: &Origin,
    tests: Distances,
    doctests: Vec<TestFile>,
    is_bounded: bool,
) -> (Vec<TestFile>, usize) {
    let mut by_file = files::by_file(graph, &tests);
    let least = |tests: &Distances| tests.iter().map(|it| it.1.doubt).min().unwrap_or_default();
    let mut unlikely = Vec::from_iter(by_file.values().map(least).filter(|&it| it > LIKELY_DOUBT));
    unlikely.sort_unstable();
    // Files of equal doubt go in together or not at all, unless there are no likelier ones.
    let is_too_many = |&(at, &doubt): &(usize, &u8)| {
        at >= if doubt == LIKELY_DOUBT + 1 { MAX_LONG_SHOT_FILES } else { MAX_UNLIKELY_FILES }
    };
    let first_too_many = unlikely.iter().enumerate().find(is_too_many).map(|it| *it.1);
    let has_only_those =
        unlikely.len() == by_file.len() && unlikely.first().copied() == first_too_many;
    let most = match first_too_many {
        _ if !is_bounded => u8::MAX,
        Some(doubt) if has_only_those => doubt,
        Some(doubt) => doubt - 1,
        None => unlikely.last().copied().unwrap_or(LIKELY_DOUBT),
    };
    let all = by_file.len();
    by_file.values_mut().for_each(|tests| tests.retain(|it| it.1.doubt <= most));
    let mut files =
        Vec::from_iter(by_file.into_values().filter_map(|it| TestFile::of(graph, code, it)));

    let changed = BTreeSet::from_iter(origin.changed.iter().map(|&it| &graph[it].path));
    let stems = BTreeSet::from_iter(changed.iter().map(|it| it.stem()));
    let words = BTreeSet::from_iter(changed.iter().copied().flat_map(words_of));
    let rank = |it: &TestFile| {
        // Depth says little about a chain of guesses, so those go by how near their paths are.
        let shared = if it.is_sure() {
            0
        } else {
            words_of(&it.file).filter(|it| words.contains(it)).count()
        };
        let is_namesake = stems.contains(subject_of(it.file.stem()));
        (it.doubt, Reverse(shared), it.ground, it.depth, !is_namesake, Reverse(it.reached))
    };
    files.sort_by_cached_key(rank);
    if is_bounded && has_only_those {
        files.truncate(MAX_UNLIKELY_FILES);
    }
    let left_out = all - files.len();
    files.extend(doctests);
    files.sort_by_cached_key(rank);
    (files, left_out)
}

/// Its folders, and the subject of its name.
fn words_of(path: &RepoPath) -> impl Iterator<Item = &str> {
    path.as_str().rsplit('/').skip(1).chain([subject_of(path.stem())])
}

/// `cart` for `test_cart`, `cart_test` and `cart.spec`.
fn subject_of(stem: &str) -> &str {
    let ends = ["_test", ".test", ".spec", "Test", "Tests"];
    let bare = stem.strip_prefix("test_").or(ends.iter().find_map(|end| stem.strip_suffix(end)));
    bare.unwrap_or(stem)
}
