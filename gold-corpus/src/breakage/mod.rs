//! Checks the tests that `kg impact` selects, by breaking functions and running the real suite.

mod probes;
mod record;
mod suite;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kg_model::RepoPath;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use self::record::{Files, Record};
use self::suite::{Runner, Suite};
use crate::kg::Kg;
use crate::report::{cells, columns};
use crate::sources::Cache;
use crate::tally::Share;

const LEAST_RECALL: Share = Share { part: 95, whole: 100 };
const MOST_SELECTED: Share = Share { part: 1, whole: 2 };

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

#[derive(Deserialize)]
struct Reply {
    results: Vec<Selected>,
}

#[derive(Deserialize)]
struct Selected {
    file: RepoPath,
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
        ensure!(!record.passing.is_empty(), "no test file passes; install the dependencies first");
        let broken = self.break_functions(&suite, &mut record)?;
        let (passing, failing) = (record.passing.len(), record.already_failing.len());
        writeln!(out, "{passing} test files; {failing} more fail with nothing broken")?;
        match &self.kg {
            Some(kg) => score(&Kg::new(kg)?, &root, &broken, &record, out),
            None => Ok(Vec::new()),
        }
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

fn score(
    kg: &Kg,
    root: &Path,
    broken: &[String],
    record: &Record,
    out: &mut impl Write,
) -> Result<Vec<String>> {
    let mut lines = vec![cells(&["function", "failing", "selected", "missed"])];
    let (mut recall, mut first) = (Share::default(), Share::default());
    let (mut selected_counts, mut failing_counts) = (Vec::new(), Vec::new());
    for id in broken {
        let failing = &record.failing[id];
        let mut ranked = selection(kg, root, id)?;
        ranked.retain(|file| record.passing.contains(file));
        let missed = failing.difference(&Files::from_iter(ranked.iter().cloned())).count();
        recall.whole += failing.len() as u64;
        recall.part += (failing.len() - missed) as u64;
        first.whole += 1;
        first.part += u64::from(ranked.first().is_some_and(|file| failing.contains(file)));
        let counts = [failing.len(), ranked.len(), missed].map(|count| count.to_string());
        lines.push([vec![id.clone()], counts.to_vec()].concat());
        selected_counts.push(ranked.len());
        failing_counts.push(failing.len());
    }
    columns(&lines, out)?;
    let suite = record.passing.len();
    let (selected, failing) = (median(selected_counts, suite), median(failing_counts, suite));
    writeln!(
        out,
        "failing files selected: {} of {} ({})",
        recall.part,
        recall.whole,
        recall.figure()
    )?;
    writeln!(
        out,
        "median share of the suite: {} selected, {} failing",
        selected.figure(),
        failing.figure()
    )?;
    writeln!(out, "the first file selected fails: {} of {}", first.part, first.whole)?;
    let few = recall.is_below(LEAST_RECALL).then(|| {
        format!(
            "{} of the failing files are selected, below {}",
            recall.figure(),
            LEAST_RECALL.figure()
        )
    });
    let many = MOST_SELECTED.is_below(selected).then(|| {
        format!("the median selection is {}, above {}", selected.figure(), MOST_SELECTED.figure())
    });
    Ok(few.into_iter().chain(many).collect())
}

/// Best first.
fn selection(kg: &Kg, root: &Path, id: &str) -> Result<Vec<RepoPath>> {
    let reply: Reply = kg.ask(root, &["impact", "--tests", "--budget=0", "--", id])?;
    Ok(reply.results.into_iter().map(|test| test.file).collect())
}

/// `counts` is not empty.
fn median(mut counts: Vec<usize>, whole: usize) -> Share {
    counts.sort_unstable();
    let middle_two = counts[(counts.len() - 1) / 2] + counts[counts.len() / 2];
    Share { part: middle_two as u64, whole: 2 * whole as u64 }
}
