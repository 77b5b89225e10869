//! `import-scip`: takes compiler indexes in as evidence.

mod indexers;
mod report;

use std::path::PathBuf;

use kg_model::Rung;
use kg_project::{Progress, Project};
use kg_queries::Index;
use kg_reply::listing::percent;
use kg_reply::{Answer, Error, ErrorKind, Flags, Shape};
use kg_resolvers::scip::{Coverage, Joiner};

pub use self::indexers::{Indexed, IndexerWatch, run_indexers};
pub use self::report::{Dropped, Imported};
use crate::input::Input;

/// Raise the graph's edges with what compilers know, from SCIP indexes
///
/// An index confirms edges, adds missing ones and refutes wrong ones. What it says is kept apart
/// from the cache, and holds until the code that it is about changes. If any file is bad, nothing is
/// imported.
#[derive(Debug, Default, clap::Args)]
pub struct ImportScipRequest {
    /// SCIP indexes, plain or gzipped; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "drop")]
    files: Vec<PathBuf>,
    /// The folder that was indexed, or the start of the index's paths to leave out [default: found]
    #[arg(long, value_name = "DIR")]
    prefix: Option<String>,
    /// The commit that was indexed, if the checkout has moved on
    #[arg(long, value_name = "COMMIT")]
    rev: Option<String>,
    /// Fail unless each indexed language has this share of its calls covered, as 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    min_coverage: Option<f64>,
    /// Forget all imported SCIP evidence; with files, replace it by theirs
    #[arg(long)]
    drop: bool,
}

impl ImportScipRequest {
    pub fn shape(flags: Flags) -> Shape {
        let only_drops = flags.is_on("drop") && !flags.has("files");
        if only_drops { Shape::of::<Dropped>() } else { Shape::of::<Imported>() }
    }

    pub fn of_files(files: Vec<PathBuf>) -> Self {
        Self { files, ..Self::default() }
    }

    /// Stores the evidence. The next refresh takes it into the graph.
    pub fn run(
        &self,
        index: &Index,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Box<dyn Answer>, Error> {
        let project = index.project();
        if self.files.is_empty() {
            return Ok(Box::new(Dropped {
                rung: Rung::Scip,
                sites: project.drop_evidence(Rung::Scip)?,
            }));
        }
        Ok(Box::new(self.import(project, progress)?))
    }

    fn import(
        &self,
        project: &Project,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Imported, Error> {
        let inputs = Input::all(&self.files, |input, cause| refuse(input, &cause.into()))?;
        let analysis = match &self.rev {
            Some(revision) => project.analyse_at(revision, progress)?,
            None => project.analyse(progress)?,
        };
        progress(Progress::Importing);
        let (ladder, text) = (analysis.ladder(), |file| analysis.text(file));
        let mut joiner = Joiner::new(&ladder, &analysis.layout, &text);
        for input in &inputs {
            joiner
                .add(input.path(), self.prefix.as_deref())
                .map_err(|error| refuse(input, &error))?;
        }
        let joined = joiner.finish();
        if joined.is_wholly_stale() {
            return Err(refuse(&inputs[0], &kg_resolvers::scip::Error::NoName));
        }
        self.check_coverage(&joined.coverage)?;
        let outcomes = project.update_evidence(|store| {
            if self.drop {
                store.forget(Rung::Scip);
            }
            store.record_external(&analysis.files, &joined.external);
            ladder.record(store, Rung::Scip, &joined.findings)
        })?;
        Ok(Imported {
            indexes: inputs.into_iter().map(|input| input.name).zip(joined.indexes).collect(),
            outcomes,
            coverage: joined.coverage,
            unmatched: joined.unmatched,
        })
    }

    fn check_coverage(&self, coverage: &[Coverage]) -> Result<(), Error> {
        let Some(least) = self.min_coverage else { return Ok(()) };
        let short = coverage.iter().filter(|it| it.covered_files > 0 && it.share() < least);
        let short: Vec<_> =
            short.map(|it| format!("{} has {}", it.language, report::covered(it))).collect();
        if short.is_empty() {
            return Ok(());
        }
        let message = format!("coverage is below {}: {}", percent(least), short.join("; "));
        Err(Error::new(ErrorKind::LowCoverage, message).with_advice(
            "nothing was imported; without --min-coverage, kg lists what did not match\n\
             an indexer misses calls when the project's dependencies are not installed",
        ))
    }
}

fn refuse(input: &Input, error: &kg_resolvers::scip::Error) -> Error {
    input.refuse(error, &error.advice())
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let (number, is_percentage) =
        text.strip_suffix('%').map_or((text, false), |number| (number, true));
    let share = number
        .trim()
        .parse::<f64>()
        .map(|it| if is_percentage || it > 1.0 { it / 100.0 } else { it });
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share such as 0.9 or 90%")
}
