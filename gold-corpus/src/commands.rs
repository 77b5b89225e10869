//! The command line.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand};
use kg_model::Rung;
use kg_resolvers::ladder::Ladder;

use crate::breakage::Breakage;
use crate::corpus::{Corpus, Project, ProjectLanguage, Split};
use crate::dead_code::Trial;
use crate::examples::Wanted;
use crate::judge::Judgement;
use crate::prepared::Prepared;
use crate::replay::Replay;
use crate::scores::Scores;
use crate::sheet::Sheet;
use crate::sources::Cache;
use crate::{confidence, examples, oracle, report};

/// Scores kg's edges against the answers of compilers.
///
/// Downloads go to $KG_GOLD_CACHE, by default ~/.cache/kg-gold. Exit status: 0 done, 1 a check
/// failed, 2 error.
#[derive(Parser)]
pub struct Cli {
    /// kg's repository, where the projects and the generated files are
    #[arg(long, global = true, value_name = "DIR", hide_default_value = true)]
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/.."))]
    repository: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Download, verify and unpack the pinned sources
    Download(Selection),
    /// Print precision and recall
    Score(Score),
    /// Score the edges and the selected tests against what real test suites ran
    Runtime(crate::runtime::Runtime),
    /// Write each rule's confidence, measured on the held-out projects
    Confidence,
    /// Index an old commit, move on, and compare the evidence that was kept with a fresh index
    Replay(Replay),
    /// Time kg's reading of a clone's history against `git log --numstat`
    History(crate::history::History),
    /// Time questions across checkouts against asking each
    Across(crate::across::Across),
    /// Time indexing, edits and questions beside CodeGraph and a bare parse
    Speed(crate::speed::Speed),
    /// Index generated code at two sizes, and compare the CPU time, memory and edges
    Growth(crate::growth::Growth),
    /// Check out one commit after another, and compare each refreshed graph with a cold one
    Follow(crate::follow::Follow),
    /// Ask kg and Neo4j the same generated Cypher, and compare their rows
    Cypher(crate::cypher::Cypher),
    /// Time warm questions over MCP
    Latency(crate::latency::Latency),
    /// Score `kg search` and `kg explore` on the projects' questions
    Relevance(crate::relevance::Relevance),
    /// Score `kg search` on the public questions of Semble's benchmark
    Semble(crate::semble::Semble),
    /// Ask `kg explore` the messages of fixing commits, beside BM25 over files
    Fixes(crate::fixes::Fixes),
    /// Count the tokens that finding and reading code takes, against grep and whole files
    Tokens(crate::tokens::Tokens),
    /// Break functions one at a time, run the real tests, and score those that `kg impact` selects
    Breakage(Breakage),
    /// Rename declarations one at a time, and print the lines with each old name by what `kg changes` says
    Renames(crate::renames::Renames),
    /// Run `kg rename` on random declarations, and check that the project still builds and passes
    RenameTrials(crate::rename_trials::RenameTrials),
    /// Set the breaking changes that kg finds between two revisions beside another tool's
    ApiBreaks(crate::api_breaks::ApiBreaks),
    /// Check what kg says of the application cases, or of the labelled applications in a folder
    Apps(crate::apps::Apps),
    /// Check the findings of `kg dead-code`, and plant dead code for it to find
    DeadCode {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        options: Trial,
    },
    /// Ask the compilers again, and rewrite answers.tsv
    Oracle {
        #[command(flatten)]
        selection: Selection,
        /// Fail if the answers differ, and write nothing
        #[arg(long)]
        check: bool,
    },
}

#[derive(Args)]
struct Selection {
    /// Folder names in gold-corpus/projects [default: all]
    #[arg(value_name = "PROJECT")]
    names: Vec<String>,
    /// Only the projects in this language
    #[arg(long, short)]
    language: Option<ProjectLanguage>,
    /// Only the projects of this split
    #[arg(long)]
    split: Option<Split>,
}

#[derive(Args)]
struct Score {
    #[command(flatten)]
    selection: Selection,
    /// Also apply this rung, with the indexers or servers on PATH [syntax, scip, lsp]
    #[arg(long, default_value = "syntax", value_parser = parse_rung)]
    rung: Rung,
    /// Count and show only the edges that --rung gave or confirmed; use it with --edge calls
    #[arg(long, conflicts_with_all = ["check", "update"])]
    alone: bool,
    /// Also score each rule, whatever its confidence
    #[arg(long)]
    rules: bool,
    /// Also count the unjudged sites by reason
    #[arg(long)]
    unjudged: bool,
    #[command(flatten)]
    examples: Wanted,
    /// Fail if a score is below the recorded one, or a generated file is out of date
    #[arg(long, conflicts_with_all = ["names", "language", "split", "update"])]
    check: bool,
    /// Rewrite the recorded scores and the tables in gold-corpus/scores.md; with names, only theirs
    #[arg(long, conflicts_with_all = ["language", "split"])]
    update: bool,
}

