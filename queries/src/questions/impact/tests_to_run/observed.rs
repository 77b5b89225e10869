//! Selects by what tests really ran, and by the graph only where that is not known.
//!
//! A test that ran a changed function is selected, and one that was traced and did not run it is
//! not. The graph fills in what coverage cannot say:
//!
//! - A constant, a type or a new function has no runs, so those of the functions that use it count.
//! - Code that ran on import, in a shared fixture or behind a cache ran only once for many tests.
//! - A line that was written after the import may lead tests to code that they did not run then.
//! - A report lacks what ran in a process that the test started.
//! - A test that is new, edited or in no report is selected as it is without coverage.

use kg_model::{EdgeKind, Flag, module_key};
use kg_reply::Error;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::conventions;
use super::files;
use super::ground::{Distance, Ground, Reason};
use super::leads::{Dispatch, Lead};
use super::reach::{Distances, Starts, TestSearch};
use super::test_code::TestCode;
use crate::questions::impact::measured::Measured;
use crate::questions::impact::subgraph::{NodeIx, Subgraph};
use crate::shipped;

/// A new call of a function counts if at least this share of the tests that ran that function went
/// on to run the change.
const LEAST_SHARE_GOING_ON: f64 = 0.5;

/// The edges of these rules start another process, whose runs a report does not have.
const STARTS_PROCESS: [&str; 3] =
    ["framework:subprocess", "framework:child-process", "framework:cargo-bin"];

/// What to run. `by_graph` is all that reaches the change, and `chosen` what would be run without
/// coverage.
pub(super) fn select(
    search: &mut TestSearch,
    code: &mut TestCode,
    starts: Starts,
    by_graph: &Distances,
    chosen: &Distances,
) -> Result<Distances, Error> {
    let mut measured = Measured::default();
    measured.read(search.graph, by_graph.iter().map(|it| it.0))?;
    let mut reached = from(search, starts, &measured)?;

    let is_test = |node: &NodeIx| search.graph[*node].is_test;
    let tests = Vec::from_iter(reached.iter().map(|it| it.0).filter(is_test));
    let near = unseen_runs(search.graph, starts, by_graph, &tests, &measured)?;
    if !near.is_empty() {
        reached.extend(from(search, Starts { changed: &[], near: &near }, &measured)?);
    }
    search.graph.context.note_work("chose between coverage and the graph for each test");
    let mut tests = files::runnable(search.graph, code, &reached)?;
    tests.extend(untraced(search.graph, code, chosen, measured)?);
    Ok(tests)
}

/// The part of `tests` of which coverage does not know what it runs today.
fn untraced(
    graph: &mut Subgraph,
    code: &TestCode,
    tests: &Distances,
    mut measured: Measured,
) -> Result<Distances, Error> {
    let by_file = files::by_file(graph, tests);
    let all = by_file.keys().flat_map(|&it| code.of(&graph.files[it].path));
    let all = graph.read(&Vec::from_iter(all.map(|it| it.key)))?;
    measured.read(graph, all)?;

    let is_traced = |node: NodeIx| measured[node].is_some_and(|it| it.is_traced && it.is_current);
    let mut found = Vec::new();
    for (test, distance) in by_file.into_values().flatten() {
        // A class may be traced for the tests that it inherits, so only a file stands for its own.
        if graph.find(module_key(&graph[test].path)).is_some_and(is_traced) {
            continue;
        }
        let cases = Vec::from_iter(code.cases_in(&graph[test]).filter_map(|it| graph.find(it.key)));
        match is_traced(test) || cases.iter().any(|&it| is_traced(it)) {
            true => found
                .extend(cases.into_iter().filter(|&it| !is_traced(it)).map(|it| (it, distance))),
            false => found.push((test, distance)),
        }
    }
    Ok(found)
}

