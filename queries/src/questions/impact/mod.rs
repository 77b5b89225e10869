//! `impact`: what a change can reach, how risky it is, and which tests to run.

mod across;
mod answer;
mod blast_radius;
mod companions;
mod endpoints;
mod measured;
mod origin;
mod risk;
mod subgraph;
mod tests_to_run;
mod unfollowed;
mod untested;
mod walk;

use std::collections::HashSet;

use kg_reply::listing::counted;
use kg_reply::{Answer, Bounds, Error, ErrorKind, Flags, Found, Shape};
use schemars::JsonSchema;
use serde::Deserialize;

use self::answer::Impact;
pub use self::blast_radius::BlastRadiusRequest;
use self::companions::Companions;
use self::endpoints::Endpoints;
use self::origin::Origin;
use self::risk::Risk;
use self::subgraph::{Node, NodeIx, Subgraph};
use self::tests_to_run::{TestsAlone, TestsToRun, select};
use self::untested::Untested;
use self::walk::{Dependent, Reach, walk};
use crate::across::{Joined, Repository};
use crate::diff::Diff;
use crate::edges::confidence::ConfidenceFloor;
use crate::edges::findings::Findings;
use crate::edges::{outside_callers, site};
use crate::explain::Explain;
use crate::scope::PathFilter;
use crate::{Context, Focus, Question};

const DEFAULT_DEPTH: usize = 3;
const MAX_BODY_LINES: usize = 60;
/// No entry takes fewer, so a budget bounds how many need their source read.
const LEAST_TOKENS_PER_ENTRY: usize = 8;
/// Beside the dependents, a reply lists one test file for each so many tokens of its budget.
const TOKENS_PER_TEST_LISTED: usize = 500;
/// A reply names one single test for each so many tokens of its budget, or a quarter as many beside the
/// dependents.
const TOKENS_PER_TEST_NAMED: usize = 25;
const ENDPOINTS_PER_TEST_LISTED: usize = 2;

/// Show the blast radius of a change: its dependents by depth, its risk, and the tests to run
///
/// Follows calls, other references, subtypes and dispatch (from an implementation to its
/// interface's method, and on to that method's callers), and never spreads to sibling
/// implementations. A type or a file includes its members. Says what it could not see.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ImpactRequest {
    /// What changes
    ///
    /// Each is an id, Type.method, a bare name, path::name, path:line, path:first-last or a path.
    #[arg(value_name = "TARGET", required_unless_present = "diff")]
    #[serde(default)]
    targets: Vec<String>,
    /// HEAD, a branch or A..B
    ///
    /// Starts from a git diff instead: HEAD for uncommitted changes, a branch for all since the merge base.
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD")]
    diff: Option<String>,
    /// Edges to follow; 0 for all
    ///
    /// Tests are found at any depth.
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH)]
    #[serde(default = "default_depth")]
    depth: usize,
    /// Only the tests, all of them
    #[arg(long)]
    #[serde(default)]
    tests: bool,
    /// Only dependents with one, such as app.get
    #[arg(long, value_name = "NAME")]
    #[serde(default)]
    decorator: Vec<String>,
    /// Add each dependent's source
    #[arg(long)]
    #[serde(default)]
    source: bool,
    /// Skip co-changing files
    #[arg(long)]
    #[serde(default)]
    no_history: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
    #[command(flatten)]
    #[serde(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

fn default_depth() -> usize {
    DEFAULT_DEPTH
}

impl Question for ImpactRequest {
    type Answer = Box<dyn Answer>;

    const HAS_MARKDOWN: bool = true;

    const CROSSES: bool = true;

    fn shape(flags: Flags) -> Shape {
        if flags.is_on("tests") { Shape::of::<TestsAlone>() } else { Shape::of::<Impact>() }
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        let graph = &mut Subgraph::of(context)?;
        let origin = self.origin(graph, false)?;
        self.answer_from(graph, origin)
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        across::answer(self, home, others)
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        let graph = &mut Subgraph::of(context)?;
        let origin = self.origin(graph, false)?;
        let reach = walk(graph, &origin, self.floor.checked()?, self.max_depth() - 1)?;
        let mut focus = Focus::default();
        for node in origin.changed.iter().copied().chain(reach.sure.iter().map(|it| it.node)) {
            focus.add_uses_of(&graph[node].path, &graph[node].id);
        }
        Ok(Some(focus))
    }
}

