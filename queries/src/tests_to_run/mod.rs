//! The test files that a change can fail, likeliest first, and the commands that run them.

mod answer;
mod conventions;
mod doctests;
mod reach;
mod runners;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use kg_model::{Family, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::answer::TestsToRun;

use self::reach::{Dispatch, Distance, Ground, Search};
use crate::Context;
use crate::dependencies::{Dependencies, File, NodeIx};
use crate::unexplained::Unexplained;

/// A test file, by the symbol in it that is nearest to the change.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TestFile {
    id: Arc<str>,
    name: Arc<str>,
    pub file: RepoPath,
    line: u32,
    #[serde(rename = "evidence")]
    ground: Ground,
    depth: usize,
    /// How many of its symbols were reached on that ground.
    reached: usize,
    #[serde(skip)]
    family: Family,
    #[serde(skip)]
    is_doctest: bool,
}

/// `broken` use a symbol that is gone.
pub(crate) fn select(
    context: &Context,
    map: &Dependencies,
    changed: &BTreeSet<NodeIx>,
    broken: impl Iterator<Item = NodeIx>,
    unexplained: &Unexplained,
    floor: f64,
) -> Vec<TestFile> {
    let broken: Vec<_> = broken.collect();
    let naming = unexplained.files_and_lines().filter_map(|(file, line)| {
        let mut own = map.file_at(file)?.nodes.clone().filter(|&at| map.nodes[at].is_test);
        own.rfind(|&at| (map.nodes[at].start_line..=map.nodes[at].end_line).contains(&line))
    });
    let naming: Vec<_> = naming.collect();
    let [by_callers, by_makers] = [Dispatch::ByCallers, Dispatch::ByMakers].map(|dispatch| {
        let mut search = Search::new(context, map, floor, dispatch);
        changed
            .iter()
            .for_each(|&it| search.offer(it, Distance { ground: Ground::Changed, depth: 0 }));
        broken
            .iter()
            .for_each(|&it| search.offer(it, Distance { ground: Ground::Edges, depth: 1 }));
        naming.iter().for_each(|&it| search.offer(it, Distance { ground: Ground::Name, depth: 1 }));
        search.finish()
    });
    let makes = |file: &&File| by_makers[file.nodes.clone()].iter().any(Option::is_some);
    let files = map.files.iter().filter(makes);
    let mut tests: Vec<_> = files.filter_map(|file| TestFile::of(map, file, &by_callers)).collect();
    tests.extend(doctests::select(context, map, &by_callers));
    let stems: BTreeSet<_> = changed.iter().map(|&it| map.nodes[it].path.stem()).collect();
    tests.sort_by_cached_key(|test| {
        let is_namesake = stems.contains(subject_of(test.file.stem()));
        (test.ground, test.depth, !is_namesake, Reverse(test.reached))
    });
    tests
}

impl TestFile {
    fn of(map: &Dependencies, file: &File, distances: &[Option<Distance>]) -> Option<Self> {
        let own = file.nodes.clone().filter(|&node| map.nodes[node].is_test);
        let reached = own.filter_map(|node| Some((distances[node]?, node)));
        let (Distance { ground, depth }, nearest) = reached.clone().min()?;
        let nearest = &map.nodes[nearest];
        conventions::holds_tests(map, file).then(|| Self {
            id: Arc::clone(&nearest.id),
            name: Arc::clone(&nearest.qualified_name),
            file: file.path.clone(),
            line: nearest.line,
            ground,
            depth,
            reached: reached.filter(|(distance, _)| distance.ground == ground).count(),
            family: file.family,
            is_doctest: false,
        })
    }
}

/// `cart` for `test_cart`, `cart_test` and `cart.spec`.
fn subject_of(stem: &str) -> &str {
    let ends = ["_test", ".test", ".spec", "Test", "Tests"];
    let bare = stem.strip_prefix("test_").or(ends.iter().find_map(|end| stem.strip_suffix(end)));
    bare.unwrap_or(stem)
}
