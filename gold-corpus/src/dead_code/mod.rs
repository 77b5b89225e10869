//! Scores `kg dead-code`: its findings against compilers, and its recall of planted code.

mod planting;
mod pruning;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kg_model::RepoPath;
use serde::Deserialize;

use crate::answers::{self, Callee, FileAnswers};
use crate::corpus::{Corpus, Project};
use crate::kg::Kg;
use crate::prepared::Prepared;
use crate::report::{cells, columns};
use crate::sources::{Cache, copy_folder};
use crate::tally::Share;

const LEAST_PRECISION: Share = Share { part: 95, whole: 100 };
const LEAST_RECALL: Share = Share { part: 90, whole: 100 };

#[derive(clap::Args)]
pub struct Trial {
    /// The binary to score
    #[arg(long, value_name = "FILE")]
    kg: PathBuf,
    /// Also delete the findings, and see what the compiler then says
    #[arg(long)]
    build: bool,
    /// Name each wrong finding and each missed plant
    #[arg(long)]
    show: bool,
}

#[derive(Deserialize)]
struct Reply {
    results: Vec<Finding>,
}

#[derive(Deserialize)]
struct Judged {
    verdict: String,
}

#[derive(Deserialize)]
struct Finding {
    id: String,
    name: String,
    file: RepoPath,
    line: u32,
    start_line: u32,
    end_line: u32,
}

impl Trial {
    /// Returns the targets that were missed.
    pub fn run(
        &self,
        projects: &[Project],
        corpus: &Corpus,
        cache: &Cache,
        out: &mut impl Write,
    ) -> Result<Vec<String>> {
        let heading =
            ["project", "findings right", "plants found", "namesakes found", "plants absent"];
        let (mut lines, mut sums) = (vec![cells(&heading)], [Share::default(); 4]);
        for project in projects.iter().filter(|project| planting::can_plant_in(project.language)) {
            let (shares, faults) = self.score(project, corpus, cache)?;
            for fault in faults.iter().filter(|_| self.show) {
                writeln!(out, "{}: {fault}", project.name)?;
            }
            lines.push(row(&project.name, shares));
            sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
        }
        lines.push(row("all", sums));
        columns(&lines, out)?;
        let [precision, recall, ..] = sums;
        let targets = [("precision", precision, LEAST_PRECISION), ("recall", recall, LEAST_RECALL)];
        let missed = targets.into_iter().filter(|&(_, share, least)| share.is_below(least));
        let say = |(name, share, least): (_, Share, Share)| {
            format!("{name} is {}, below {}", share.figure(), least.figure())
        };
        Ok(missed.map(say).collect())
    }

    fn score(
        &self,
        project: &Project,
        corpus: &Corpus,
        cache: &Cache,
    ) -> Result<([Share; 4], Vec<String>)> {
        let (kg, root) = (Kg::new(&self.kg)?, cache.sources(project)?);
        let text = corpus.read(&project.answers_file())?.context("run `oracle` first")?;
        let answers = answers::parse(&text)?;
        let found = findings(&kg, &root)?;
        let mut complaints = Vec::new();
        if self.build && !found.is_empty() {
            let prepared = Prepared::of(project, &root, corpus, cache)?;
            complaints = pruning::complaints(&prepared, project.language, &found)?;
        }
        let mut faults = Vec::new();
        for finding in &found {
            let complaint = complaints.iter().find(|it| it.names(finding)).map(ToString::to_string);
            let proof = live_call(finding, &found, &answers).or(complaint);
            faults.extend(proof.map(|proof| format!("{} is in use: {proof}", finding.id)));
        }
        let whole = found.len() as u64;
        let mut shares = [Share::default(); 4];
        shares[0] = Share { part: whole - faults.len() as u64, whole };
        let stray = complaints.iter().filter(|it| !found.iter().any(|finding| it.names(finding)));
        faults.extend(stray.map(|it| format!("a new complaint names no finding: {it}")));

        let copy = tempfile::tempdir()?;
        copy_folder(&root, copy.path())?;
        let plants = planting::plant(copy.path(), &answers)?;
        let found = findings(&kg, copy.path())?;
        for plant in plants {
            let is_found = found.iter().any(|it| it.holds(plant.file.as_str(), plant.line));
            let share = Share { part: is_found.into(), whole: 1 };
            shares[1..2 + usize::from(plant.is_namesake)].iter_mut().for_each(|sum| *sum += share);
            faults.extend((!is_found).then(|| format!("missed {} in {}", plant.name, plant.file)));
            if !plant.is_called {
                let target = format!("{}:{}:{}", plant.file, plant.line, plant.col);
                let Judged { verdict } = kg.ask(copy.path(), &["refs", &target])?;
                let is_absent = verdict == "absent";
                shares[3] += Share { part: is_absent.into(), whole: 1 };
                faults.extend(
                    (!is_absent).then(|| format!("{} in {} is {verdict}", plant.name, plant.file)),
                );
            }
        }
        Ok((shares, faults))
    }
}

impl Finding {
    fn holds(&self, file: &str, line: u32) -> bool {
        self.file.as_str() == file && (self.start_line..=self.end_line).contains(&line)
    }
}

fn findings(kg: &Kg, root: &Path) -> Result<Vec<Finding>> {
    Ok(kg.ask::<Reply>(root, &["dead-code", "--budget=0"])?.results)
}

/// A call of `finding` that the oracle knows, from outside all that was found dead.
fn live_call(finding: &Finding, all: &[Finding], answers: &[FileAnswers]) -> Option<String> {
    let declaration = (finding.file.as_str(), finding.line);
    let mut calls = answers.iter().flat_map(|file| file.calls.iter().map(|it| (file.path, it)));
    let (file, call) = calls.find(|(file, call)| {
        matches!(&call.callee, Callee::Declared(places) if places.contains(&declaration))
            && !all.iter().any(|dead| dead.holds(file, call.position.line))
    })?;
    Some(format!("called at {file}:{}", call.position.line))
}

fn row(name: &str, shares: [Share; 4]) -> Vec<String> {
    let counts = shares.map(|it| format!("{} of {} ({})", it.part, it.whole, it.figure()));
    [&[name.to_owned()], &counts[..]].concat()
}