impl ImpactRequest {
    fn answer_from(&self, graph: &mut Subgraph, origin: Origin) -> Result<Box<dyn Answer>, Error> {
        let (floor, paths) = (self.floor.checked()?, self.paths.compile()?);
        let context = graph.context;
        let unread = context
            .looked_for(origin.names(graph).iter().map(|&(family, name)| (Some(family), name)));
        let mut coverage = origin.coverage.clone().and(unread).notes(paths.warning(context)?);
        let mut unexplained = origin.unexplained(graph)?;
        let has_budget = self.budget(context).is_some();
        let most_named = self.budget(context).map_or(usize::MAX, |it| it / TOKENS_PER_TEST_NAMED);
        let most = self.most_tests_listed(context).saturating_mul(ENDPOINTS_PER_TEST_LISTED);
        let untested = Untested::find(graph, &origin, most)?;

        if self.tests {
            let mut tests = select(graph, &origin, &unexplained, floor)?;
            tests.files.retain(|test| paths.admit(&test.file));
            let tests = TestsToRun::new(context, tests, usize::MAX, most_named)?;
            let places = (!unexplained.is_empty()).then(|| {
                let places = counted(unexplained.len(), "unexplained place");
                format!("a changed name stands at {places}, so other tests may reach it")
            });
            let coverage = coverage.notes(places);
            return Ok(Box::new(tests.alone(untested, origin.title, origin.asked, coverage)));
        }

        let reach = walk(graph, &origin, floor, self.max_depth())?;
        let tests = select(graph, &origin, &unexplained, floor)?;
        let admit = |it: &crate::edges::endpoints::Endpoint| !it.is_test && paths.admit(&it.file);
        let endpoints = Endpoints::find(graph, &origin, (&reach, floor), admit, most)?;
        let listed = || reach.sure.iter().chain(&reach.possible);
        let known: HashSet<_> =
            origin.changed.iter().copied().chain(listed().map(|it| it.node)).collect();
        let mut unresolved = unfollowed::calls(graph, &origin, &known);
        unexplained.drop_shown(listed().map(|it| it.site.file_and_line()));
        let best = Found::sure_if(!reach.sure.is_empty());
        let outside = outside_callers::unless_sure(context, best, &origin.keys(graph))?;
        let has_outside_caller = outside.is_some();
        let passed = reach.sure.iter().filter(|it| it.depth < self.max_depth());
        coverage =
            (coverage.notes(outside).notes(unfollowed::warning(graph, &origin, passed, &known)))
                .notes(self.stop_warning(context, reach.beyond.len()))
                .notes(reach.warning());
        let in_product = unresolved.iter().filter(|(caller, _)| !graph[*caller].is_test).count();
        let risk =
            Risk::of(graph, &origin, &reach.sure, in_product, unexplained.len(), &tests.files);
        context.note_work("rated the risk, and applied the path and decorator filters");

        let mut companions = Companions::default();
        if !self.no_history {
            let admit = |file: &_| paths.admit(file);
            companions = Companions::find(context, &origin, &reach.sure, admit, has_budget)?;
            coverage = coverage.notes(companions.warnings.drain(..));
        }

        let Reach { mut sure, mut possible, chains, .. } = reach;
        let admit = |node: NodeIx| paths.admit(&graph[node].path) && self.decorates(&graph[node]);
        let reached = sure.len();
        sure.retain(|it| admit(it.node));
        possible.retain(|it| admit(it.node));
        unresolved.retain(|(caller, _)| admit(*caller));
        unexplained.retain(|it| paths.admit(&it.file));
        let unresolved = unresolved.into_iter().map(|(_, call)| call).collect();
        let mut impact = Impact {
            filtered_out: reached - sure.len(),
            found: Findings { sure, possible, unresolved, floor },
            tests: TestsToRun::new(
                context,
                tests,
                self.most_tests_listed(context),
                most_named / 4,
            )?,
            untested,
            origin,
            chains,
            risk,
            companions,
            endpoints,
            unexplained,
            has_outside_caller,
            coverage,
        };
        self.quote(graph, &mut impact)?;
        Ok(Box::new(impact))
    }