impl Cli {
    /// Returns the checks that failed, each as a sentence.
    pub fn run(self, out: &mut impl Write) -> Result<Vec<String>> {
        let corpus = Corpus::open(&self.repository)?;
        let cache = Cache::open()?;
        let mut failures = Vec::new();
        match self.command {
            Command::Download(selection) => {
                for project in selection.of(&corpus)? {
                    writeln!(out, "{}", cache.sources(&project)?.display())?;
                }
            }
            Command::Score(score) => failures = score.run(&corpus, &cache, out)?,
            Command::Runtime(runtime) => failures = runtime.run(&corpus, &cache, out)?,
            Command::Speed(speed) => speed.run(&corpus, &cache, out)?,
            Command::Growth(growth) => failures = growth.run(out)?,
            Command::Follow(follow) => failures = follow.run(out)?,
            Command::Cypher(cypher) => failures = cypher.run(&corpus, &cache, out)?,
            Command::Latency(latency) => latency.run(out)?,
            Command::Relevance(relevance) => failures = relevance.run(&corpus, &cache, out)?,
            Command::Semble(semble) => semble.run(out)?,
            Command::Fixes(fixes) => fixes.run(&corpus, out)?,
            Command::Tokens(tokens) => tokens.run(out)?,
            Command::Replay(replay) => failures = replay.run(out)?,
            Command::Across(across) => failures = across.run(out)?,
            Command::History(history) => failures = history.run(out)?,
            Command::Renames(renames) => renames.run(out)?,
            Command::RenameTrials(trials) => failures = trials.run(out)?,
            Command::ApiBreaks(breaks) => breaks.run(out)?,
            Command::Apps(apps) => apps.run(out)?,
            Command::Breakage(breakage) => failures = breakage.run(&cache, out)?,
            Command::DeadCode { selection, options } => {
                failures = options.run(&selection.of(&corpus)?, &corpus, &cache, out)?;
            }
            Command::Confidence => {
                let held_out =
                    Selection { names: vec![], language: None, split: Some(Split::HeldOut) };
                let judgements = judge_all(held_out.of(&corpus)?, Rung::Syntax, &corpus, &cache)?;
                let table = confidence::table(&judgements, &corpus, &cache)?;
                corpus.write(confidence::FILE, &table)?;
                write!(out, "{table}")?;
            }
            Command::Oracle { selection, check } => {
                for project in selection.of(&corpus)? {
                    let answers = oracle::ask(&corpus, &cache, &project)?;
                    if check {
                        failures.extend(oracle::difference(&corpus, &project, &answers)?);
                    } else {
                        corpus.write(&project.answers_file(), &answers)?;
                    }
                    writeln!(out, "{}: {} lines", project.name, answers.lines().count())?;
                }
            }
        }
        Ok(failures)
    }
}

impl Selection {
    fn of(&self, corpus: &Corpus) -> Result<Vec<Project>> {
        let mut projects = corpus.projects(&self.names)?;
        projects.retain(|project| {
            self.language.is_none_or(|language| language == project.language)
                && self.split.is_none_or(|split| split == project.split)
        });
        ensure!(!projects.is_empty(), "no project fits; see gold-corpus/projects");
        Ok(projects)
    }
}

impl Score {
    fn run(&self, corpus: &Corpus, cache: &Cache, out: &mut impl Write) -> Result<Vec<String>> {
        let mut projects = self.selection.of(corpus)?;
        if self.rung != Rung::Syntax && self.selection.names.is_empty() {
            projects.retain(|project| project.upper_rungs);
            ensure!(!projects.is_empty(), "no project that fits has `upper_rungs`; name one");
        }
        let mut judgements = judge_all(projects, self.rung, corpus, cache)?;
        if self.alone {
            judgements.iter_mut().for_each(|judgement| judgement.keep_only(self.rung));
        }
        let scores = Scores::of(Sheet(self.rung), &judgements);
        report::overview(&judgements, &scores, out)?;
        if self.unjudged {
            report::unjudged(&judgements, out)?;
        }
        if self.rules {
            report::rules(&judgements, out)?;
        }
        for judgement in &judgements {
            examples::print(judgement, &self.examples, out)?;
        }
        if self.update {
            let is_partial = !self.selection.names.is_empty();
            let all = if is_partial { scores.with_the_rest(corpus)? } else { scores };
            return all.record(corpus).map(|()| Vec::new());
        }
        if !self.check {
            return Ok(Vec::new());
        }
        let mut failures = scores.check(corpus)?;
        if self.rung == Rung::Syntax
            && corpus.read(confidence::FILE)?
                != Some(confidence::table(&judgements, corpus, cache)?)
        {
            failures
                .push(format!("{} is out of date; run `gold-corpus confidence`", confidence::FILE));
        }
        Ok(failures)
    }
}

/// One after the other, so that each project's times are its own.
fn judge_all(
    projects: Vec<Project>,
    rung: Rung,
    corpus: &Corpus,
    cache: &Cache,
) -> Result<Vec<Judgement>> {
    let judge = |project| {
        let root = cache.sources(&project)?;
        Judgement::of(project, root.clone(), |project, ingested, syntax| {
            if rung == Rung::Syntax {
                return Ok(syntax);
            }
            let ladder = Ladder::new(&ingested.files, &syntax);
            let store = Prepared::of(project, &root, corpus, cache)
                .and_then(|checkout| checkout.read_evidence(rung, &ladder, &ingested.layout))
                .with_context(|| format!("cannot gather evidence for {}", project.name))?;
            Ok(ladder.apply_evidence(&store).links)
        })
    };
    projects.into_iter().map(judge).collect()
}

fn parse_rung(name: &str) -> Result<Rung, &'static str> {
    Rung::parse(name).ok_or("choose syntax, scip or lsp")
}
