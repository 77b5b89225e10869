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
use kg_model::{RepoPath, Role, SymbolKind};
use kg_reply::Error;

pub(super) use self::answer::{TestsAlone, TestsToRun};
pub(super) use self::files::TestFile;
use self::ground::{Distance, Ground, Reason};
use self::leads::Dispatch;
use self::observed::Observed;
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
    let broken = origin.gone.iter().flat_map(|gone| &gone.uses).map(|it| it.user);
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
        let observed = observed::select(search, starts, &by_graph)?;
        tests = with_coverage(search.graph, code, tests, observed)?;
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

/// Replaces the graph's choice among the tests that coverage has traced by that of coverage.
fn with_coverage(
    graph: &mut Subgraph,
    code: &mut TestCode,
    by_graph: Distances,
    Observed { reached, mut measured }: Observed,
) -> Result<Distances, Error> {
    let mut tests = files::runnable(graph, code, &reached)?;
    let files = BTreeSet::from_iter(by_graph.iter().map(|it| &graph[it.0].path));
    let keys = Vec::from_iter(files.into_iter().flat_map(|it| code.of(it)).map(|it| it.key));
    let all = graph.read(&keys)?;
    measured.read(graph, all)?;

    let node_of = |key| graph.find(key);
    let is_traced = |node: NodeIx| measured[node].is_some_and(|it| it.is_traced && it.is_current);
    for (test, distance) in by_graph {
        let own = code.of(&graph[test].path).iter().filter_map(|it| node_of(it.key));
        let traced = Vec::from_iter(own.filter(|&it| is_traced(it)));
        // A class may be traced for the tests that it inherits, so only a file stands for its own.
        let is_known =
            |it: NodeIx| traced.iter().any(|&at| at == it || graph[at].kind == SymbolKind::Module);
        let cases = Vec::from_iter(code.cases_in(&graph[test]).filter_map(|it| node_of(it.key)));
        if !is_known(test) && !cases.iter().any(|&it| is_known(it)) {
            tests.push((test, distance));
        } else {
            tests.extend(cases.into_iter().filter(|&it| !is_known(it)).map(|it| (it, distance)));
        }
    }
    Ok(tests)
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