    fn origin(&self, graph: &mut Subgraph, wants_api: bool) -> Result<Origin, Error> {
        let context = graph.context;
        let option = context.audience().option("diff", "HEAD");
        let refuse = |message| {
            let advice =
                format!("name symbols or files, or take uncommitted changes with {option}");
            Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
        };
        match (&self.diff, self.targets.is_empty()) {
            (None, true) => refuse("no target was given"),
            (Some(_), false) => refuse("targets and a diff cannot be combined"),
            (None, false) => Origin::of_targets(graph, &self.targets),
            (Some(revision), true) => {
                let diff = Diff::of(context, revision, |change| change.is_gone(), wants_api)?;
                let why =
                    "the dependents are those of the working tree; check out the end of the range";
                let elsewhere = diff.ends_elsewhere(context).then(|| why.into());
                let mut origin = Origin::of_diff(graph, diff)?;
                origin.coverage = origin.coverage.failures(elsewhere);
                Ok(origin)
            }
        }
    }

    fn max_depth(&self) -> usize {
        if self.depth == 0 { usize::MAX } else { self.depth }
    }

    fn budget(&self, context: &Context) -> Option<usize> {
        context.budget(self.bounds, false)
    }

    fn decorates(&self, node: &Node) -> bool {
        let has = |name: &String| node.has_decorator(name.trim_start_matches('@'));
        self.decorator.is_empty() || self.decorator.iter().any(has)
    }

    fn most_tests_listed(&self, context: &Context) -> usize {
        let affordable = self.budget(context).map(|budget| budget / TOKENS_PER_TEST_LISTED);
        let limit = self.bounds.limit.filter(|&limit| limit > 0);
        affordable.into_iter().chain(limit).min().unwrap_or(usize::MAX)
    }

    /// Reads the source of the entries that the reply has room for.
    fn quote(&self, graph: &Subgraph, impact: &mut Impact) -> Result<(), Error> {
        let (Impact { found, chains, .. }, context) = (impact, graph.context);
        let window = self.bounds.window(found.entries());
        let room = self.budget(context).map_or(usize::MAX, |it| it / LEAST_TOKENS_PER_ENTRY + 1);
        let (skip, take) = (window.start, window.len().min(room));
        let dependents = found.sure.iter_mut().chain(&mut found.possible);
        let edges = dependents.map(|it| {
            let used = &*chains.next(it).name;
            (&mut it.site, used)
        });
        let calls = found.unresolved.iter_mut().map(|call| (&mut call.site, call.called.as_str()));
        site::quote(context, edges.chain(calls).skip(skip).take(take))?;
        if self.source {
            let dependents = found.sure.iter_mut().chain(&mut found.possible);
            dependents.skip(skip).take(take).for_each(|it| it.body = body(graph, it));
        }
        Ok(())
    }

    fn stop_warning(&self, context: &Context, beyond: usize) -> Option<String> {
        (beyond > 0).then(|| {
            format!(
                "stopped at depth {}, and the next has {}; go on with {}",
                self.depth,
                counted(beyond, "more dependent"),
                context.audience().option("depth", self.depth + 1)
            )
        })
    }
}

/// Numbered lines around the site. `None` for a file that has changed since the graph was built.
fn body(graph: &Subgraph, dependent: &Dependent) -> Option<String> {
    let (node, context) = (&graph[dependent.node], graph.context);
    let text =
        context.source(&node.path).ok().filter(|_| context.lines_now(&node.path).is_none())?;
    let (start, end) = (node.start_line as usize, node.end_line as usize);
    let centred = (dependent.site.line as usize).saturating_sub(MAX_BODY_LINES / 2);
    let first = centred.min((end + 1).saturating_sub(MAX_BODY_LINES)).max(start);
    let lines = (1..=end).zip(text.lines()).skip(first - 1).take(MAX_BODY_LINES);
    Some(lines.map(|(number, line)| format!("{number}| {line}\n")).collect())
}
