//! The test files that a change can fail, likeliest first, and the commands that run them.

mod answer;
mod commands;
mod conventions;
mod doctests;
mod reach;
mod test_code;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kg_languages::HasSpec;
use kg_model::{Family, RepoPath, Role};
use kg_reply::Error;
use schemars::JsonSchema;
use serde::Serialize;

pub(super) use self::answer::{TestsAlone, TestsToRun};
use self::reach::{Dispatch, Distance, Ground, TestSearch};
use self::test_code::TestCode;
use super::origin::Origin;
use super::subgraph::{NodeIx, Subgraph};
use crate::context::IndexedFile;
use crate::edges::unexplained::Unexplained;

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

pub(super) fn select(
    graph: &mut Subgraph,
    origin: &Origin,
    unexplained: &Unexplained,
    floor: f64,
) -> Result<Vec<TestFile>, Error> {
    // Unless a framework joins two families of languages, only the tests of the changed ones count.
    let is_joined = graph.context.summary().joins_languages;
    let changed = origin.changed.iter().copied();
    let broken = origin.gone.iter().flat_map(|gone| &gone.uses).map(|it| it.user);
    let families = BTreeSet::from_iter(changed.chain(broken.clone()).map(|it| graph.family(it)));
    let mut test_code = TestCode::default();
    let naming = tests_around(graph, &mut test_code, unexplained)?;
    let is_near = |file: &IndexedFile| {
        file.holds_tests && (is_joined || families.contains(&file.language.family()))
    };
    let weakest = match naming.is_empty() && !graph.files.iter().any(is_near) {
        false => Ground::Import,
        true if families.iter().any(|it| it.spec().tests.doctests.is_some()) => Ground::Edges,
        true => return Ok(Vec::new()),
    };
    let broken = broken.map(|it| (it, Ground::Edges));
    let near = Vec::from_iter(broken.chain(naming.into_iter().map(|it| (it, Ground::Name))));
    let mut search = TestSearch { graph, test_code: &mut test_code, floor, weakest };
    let by_callers = search.run(&origin.changed, &near, Dispatch::ByCallers)?;
    let is_in_test =
        |node: NodeIx| search.graph[node].is_test && search.graph.file_of(node).holds_tests;
    let reached = Vec::from_iter(by_callers.iter().filter(|it| is_in_test(it.0)));
    let by_makers = match reached.is_empty() {
        true => Vec::new(),
        false => search.run(&origin.changed, &near, Dispatch::ByMakers)?,
    };
    graph.context.note_work(
        "selected and ranked the test files, by following edges at any depth, and names, fixtures, \
         implicit calls and imports",
    );

    let makers = BTreeSet::from_iter(by_makers.iter().map(|&(node, _)| graph[node].file));
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for &(node, distance) in reached.into_iter().filter(|it| makers.contains(&graph[it.0].file)) {
        by_file.entry(graph[node].file).or_default().push((node, distance));
    }
    let mut tests = Vec::from_iter(by_file.values().filter_map(|it| TestFile::of(graph, it)));
    tests.extend(doctests::select(graph, &by_callers)?);
    let stems: BTreeSet<_> = origin.changed.iter().map(|&it| graph[it].path.stem()).collect();
    tests.sort_by_cached_key(|test| {
        let is_namesake = stems.contains(subject_of(test.file.stem()));
        (test.ground, test.depth, !is_namesake, Reverse(test.reached))
    });
    Ok(tests)
}

/// The innermost test code around each place where a changed name stands unexplained.
fn tests_around(
    graph: &mut Subgraph,
    test_code: &mut TestCode,
    unexplained: &Unexplained,
) -> Result<Vec<NodeIx>, Error> {
    let may_have_tests = |path: &&RepoPath| {
        let file = graph.files.binary_search_by(|file| file.path.cmp(path));
        file.is_ok_and(|at| graph.files[at].holds_tests || graph.files[at].role == Role::Test)
    };
    let files = BTreeSet::from_iter(unexplained.files_and_lines().map(|it| it.0));
    test_code.of(graph.context, files.iter().copied().filter(may_have_tests)).map(drop)?;
    let keys = unexplained.files_and_lines().filter_map(|(file, line)| {
        let own = test_code.read_in(file).iter();
        own.rev().find(|it| (it.start_line..=it.end_line).contains(&line)).map(|it| it.key)
    });
    graph.read(&Vec::from_iter(keys))
}

impl TestFile {
    /// `reached` is the test code of one file.
    fn of(graph: &Subgraph, reached: &[(NodeIx, Distance)]) -> Option<Self> {
        let &(nearest, Distance { ground, depth }) =
            reached.iter().min_by_key(|&&(node, distance)| (distance, graph[node].order()))?;
        Some(Self {
            id: Arc::clone(&graph[nearest].id),
            name: Arc::clone(&graph[nearest].qualified_name),
            file: graph[nearest].path.clone(),
            line: graph[nearest].line,
            ground,
            depth,
            reached: reached.iter().filter(|(_, distance)| distance.ground == ground).count(),
            family: graph.family(nearest),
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
