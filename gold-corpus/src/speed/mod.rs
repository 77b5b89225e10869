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

use self::edit::{Edit, Function};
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
const PAUSE: Duration = Duration::from_millis(100);
const COPIES: usize = 10;
/// Each edit in a server, with the tool that is asked next.
const IN_SERVER: [(&str, Edit, &str); 4] = [
    ("edit, then callers", Edit::NewFunction, "relations"),
    ("edit in a body, then callers", Edit::InBody, "relations"),
    ("new file, then callers", Edit::NewFile, "relations"),
    ("edit, then impact", Edit::NewFunction, "blast_radius"),
];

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
        let functions = edit::spread(&kg, &trial.root, (1 + IN_SERVER.len()) * SAMPLES)?;
        let share =
            |first| Vec::from_iter(functions.iter().skip(first).step_by(1 + IN_SERVER.len()));
        trial.callers(&kg, &share(0))?;
        trial.edits_by_command(&kg, &share(0))?;
        trial.edits_in_server(&kg, &Vec::from_iter((1..=IN_SERVER.len()).map(share)))?;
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
    fn edits_by_command(&mut self, kg: &Kg, functions: &[&Function]) -> Result<()> {
        let (mut own, mut rivals, mut folds) = (Vec::new(), Vec::new(), Vec::new());
        for function in functions {
            let word = function.add_call(&self.root, Edit::NewFunction)?;
            let arguments = ["callers", &function.id, "--budget=0"];
            let (seconds, answer) = measure::seconds(kg.command(&self.root).args(arguments))?;
            ensure!(answer.contains(&word), "{word} is missing from:\n{answer}");
            own.push(seconds);
            folds.push(measure::seconds(kg.command(&self.root).arg("index"))?.0);
            rivals.extend(self.sync_rival(function, Edit::NewFunction)?);
        }
        self.add_times("edit, then callers, by command", own, rivals);
        self.add("`kg index` after that, s", median(folds), "", None);
        Ok(())
    }

    /// `functions` has a list for each of [`IN_SERVER`].
    fn edits_in_server(&mut self, kg: &Kg, functions: &[Vec<&Function>]) -> Result<()> {
        let mut server = kg.serve(&self.root)?;
        for ((work, edit, tool), functions) in IN_SERVER.into_iter().zip(functions) {
            let (mut own, mut rivals) = (Vec::new(), Vec::new());
            for function in functions {
                // An agent's edits are apart, so that one's fold does not run into the next.
                server.ask("cypher", json!({"query": "RETURN 1"}))?;
                rivals.extend(self.sync_rival(function, edit)?);
                std::thread::sleep(PAUSE);
                let arguments = match tool {
                    "relations" => json!({"target": function.id, "budget": 0}),
                    _ => json!({"targets": [function.id], "budget": 0}),
                };
                let (word, clock) = (function.add_call(&self.root, edit)?, Instant::now());
                let answer = server.ask(tool, arguments)?;
                own.push(clock.elapsed().as_secs_f64());
                ensure!(answer.contains(&word), "{word} is missing from:\n{answer}");
            }
            self.add_times(&format!("{work}, in a server"), own, rivals);
        }
        Ok(())
    }

    fn sync_rival(&self, function: &Function, edit: Edit) -> Result<Option<f64>> {
        let Some(rival) = &self.rival else { return Ok(None) };
        function.add_call(&rival.root, edit)?;
        Ok(Some(measure::seconds(&mut rival.sync())?.0))
    }

    fn add_times(&mut self, work: &str, own: Vec<f64>, rivals: Vec<f64>) {
        let worst = |times: &[f64]| times.iter().copied().reduce(f64::max);
        let slowest = (worst(&own), worst(&rivals));
        self.add(&format!("{work}, s"), median(own), "CodeGraph", median(rivals));
        self.add("  the slowest, s", slowest.0, "CodeGraph", slowest.1);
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
