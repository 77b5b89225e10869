//! Asks kg and Neo4j the same generated queries about one graph, and compares their rows.

mod checkout;
mod expressions;
mod generator;
mod grammar;
mod neo4j;
mod patterns;
mod rows;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::checkout::Checkout;
use self::generator::Query;
use self::neo4j::Neo4j;
use self::rows::Rows;
use crate::corpus::Corpus;
use crate::kg::Kg;
use crate::server::Server;
use crate::sources::Cache;

/// Keeps a recording small enough to read.
const SHORT_BYTES: usize = 500;
const TIMEOUT_SECONDS: u32 = 60;
/// The engine joins a few patterns in an order that outgrows its memory, and kg says so.
const COSTLY_ERRORS: [&str; 2] = ["needs too much memory", "ran past its time-out"];
const MOST_COSTLY_PER_THOUSAND: usize = 5;

#[derive(clap::Args)]
pub struct Cypher {
    /// A folder name in gold-corpus/projects
    #[arg(default_value = "gin")]
    project: String,
    /// How many queries to compare
    #[arg(long, default_value = "1000", value_name = "N")]
    queries: usize,
    /// The same seed gives the same queries
    #[arg(long, default_value = "1", value_name = "N")]
    seed: u64,
    /// Take only queries that have a short answer, and not an empty one
    #[arg(long)]
    short: bool,
    /// Also write the queries and Neo4j's rows to this file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take them from a recording, and start no Neo4j
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["project", "queries", "seed", "short", "record"])]
    replay: Option<PathBuf>,
    /// A build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
}

/// The first line of a recording.
#[derive(Deserialize, Serialize)]
struct Header {
    project: String,
    /// Rows hold only for the graph that they were recorded on.
    graph: String,
}

#[derive(Deserialize, Serialize)]
struct Case {
    #[serde(flatten)]
    query: Query,
    rows: Rows,
}

impl Cypher {
    /// Returns the queries whose rows differ.
    pub fn run(&self, corpus: &Corpus, cache: &Cache, out: &mut impl Write) -> Result<Vec<String>> {
        let recording = self.replay.as_deref().map(read).transpose()?;
        let name = recording.as_ref().map_or(&self.project, |(header, _)| &header.project).clone();
        let project = corpus.projects(std::slice::from_ref(&name))?.remove(0);
        let (checkout, kg) = (Checkout::of(&cache.sources(&project)?)?, Kg::new(&self.kg)?);
        let mut server = kg.serve(checkout.root())?;
        let graph = checkout::fingerprint(&mut server)?;
        let cases = match recording {
            Some((header, cases)) => {
                ensure!(
                    header.graph == graph,
                    "the graph of {name} has changed; record the rows again, as gold-corpus/README.md says"
                );
                cases
            }
            None => self.ask_neo4j(&mut Neo4j::loaded(&kg, checkout.root())?, out)?,
        };
        if let Some(file) = &self.record {
            write(file, &Header { project: name.clone(), graph }, &cases)?;
        }

        let (mut failures, mut hinted, mut costly) = (Vec::new(), 0, 0);
        for case in &cases {
            match compare(&mut server, case) {
                Ok(was_refused) => hinted += usize::from(was_refused),
                Err(problem) if COSTLY_ERRORS.iter().any(|it| problem.contains(it)) => costly += 1,
                Err(problem) => {
                    failures.push(format!("{}\n  {problem}", serde_json::to_string(&case.query)?));
                }
            }
        }
        let (all, differing) = (cases.len(), failures.len());
        let with_rows = cases.iter().filter(|case| !case.rows.is_empty()).count();
        writeln!(
            out,
            "{name}: {all} queries, {with_rows} of them with rows: {} gave Neo4j's rows, {hinted} \
             were refused with a hint whose spelling did, {costly} ran out of memory or time, {differing} differ",
            all - hinted - costly - differing
        )?;
        if costly * 1000 > all * MOST_COSTLY_PER_THOUSAND {
            failures.push(format!("{costly} queries ran out of memory or time"));
        }
        Ok(failures)
    }

    fn ask_neo4j(&self, neo4j: &mut Neo4j, out: &mut impl Write) -> Result<Vec<Case>> {
        let constants = expressions::Constants::of(neo4j)?;
        let mut seeds = fastrand::Rng::with_seed(self.seed);
        let (mut cases, mut left_out) = (Vec::new(), 0);
        while cases.len() < self.queries {
            let query = generator::query(seeds.u64(..), &constants);
            match neo4j.ask(&query.text, &query.params)? {
                Err(error) => {
                    left_out += 1;
                    crate::note(&format!("left out: {}\n  {error}", query.text));
                    ensure!(left_out <= 50 + cases.len() / 4, "too many queries fail in Neo4j");
                }
                Ok((columns, rows)) => {
                    let rows = Rows::new(&columns, rows, query.is_ordered);
                    if !self.short
                        || (!rows.is_empty() && json!(rows).to_string().len() < SHORT_BYTES)
                    {
                        cases.push(Case { query, rows });
                    }
                }
            }
        }
        writeln!(out, "left out {left_out} queries that failed in Neo4j or were too large for it")?;
        Ok(cases)
    }
}

/// Returns whether kg refused the query, and gave the rows for the spelling of its hint.
fn compare(server: &mut Server, Case { query, rows }: &Case) -> Result<bool, String> {
    let mut ask = |text: &str| {
        let request =
            json!({"query": text, "params": query.params, "budget": 0, "timeout": TIMEOUT_SECONDS});
        server.json("cypher", request).map_err(|error| format!("{error:#}"))
    };
    let (reply, was_refused) = match (ask(&query.text), &query.repaired) {
        (Err(error), Some(other)) if other.hints.iter().any(|hint| error.contains(hint)) => {
            (ask(&other.text)?, true)
        }
        (reply, _) => (reply?, false),
    };
    let columns: Vec<String> =
        serde_json::from_value(reply["columns"].clone()).map_err(|error| error.to_string())?;
    let cells = |row: &Value| columns.iter().map(|column| row[column].clone()).collect();
    let found = reply["results"].as_array().into_iter().flatten().map(cells).collect();
    match rows.difference(&Rows::new(&columns, found, query.is_ordered)) {
        Some(difference) => Err(difference),
        None => Ok(was_refused),
    }
}

fn read(file: &Path) -> Result<(Header, Vec<Case>)> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut lines = text.lines();
    let header = serde_json::from_str(lines.next().unwrap_or_default())?;
    Ok((header, lines.map(serde_json::from_str).collect::<Result<_, _>>()?))
}

fn write(file: &Path, header: &Header, cases: &[Case]) -> Result<()> {
    let mut text = serde_json::to_string(header)? + "\n";
    for case in cases {
        text += &(serde_json::to_string(case)? + "\n");
    }
    fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}
