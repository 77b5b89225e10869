//! The tests that a change can fail, likeliest first, and the commands that run them.

mod answer;
mod commands;
mod conventions;
mod doctests;
mod files;
mod ground;
mod leads;
mod observed;
mod ranking;
mod reach;
mod test_code;

use std::collections::BTreeSet;

use kg_languages::HasSpec;
use kg_model::{RepoPath, Role};
use kg_reply::Error;

pub(super) use self::answer::{TestsAlone, TestsToRun};
pub(super) use self::files::TestFile;
use self::ground::{Distance, Ground, Reason};
use self::leads::Dispatch;
use self::reach::{Distances, Starts, TestSearch};
use self::test_code::TestCode;
use super::origin::Origin;
use super::subgraph::{NodeIx, Subgraph};
use crate::context::IndexedFile;
use crate::edges::unexplained::Unexplained;

#[derive(Debug, Default)]
pub(super) struct Selection {
    pub files: Vec<TestFile>,
    /// How many more files only a doubtful chain leads to.
    left_out: usize,
    /// Whether imported coverage decided for some of the tests.
    uses_coverage: bool,
}

pub(super) fn select(
    graph: &mut Subgraph,
    origin: &Origin,
    unexplained: &Unexplained,
    floor: f64,
) -> Result<Selection, Error> {
    // Unless a framework joins two families of languages, only the tests of the changed ones count.
    let summary = graph.context.summary();
    let uses_coverage = summary.coverage.is_some_and(|it| it.tests > 0);
    let is_joined = summary.joins_languages || uses_coverage;
    let changed = origin.changed.iter().copied();
    let broken = origin.absent.iter().flat_map(|gone| &gone.uses).map(|it| it.user);
    let families = BTreeSet::from_iter(changed.chain(broken.clone()).map(|it| graph.family(it)));
    let code = &mut TestCode::default();
    let naming = tests_around(graph, code, unexplained)?;
    let is_near = |file: &IndexedFile| {
        file.holds_tests && (is_joined || families.contains(&file.language.family()))
    };
    let weakest = match naming.is_empty() && !graph.files.iter().any(is_near) {
        false => Ground::Import,
        true if families.iter().any(|it| it.spec().tests.doctests.is_some()) => Ground::Edges,
        true => return Ok(Selection::default()),
    };
    let broken = broken.map(|it| (it, Reason::EDGE));
    let near = Vec::from_iter(broken.chain(naming.into_iter().map(|it| (it, Reason::name(2)))));
    let starts = Starts { changed: &origin.changed, near: &near };

    let search = &mut TestSearch { graph, floor, weakest };
    let by_graph = search.run(starts, Dispatch::ByCallers)?;
    let mut tests = files::runnable(search.graph, code, &by_graph)?;
    if !tests.is_empty() {
        let by_makers = search.run(starts, Dispatch::ByMakers)?;
        let makers = files::runnable(search.graph, code, &by_makers)?;
        tests = with_makers(search.graph, &tests, &makers);
    }
    if uses_coverage {
        tests = observed::select(search, code, starts, &by_graph, &tests)?;
    }
    graph.context.note_work(
        "selected and ranked the tests, by following edges at any depth, and names, implicit calls \
         and imports",
    );

    let doctests = doctests::select(graph, &by_graph)?;
    let (files, left_out) = ranking::of(graph, code, origin, tests, doctests, floor > 0.0);
    Ok(Selection { files, left_out, uses_coverage })
}

/// Keeps the tests that also have a value of the type whose method they call through a base, with the
/// greater of the two doubts. The test's class or suite may make that value instead.
fn with_makers(graph: &Subgraph, tests: &Distances, makers: &Distances) -> Distances {
    let makers = files::by_file(graph, makers);
    let judge = |&(test, distance): &(NodeIx, Distance)| {
        let overlaps =
            |other: NodeIx| graph[other].holds(&graph[test]) || graph[test].holds(&graph[other]);
        let (_, maker) = makers.get(&graph[test].file)?.iter().find(|it| overlaps(it.0))?;
        Some(match maker.doubt.saturating_sub(distance.doubt).min(Reason::NO_MAKER.1) {
            0 => (test, distance),
            doubt => (test, distance.weakened(Reason(Ground::Dispatch, doubt))),
        })
    };
    tests.iter().filter_map(judge).collect()
}

/// The innermost test code around each place where a changed name stands unexplained.
fn tests_around(
    graph: &mut Subgraph,
    code: &mut TestCode,
    unexplained: &Unexplained,
) -> Result<Vec<NodeIx>, Error> {
    let may_have_tests = |path: &&RepoPath| {
        let file = graph.files.binary_search_by(|file| file.path.cmp(path));
        file.is_ok_and(|at| graph.files[at].holds_tests || graph.files[at].role == Role::Test)
    };
    let files = BTreeSet::from_iter(unexplained.files_and_lines().map(|it| it.0));
    code.read(graph.context, files.into_iter().filter(may_have_tests))?;
    let keys = unexplained.files_and_lines().filter_map(|(file, line)| {
        let own = code.of(file).iter();
        own.rev().find(|it| (it.start_line..=it.end_line).contains(&line)).map(|it| it.key)
    });
    graph.read(&Vec::from_iter(keys))
}
