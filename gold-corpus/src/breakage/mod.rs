//! Checks the tests that `kg impact` selects, by breaking functions and running the real suite.

mod probes;
mod record;
mod score;
mod suite;
mod tracebacks;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use self::record::{Record, count};
use self::suite::{Runner, Suite};
use crate::kg::Kg;
use crate::sources::Cache;

#[derive(clap::Args)]
pub struct Breakage {
    /// A project whose dependencies are installed. Its tests run in a copy
    #[arg(value_name = "DIR")]
    project: PathBuf,
    /// What runs its tests
    #[arg(long)]
    runner: Runner,
    /// The binary to score; without it, the failures are only recorded
    #[arg(long, value_name = "FILE")]
    kg: Option<PathBuf>,
    /// Coverage reports for kg to import first
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "kg")]
    coverage: Vec<PathBuf>,
    /// The commit at which the reports were made, if it is an earlier one
    #[arg(long, value_name = "COMMIT", requires = "coverage")]
    rev: Option<String>,
    /// Score `kg explore` on what the runner prints for each broken function, instead
    #[arg(long, requires = "kg", conflicts_with = "coverage")]
    tracebacks: bool,
    /// How many functions to break, not counting those that fail no test
    #[arg(long, default_value = "30", value_name = "N")]
    functions: NonZeroUsize,
    /// Chooses the functions
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// More arguments for the runner
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

impl Breakage {
    /// Returns the targets that were missed.
    pub fn run(&self, cache: &Cache, out: &mut impl Write) -> Result<Vec<String>> {
        let root = (self.project.canonicalize())
            .with_context(|| format!("cannot open {}", self.project.display()))?;
        let checkout = kg_ingest::ingest(&root)?;
        let suite = Suite::prepare(&root, &checkout, self.runner, &self.arguments)?;
        let mut record =
            Record::open(cache, &checkout, &format!("{:?}", (self.runner, &self.arguments)))?;
        record.run_intact(&suite)?;
        ensure!(count(&record.passing) > 0, "no test passes; install the dependencies first");
        let broken = self.break_functions(&suite, &mut record)?;
        let Some(kg) = &self.kg else { return Ok(Vec::new()) };
        let kg = Kg::new(kg)?;
        if self.tracebacks {
            return tracebacks::score(&kg, (&root, &suite), &broken, &record, out);
        }
        if !self.coverage.is_empty() {
            self.import_coverage(&kg, &root)?;
        }
        let score = score::of(&kg, &root, &broken, &record, out)?;
        Ok(score.missed_targets(!self.coverage.is_empty()))
    }

    fn import_coverage(&self, kg: &Kg, root: &Path) -> Result<()> {
        let mut command = kg.command(root);
        command.arg("import-coverage").args(self.rev.iter().flat_map(|it| ["--rev", it]));
        let output = command.arg("--").args(&self.coverage).output().context("cannot run kg")?;
        ensure!(output.status.success(), "kg failed: {}", String::from_utf8_lossy(&output.stderr));
        crate::note(String::from_utf8_lossy(&output.stdout).trim_end());
        Ok(())
    }

    fn break_functions(&self, suite: &Suite, record: &mut Record) -> Result<Vec<String>> {
        let mut shuffled: Vec<_> = record.entering.keys().cloned().collect();
        shuffled.sort_by_cached_key(|id| Sha256::digest(format!("{} {id}", self.seed)));
        let mut broken = Vec::new();
        for id in shuffled {
            record.run_broken(suite, &id)?;
            if !record.failing[&id].is_empty() {
                broken.push(id);
            }
            if broken.len() == self.functions.get() {
                return Ok(broken);
            }
        }
        anyhow::bail!("only {} functions fail a test; lower --functions", broken.len())
    }
}
