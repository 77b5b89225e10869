//! Times kg beside CodeGraph and beside a bare parse, on the same files in one run.

mod edit;
mod measure;
mod rival;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};

use self::edit::Function;
use self::measure::{Cost, median};
use self::rival::CodeGraph;
use crate::corpus::Corpus;
use crate::kg::Kg;
use crate::report::{cells, columns};
use crate::sources::{Cache, copy_folder};

/// Each of the questions, and each kind of edit, is timed this often.
const SAMPLES: usize = 9;
/// kg reads a file that is newer than this, where it would trust the stamp of an older one.
const SETTLING_TIME: Duration = Duration::from_millis(3500);
const COPIES: usize = 10;

#[derive(clap::Args)]
pub struct Speed {
    /// Folder names in gold-corpus/large [default: all]
    #[arg(value_name = "PROJECT")]
    names: Vec<String>,
    /// A checkout of your own instead. It is copied
    #[arg(long, conflicts_with = "names")]
    dir: Option<PathBuf>,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
    /// The `codegraph` program of npm's @colbymchenry/codegraph. It runs with its telemetry off
    #[arg(long, value_name = "FILE")]
    codegraph: Option<PathBuf>,
    /// How many cold indexes to take the median of
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroUsize,
    /// Also index ten copies of the checkout as one
    #[arg(long)]
    scale: bool,
}

/// One checkout's copies, and the lines of its table.
struct Trial<'a> {
    options: &'a Speed,
    scratch: &'a Path,
    root: PathBuf,
    rival: Option<CodeGraph>,
    lines: Vec<Vec<String>>,
}

impl Speed {
    pub fn run(&self, corpus: &Corpus, cache: &Cache, out: &mut impl Write) -> Result<()> {
        if let Some(dir) = &self.dir {
            return self.try_on(&dir.display().to_string(), dir, out);
        }
        for project in corpus.large_projects(&self.names)? {
            self.try_on(&project.name, &cache.sources(&project)?, out)?;
        }
        Ok(())
    }

    fn try_on(&self, name: &str, sources: &Path, out: &mut impl Write) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let scratch = &scratch.path().canonicalize()?;
        let root = scratch.join("first");
        copy_folder(sources, &root).with_context(|| format!("cannot copy {name}"))?;
        let rival = self.codegraph.as_ref().map(|it| CodeGraph::beside(it, sources, scratch));
        let lines = vec![cells(&["work", "kg", "beside", "takes", "times kg's"])];
        let mut trial = Trial { options: self, scratch, root, rival: rival.transpose()?, lines };
        std::thread::sleep(SETTLING_TIME);

        let (kg, cold) = trial.cold()?;
        let status = kg.ask::<Value>(&trial.root, &["status"])?["results"][0].take();
        let functions = edit::spread(&kg, &trial.root, 2 * SAMPLES)?;
        let every_other = |first| Vec::from_iter(functions.iter().skip(first).step_by(2));
        trial.callers(&kg, &every_other(0))?;
        trial.edits(&kg, &every_other(0), &every_other(1))?;
        trial.second_checkout(&kg, sources)?;
        if self.scale {
            trial.scale(sources, &cold)?;
        }
        let languages = status["languages"].as_array().into_iter().flatten();
        let lines: u64 = languages.filter_map(|it| it["lines"].as_u64()).sum();
        let (files, symbols, edges) = (&status["files"], &status["symbols"], &status["edges"]);
        writeln!(out, "{name}: {files} files, {lines} lines, {symbols} symbols, {edges} edges")?;
        columns(&trial.lines, out)?;
        Ok(writeln!(out)?)
    }
}