/// Walks from `starts` to the nearest functions that tests ran, and adds those tests.
fn from(search: &mut TestSearch, starts: Starts, measured: &Measured) -> Result<Distances, Error> {
    let of_function = |graph: &Subgraph, node: NodeIx| {
        measured[node].filter(|it| it.lines > 0 && graph[node].kind.is_function())
    };
    // The functions that are on the way only because they ran on import.
    let mut passed = FxHashMap::<NodeIx, bool>::default();
    let judge = |graph: &Subgraph, Lead { used, user, reason }| {
        let (reason, is_passed) = match of_function(graph, used) {
            None => (reason, false),
            Some(_) if is_shared(graph, used) || graph[used].is_case() => (reason, false),
            Some(it) if !it.has_run() => (reason.and(Reason::CALLER), false),
            Some(it) if !it.ran_outside_tests => return None,
            Some(_) => match of_function(graph, user) {
                Some(it) if !it.ran_outside_tests => return None,
                // It did run on some import, so this one is no long shot.
                None if reason == Reason::RUNS_ON_LOAD => (Reason::RAN_ON_LOAD, false),
                it => (reason, it.is_some()),
            },
        };
        *passed.entry(user).or_insert(true) &= is_passed;
        Some(reason)
    };
    let mut reached = search.run_where(starts, Dispatch::ByCallers, judge)?;
    let graph = &mut *search.graph;
    reached.retain(|it| it.1.depth == 0 || !passed[&it.0]);

    let has_tests = |&(node, distance): &(NodeIx, Distance)| {
        // The walk has gone on to all that a shared function serves, which is more exact.
        let is_followed = graph[node].is_case() || is_shared(graph, node) && distance.depth > 0;
        !is_followed && of_function(graph, node).is_some_and(|it| it.tests > 0)
    };
    let ran = Vec::from_iter(reached.iter().copied().filter(has_tests));
    for alike in ran.chunk_by(|a, b| a.1.doubt == b.1.doubt) {
        let keys = Vec::from_iter(alike.iter().map(|it| graph[it.0].key));
        let tests: Vec<(i64, usize)> =
            graph.context.tuples(shipped::TESTS_THAT_RAN, json!({"keys": keys}))?;
        let tests = graph.read(&Vec::from_iter(tests.iter().map(|it| it.0)))?;
        let mut distance = alike[0].1.then(Reason::COVERAGE);
        if distance.ground.is_sure() {
            distance = Distance { ground: Ground::Coverage, ..distance };
        }
        reached.extend(tests.into_iter().map(|test| (test, distance)));
    }
    Ok(reached)
}

/// The code whose tests may run the change although coverage did not see them do so. `tests` are
/// those that it did see.
fn unseen_runs(
    graph: &Subgraph,
    starts: Starts,
    by_graph: &Distances,
    tests: &[NodeIx],
    measured: &Measured,
) -> Result<Vec<(NodeIx, Reason)>, Error> {
    let keys = |nodes: &[NodeIx]| Vec::from_iter(nodes.iter().map(|&it| graph[it].key));
    let all = Vec::from_iter(by_graph.iter().map(|it| it.0));
    let mut new_users = FxHashMap::<i64, Vec<NodeIx>>::default();
    for (used, user) in graph.context.tuples(shipped::NEW_USES, json!({"keys": keys(&all)}))? {
        new_users.entry(used).or_default().extend(graph.find(user));
    }
    let new_users = |node: NodeIx| {
        let is_new = |&it: &NodeIx| {
            measured[it].is_none() && graph[it].kind.is_function() && !graph[it].is_case()
        };
        let calls = graph.uses(node).iter().filter(|it| it.kind == EdgeKind::Calls);
        let edited = new_users.get(&graph[node].key).into_iter().flatten().copied();
        edited.chain(calls.map(|it| it.user).filter(is_new))
    };
    let is_asked = |&node: &NodeIx| is_shared(graph, node) || new_users(node).next().is_some();
    let asked = Vec::from_iter(all.into_iter().filter(is_asked));
    let sure = FxHashSet::from_iter(by_graph.iter().filter(|it| it.1.doubt == 0).map(|it| it.0));
    let parameters = json!({"keys": keys(&asked), "others": keys(tests)});
    let going_on = FxHashMap::<i64, usize>::from_iter(
        graph.context.tuples::<(i64, usize)>(shipped::RUNS_BY_TESTS, parameters)?,
    );
    let share_going_on = |node: NodeIx| {
        let all = measured[node].map(|it| it.tests).filter(|&it| it > 0)?;
        Some(going_on.get(&graph[node].key).map_or(0.0, |&it| it as f64 / all as f64))
    };

    let (tests, mut near) = (FxHashSet::from_iter(tests.iter().copied()), Vec::new());
    for node in asked.into_iter().filter(|it| !starts.changed.contains(it)) {
        let share = share_going_on(node);
        // Reports often leave the tests' own code out, so its edges or its users decide then.
        let has_selected_user = || conventions::served_by(graph, node, &tests);
        // A fixture is torn down during another test than the one that set it up.
        let runs_change = |share: f64| share == 1.0 || share > 0.0 && sure.contains(&node);
        let is_unmeasured_run =
            || sure.contains(&node) && graph[node].is_test || has_selected_user();
        if is_shared(graph, node) && share.map_or_else(is_unmeasured_run, runs_change) {
            near.push((node, Reason::FIXTURE));
        }
        if share.is_some_and(|it| it >= LEAST_SHARE_GOING_ON) {
            near.extend(new_users(node).map(|it| (it, Reason::CALLER)));
        }
    }
    let direct = starts.changed.iter().flat_map(|&it| new_users(it));
    near.extend(direct.map(|it| (it, Reason::CALLER)));
    for &(node, distance) in by_graph {
        let launches = graph
            .uses(node)
            .iter()
            .filter(|it| STARTS_PROCESS.contains(&it.evidence.rule.as_str()));
        near.extend(
            launches
                .map(|it| (it.user, Reason(distance.ground.max(Ground::Edges), distance.doubt))),
        );
    }
    Ok(near)
}

/// Whether one run of the function serves later tests too.
fn is_shared(graph: &Subgraph, node: NodeIx) -> bool {
    graph[node].flags.has(Flag::RunsOnce)
}
