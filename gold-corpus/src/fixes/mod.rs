//! Asks `kg explore` the message of a fixing commit, and looks for the files that the commit changed.

mod bm25;
mod questions;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use self::bm25::Baseline;
use crate::commits::{check_out, clone};
use crate::corpus::Corpus;
use crate::kg::Kg;
use crate::report::{cells, columns};

const PROJECTS_FILE: &str = "gold-corpus/fixes.tsv";
const FIRST_FILES: usize = 5;

#[derive(clap::Args)]
pub struct Fixes {
    /// Holds a clone of each project of gold-corpus/fixes.tsv, under its name. They are only read
    #[arg(value_name = "DIR")]
    clones: PathBuf,
    /// Only the projects of this split
    #[arg(long, value_parser = ["tuning", "held-out"])]
    split: Option<String>,
    /// How many of each project's newest fixes to ask
    #[arg(long, default_value_t = 60, value_name = "N")]
    commits: usize,
    /// Show the tuning questions that kg misses
    #[arg(long)]
    show: bool,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
}

/// What became of one question.
struct Outcome {
    project: String,
    split: String,
    /// For kg, for BM25 over all code, and for BM25 over the source without its tests.
    ranks: [Option<usize>; 3],
    is_doubted: bool,
}

impl Fixes {
    pub fn run(&self, corpus: &Corpus, out: &mut impl Write) -> Result<()> {
        let (listed, mut outcomes) =
            (corpus.read(PROJECTS_FILE)?.context(PROJECTS_FILE)?, Vec::new());
        for line in listed.lines().filter(|line| !line.starts_with('#')) {
            let [name, split, repository, revision] = line.split('\t').collect::<Vec<_>>()[..]
            else {
                bail!("{PROJECTS_FILE} has a bad line: {line}");
            };
            if self.split.as_ref().is_none_or(|it| it == split) {
                let asked = self.ask(&self.clones.join(name), revision, (name, split), out);
                outcomes.extend(
                    asked.with_context(|| format!("{name} must be a clone of {repository}"))?,
                );
            }
        }
        let heading = ["", "questions", "kg first", "kg in five", "BM25", "BM25, no tests"];
        let mut lines = vec![cells(&heading)];
        for own in outcomes.chunk_by(|a, b| a.project == b.project) {
            lines.push(row(&own[0].project, own.iter()));
        }
        for own in outcomes.chunk_by(|a, b| a.split == b.split) {
            lines.push(row(&own[0].split, own.iter()));
        }
        lines.push(row("all", outcomes.iter()));
        lines.push(row("verdict ok", outcomes.iter().filter(|it| !it.is_doubted)));
        lines.push(row("any other verdict", outcomes.iter().filter(|it| it.is_doubted)));
        Ok(columns(&lines, out)?)
    }

    fn ask(
        &self,
        history: &Path,
        revision: &str,
        (project, split): (&str, &str),
        out: &mut impl Write,
    ) -> Result<Vec<Outcome>> {
        let (_scratch, root) = clone(history)?;
        let (kg, mut baseline, mut outcomes) =
            (Kg::new(&self.kg)?, Baseline::default(), Vec::new());
        for question in questions::newest(&root, revision, self.commits)? {
            // kg reads the history from `HEAD` backwards, so it sees no later commit.
            check_out(&root, &question.parent)?;
            let reply: Value = kg.ask(&root, &["explore", "--", &question.message])?;
            let mut own = files_in(&reply);
            let [of_all, of_source] = baseline.rank(&root, &question.message)?;
            let rank = |files: &[String]| files.iter().position(|it| question.files.contains(it));
            let (ranks, is_doubted) =
                ([rank(&own), rank(&of_all), rank(&of_source)], reply["verdict"] != "ok");
            if self.show && split == "tuning" && ranks[0].is_none_or(|it| it >= FIRST_FILES) {
                own.truncate(FIRST_FILES);
                let subject = question.message.lines().next().unwrap_or_default();
                writeln!(
                    out,
                    "{project}: {subject}\n  wanted {:?}\n  got {own:?}",
                    question.files
                )?;
            }
            outcomes.push(Outcome {
                project: project.into(),
                split: split.into(),
                ranks,
                is_doubted,
            });
        }
        Ok(outcomes)
    }
}

/// In the order of the answer, in which each file's pieces stand together.
fn files_in(reply: &Value) -> Vec<String> {
    let pieces = reply["results"].as_array().into_iter().flatten();
    let mut files = Vec::from_iter(pieces.filter_map(|it| it["file"].as_str()).map(str::to_owned));
    files.dedup();
    files
}

fn row<'a>(label: &str, outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<String> {
    let outcomes = Vec::from_iter(outcomes);
    let share = |(tool, first): (usize, usize)| {
        let found = outcomes.iter().filter(|it| it.ranks[tool].is_some_and(|rank| rank < first));
        format!("{:.1}%", 100.0 * found.count() as f64 / outcomes.len().max(1) as f64)
    };
    let shares = [(0, 1), (0, FIRST_FILES), (1, FIRST_FILES), (2, FIRST_FILES)].map(share);
    [label.to_owned(), outcomes.len().to_string()].into_iter().chain(shares).collect()
}