impl Trial<'_> {
    /// Returns a kg that has the checkout indexed.
    fn cold(&mut self) -> Result<(Kg, Cost)> {
        let (mut own, mut rivals, mut bare, mut last) = (vec![], vec![], vec![], None);
        for _ in 0..self.options.rounds.get() {
            bare.push(bare_parse(&self.root)?);
            let kg = last.insert(Kg::new(&self.options.kg)?);
            own.push(measure::cost(kg.command(&self.root).arg("index"))?);
            if let Some(rival) = &self.rival {
                rivals.push(measure::cost(&rival.cold_index()?)?);
            }
        }
        let seconds = |costs: &[Cost]| median(costs.iter().map(|cost| cost.seconds));
        let megabytes = |costs: &[Cost]| median(costs.iter().map(|cost| cost.megabytes));
        self.add("cold index, s", seconds(&own), "bare parse", median(bare));
        self.add("cold index, s", seconds(&own), "CodeGraph", seconds(&rivals));
        self.add("cold index, MB", megabytes(&own), "CodeGraph", megabytes(&rivals));
        let cost = seconds(&own).zip(megabytes(&own));
        last.zip(cost.map(|(seconds, megabytes)| Cost { seconds, megabytes })).context("no round")
    }

    fn callers(&mut self, kg: &Kg, functions: &[&Function]) -> Result<()> {
        let (mut own, mut rivals) = (Vec::new(), Vec::new());
        for Function { id, name, .. } in functions {
            own.push(measure::seconds(kg.command(&self.root).args(["callers", id]))?.0);
            if let Some(rival) = &self.rival {
                rivals.push(measure::seconds(&mut rival.callers(name))?.0);
            }
        }
        self.add("callers, s", median(own), "CodeGraph", median(rivals));
        Ok(())
    }

    /// Each of kg's times ends with an answer that has the edit in it. CodeGraph's is its `sync` alone.
    fn edits(&mut self, kg: &Kg, by_command: &[&Function], by_server: &[&Function]) -> Result<()> {
        let (mut commands, mut rivals, mut served) = (Vec::new(), Vec::new(), Vec::new());
        for function in by_command {
            let caller = function.add_caller(&self.root)?;
            let arguments = ["callers", &function.id, "--budget=0"];
            let (seconds, answer) = measure::seconds(kg.command(&self.root).args(arguments))?;
            ensure!(answer.contains(&caller), "{caller} is missing from:\n{answer}");
            commands.push(seconds);
            if let Some(rival) = &self.rival {
                function.add_caller(&rival.root)?;
                rivals.push(measure::seconds(&mut rival.sync())?.0);
            }
        }
        let mut server = kg.serve(&self.root)?;
        server.ask("status", json!({}))?;
        for function in by_server {
            // An agent's edits are apart, so that one's clean-up does not run into the next.
            std::thread::sleep(Duration::from_secs_f64(commands[0]));
            let (caller, clock) = (function.add_caller(&self.root)?, Instant::now());
            let answer = server.ask("relations", json!({"target": function.id, "budget": 0}))?;
            served.push(clock.elapsed().as_secs_f64());
            ensure!(answer.contains(&caller), "{caller} is missing from:\n{answer}");
        }
        let worst = |times: &[f64]| times.iter().copied().reduce(f64::max);
        self.add("slowest edit, s", worst(&commands), "CodeGraph", worst(&rivals));
        self.add("edit, s", median(commands), "CodeGraph", median(rivals));
        self.add("slowest edit in a server, s", worst(&served), "", None);
        self.add("edit in a server, s", median(served), "", None);
        Ok(())
    }

    fn second_checkout(&mut self, kg: &Kg, sources: &Path) -> Result<()> {
        let root = self.scratch.join("second");
        copy_folder(sources, &root)?;
        let build = kg.ask::<Value>(&root, &["index"])?["results"][0]["build"].take();
        let work = format!("second checkout ({} files parsed), s", build["parsed"]);
        self.add(&work, build["seconds"].as_f64(), "", None);
        Ok(())
    }

    fn scale(&mut self, sources: &Path, one: &Cost) -> Result<()> {
        let root = self.scratch.join("copies");
        (0..COPIES).try_for_each(|copy| copy_folder(sources, &root.join(format!("copy{copy}"))))?;
        std::thread::sleep(SETTLING_TIME);
        let all = measure::cost(Kg::new(&self.options.kg)?.command(&root).arg("index"))?;
        self.add("cold index, s", Some(one.seconds), "ten copies", Some(all.seconds));
        self.add("cold index, MB", Some(one.megabytes), "ten copies", Some(all.megabytes));
        Ok(())
    }

    fn add(&mut self, work: &str, own: Option<f64>, other: &str, theirs: Option<f64>) {
        let figure = |value: f64| format!("{value:.*}", if value < 100.0 { 3 } else { 0 });
        let mut line = vec![work.to_owned(), own.map(figure).unwrap_or_default()];
        if let Some((own, theirs)) = own.zip(theirs) {
            line.extend([other.to_owned(), figure(theirs), format!("{:.2}", theirs / own)]);
        }
        self.lines.push(line);
    }
}

/// The seconds that all cores take to read and parse the files that kg indexes.
fn bare_parse(root: &Path) -> Result<f64> {
    let (sources, clock) = (kg_ingest::discover(root)?.sources, Instant::now());
    let jobs = sources.par_iter().with_max_len(1);
    jobs.try_for_each(|(file, language)| -> Result<()> {
        if let Ok(text) = kg_ingest::read_source(root, &file.path, *language) {
            let mut parser = tree_sitter::Parser::new();
            let Some(grammar) = kg_languages::grammar_of(*language) else { return Ok(()) };
            parser.set_language(&grammar)?;
            parser.parse(text, None);
        }
        Ok(())
    })?;
    Ok(clock.elapsed().as_secs_f64())
}
