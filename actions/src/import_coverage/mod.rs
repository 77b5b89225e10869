//! `import-coverage`: takes coverage reports in as evidence.

mod report;

use std::path::PathBuf;

use kg_project::{Progress, Project};
use kg_queries::Index;
use kg_reply::{Answer, Error, Flags, Shape};
use kg_resolvers::coverage::{self, Importer};

use self::report::{Dropped, Imported};
use crate::input::Input;

/// Record which tests ran which code, from coverage reports
///
/// Reads coverage.py, LCOV, Go profiles, JaCoCo and Cobertura. `impact` then selects the tests that
/// really ran a change. What a test ran replaces what it ran before. If any file is bad, nothing is
/// imported.
#[derive(Debug, clap::Args)]
pub struct ImportCoverageRequest {
    /// Coverage reports, plain or gzipped; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "drop")]
    files: Vec<PathBuf>,
    /// The folder that was measured, or the start of the report's paths to leave out [default: found]
    #[arg(long, value_name = "DIR")]
    prefix: Option<String>,
    /// The commit that was measured, if the checkout has moved on
    #[arg(long, value_name = "COMMIT")]
    rev: Option<String>,
    /// The test or test file that ran, for a report that does not name it
    #[arg(long, value_name = "NAME")]
    test: Option<String>,
    /// Forget all imported coverage; with files, replace it by theirs
    #[arg(long)]
    drop: bool,
}

impl ImportCoverageRequest {
    pub fn shape(flags: Flags) -> Shape {
        let only_drops = flags.is_on("drop") && !flags.has("files");
        if only_drops { Shape::of::<Dropped>() } else { Shape::of::<Imported>() }
    }

    /// Stores the evidence. The next refresh takes it into the graph.
    pub fn run(
        &self,
        index: &Index,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Box<dyn Answer>, Error> {
        match self.files.is_empty() {
            true => Ok(Box::new(Dropped { symbols: index.project().drop_coverage()? })),
            false => Ok(Box::new(self.import(index.project(), progress)?)),
        }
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
        let mut importer = Importer::new(&ladder, &analysis.layout, &text);
        let mut reports = Vec::new();
        for input in inputs {
            let added = importer.add(input.path(), self.prefix.as_deref(), self.test.as_deref());
            let summary = added.map_err(|error| refuse(&input, &error))?;
            reports.push((input.name, summary));
        }
        let runs = importer.finish();
        let recorded = project.update_evidence(|store| {
            if self.drop {
                store.forget_coverage();
            }
            runs.record(store)
        })?;
        Ok(Imported { reports, recorded, has_dropped: self.drop })
    }
}

fn refuse(input: &Input, error: &coverage::Error) -> Error {
    input.refuse(error, &format!("nothing was imported; {}", error.advice()))
}
