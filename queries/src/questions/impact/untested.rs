//! The changed functions that no test ran, according to imported coverage.

use std::sync::Arc;

use kg_model::{Flag, RepoPath, Role, module_key};
use kg_reply::listing::aligned;
use kg_reply::markdown::code;
use kg_reply::{Error, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

use super::measured::Measured;
use super::origin::Origin;
use super::subgraph::{NodeIx, Subgraph};

#[derive(Debug, Default)]
pub(super) struct Untested {
    /// `None` without coverage.
    total: Option<usize>,
    listed: Vec<Function>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "UntestedFunction")]
struct Function {
    id: Arc<str>,
    name: Arc<str>,
    file: RepoPath,
    line: u32,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "UntestedReason")]
enum Reason {
    /// A report measured it, and none of its lines ran.
    NotRun,
    /// A report measured its file before it was written.
    New,
    /// No report has its file, so nothing is known.
    NotMeasured,
}

impl Untested {
    pub fn find(graph: &mut Subgraph, origin: &Origin, most_listed: usize) -> Result<Self, Error> {
        if graph.context.summary().coverage.is_none() {
            return Ok(Self::default());
        }
        let can_run = |&it: &NodeIx| {
            (graph[it].kind.is_function() && !graph[it].flags.has(Flag::Abstract))
                && (!graph[it].is_test && graph.file_of(it).role == Role::Src)
        };
        let functions = Vec::from_iter(origin.changed.iter().copied().filter(can_run));
        let modules = Vec::from_iter(functions.iter().map(|&it| module_key(&graph[it].path)));
        let modules = graph.read(&modules)?;
        let mut measured = Measured::default();
        measured.read(graph, functions.iter().chain(&modules).copied())?;

        let reason = |(&function, &module)| match measured[function] {
            Some(it) => (!it.has_run()).then_some((Reason::NotRun, function)),
            None if measured[module].is_some() => Some((Reason::New, function)),
            None => Some((Reason::NotMeasured, function)),
        };
        let mut found = Vec::from_iter(functions.iter().zip(&modules).filter_map(reason));
        found.sort_by(|a, b| (a.0, graph[a.1].order()).cmp(&(b.0, graph[b.1].order())));
        let listed = found.iter().take(most_listed).map(|&(reason, at)| Function {
            id: Arc::clone(&graph[at].id),
            name: Arc::clone(&graph[at].qualified_name),
            file: graph[at].path.clone(),
            line: graph[at].line,
            reason,
        });
        Ok(Self { total: Some(found.len()), listed: listed.collect() })
    }

    pub fn text(&self) -> String {
        let cells = |it: &Function| {
            [format!("{}:{}", it.file, it.line), it.name.to_string(), it.reason.describe().into()]
        };
        let lines = aligned(&Vec::from_iter(self.listed.iter().map(cells)));
        let heading = self.count().map(|count| format!("run by no test: {count}\n"));
        heading.into_iter().chain(lines.iter().map(|line| format!("  {line}\n"))).collect()
    }

    pub fn markdown(&self) -> String {
        let bullet = |it: &Function| {
            let place = code(&format!("{}:{}", it.file, it.line));
            format!("- {place} {} {}\n", code(&it.name), it.reason.describe())
        };
        let heading = self.count().map(|it| format!("\n#### Run by no test: {it}\n\n"));
        heading.into_iter().chain(self.listed.iter().map(bullet)).collect()
    }

    pub fn json(&self) -> impl Typed {
        record! { untested: &self.listed, untested_total: self.total, }
    }

    fn count(&self) -> Option<String> {
        self.total.filter(|&total| total > 0).map(|total| match self.listed.len() {
            listed if listed < total => format!("{total}, of which {listed} are listed"),
            listed => listed.to_string(),
        })
    }
}

impl Reason {
    fn describe(self) -> &'static str {
        match self {
            Self::NotRun => "did not run",
            Self::New => "was written or renamed after the coverage",
            Self::NotMeasured => "is in a file that no report measured",
        }
    }
}
