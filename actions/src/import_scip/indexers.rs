//! `index --scip`: runs the installed indexers, and imports what they write.

use std::ops::Range;
use std::time::Instant;

use kg_languages::tools::SearchPath;
use kg_model::Rung;
use kg_project::Progress;
use kg_queries::Index;
use kg_reply::{Answer, Error, ErrorKind, Outcome, Typed, record};
use kg_resolvers::scip::Joiner;
use kg_resolvers::scip::indexers::{self, Failure, Job};
use schemars::JsonSchema;
use serde::Serialize;

use super::Imported;

const FULL_OUTPUT: &str = "KG_LOG=debug shows its command and all of its output";

/// Whoever waits for the indexers.
pub trait IndexerWatch {
    /// Called when an indexer starts, with its name, and with `None` when it has ended.
    fn running(&self, name: Option<&str>);

    fn is_interrupted(&self) -> bool;
}

#[derive(Debug)]
pub struct Indexed {
    runs: Vec<Run>,
    imported: Imported,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Run {
    program: &'static str,
    folder: String,
    outcome: Ending,
    seconds: f64,
    #[serde(skip)]
    name: String,
    /// Why nothing of it was imported, and what to do.
    #[serde(skip)]
    problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Ending {
    Imported,
    Missing,
    Failed,
}

/// Stores the evidence, which the next refresh takes in. Fails only if no indexer gave any.
pub fn run_indexers(
    index: &Index,
    watch: &dyn IndexerWatch,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Indexed, Error> {
    let project = index.project();
    // The tree is analysed before the indexers run, so that a file which is edited meanwhile gets
    // no evidence.
    let analysis = project.analyse(progress)?;
    let (ladder, text) = (analysis.ladder(), |file| analysis.text(file));
    let mut joiner = Joiner::new(&ladder, &analysis.layout, &text);
    let programs = SearchPath::outside(project.root());
    let jobs = indexers::jobs(project.root(), &analysis.files, &analysis.layout);
    let runs = jobs.iter().map(|job| Run::of(job, &programs, watch, &mut joiner));
    let runs = runs.collect::<Result<Vec<_>, _>>()?;
    if runs.iter().all(|run| run.outcome != Ending::Imported) {
        return Err(nothing_imported(&runs));
    }
    let joined = joiner.finish();
    let outcomes =
        project.update_evidence(|store| ladder.record(store, Rung::Scip, &joined.findings))?;
    let good = runs.iter().filter(|run| run.outcome == Ending::Imported);
    let names = good.map(|run| format!("the index of {}", run.program));
    let imported = Imported {
        indexes: names.zip(joined.indexes).collect(),
        outcomes,
        coverage: joined.coverage,
        unmatched: joined.unmatched,
    };
    Ok(Indexed { runs, imported })
}

impl Run {
    fn of(
        job: &Job<'_>,
        programs: &SearchPath,
        watch: &dyn IndexerWatch,
        joiner: &mut Joiner<'_, '_>,
    ) -> Result<Self, Error> {
        let mut run = Self {
            program: job.program(),
            folder: job.folder.to_string(),
            outcome: Ending::Missing,
            seconds: 0.0,
            name: job.to_string(),
            problem: None,
        };
        if programs.find(job.program()).is_none() {
            let (program, install) = (job.program(), job.install_command());
            run.problem = Some(format!("{program} is not on PATH; install it with: {install}"));
            return Ok(run);
        }
        let started = Instant::now();
        watch.running(Some(&run.name));
        let written = tempfile::tempdir().map_err(Failure::from).and_then(|folder| {
            let output = folder.path().join("index.scip");
            job.run(programs, &output, &|| watch.is_interrupted()).map(|()| (folder, output))
        });
        watch.running(None);
        run.seconds = (started.elapsed().as_secs_f64() * 10.0).round() / 10.0;
        if watch.is_interrupted() {
            return Err(Error::new(ErrorKind::Cancelled, "interrupted; nothing was imported"));
        }
        run.problem = match written {
            Ok((_folder, output)) => (joiner.add(&output, Some(job.folder.as_str())).err())
                .map(|cause| format!("the index of {job} {cause}; {FULL_OUTPUT}")),
            // Mask the output, because a compiler quotes the source lines that it reports.
            Err(failure) => {
                Some(kg_project::secrets::mask(&format!("{job} {failure}\n  {FULL_OUTPUT}")).into())
            }
        };
        run.outcome = if run.problem.is_some() { Ending::Failed } else { Ending::Imported };
        Ok(run)
    }
}

impl Answer for Indexed {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        let Outcome { found, coverage } = self.imported.outcome();
        found.within(coverage.failures(problems(&self.runs)))
    }

    fn text(&self, page: Range<usize>) -> String {
        let good = self.runs.iter().filter(|run| run.outcome == Ending::Imported);
        let lines: String =
            good.map(|it| format!("ran {} for {} s\n", it.name, it.seconds)).collect();
        lines + &self.imported.text(page)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] imported: self.imported.json(page),
            indexers: &self.runs,
        }
    }
}

/// An indexer that is missing is named once, however many projects it would serve.
fn problems(runs: &[Run]) -> Vec<String> {
    let mut problems: Vec<_> = runs.iter().filter_map(|run| run.problem.clone()).collect();
    problems.dedup();
    problems
}

fn nothing_imported(runs: &[Run]) -> Error {
    if runs.is_empty() {
        return Error::new(ErrorKind::BadRequest, "no SCIP indexer applies to this checkout")
            .with_advice(
                "Go needs a go.mod under the root, Rust a Cargo.toml, and Java a Maven or Gradle build\n\
                 an index made in another way can be given to `kg import-scip`",
            );
    }
    Error::new(ErrorKind::Failed, "no indexer gave an index, so the graph has no new evidence")
        .with_advice(problems(runs).join("\n"))
}
