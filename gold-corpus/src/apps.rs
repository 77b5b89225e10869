//! Holds the real binary to what is known of applications: the small cases, or real ones that were labelled.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::kg::Kg;

const SYMBOLS: &str = "MATCH (s:Symbol) RETURN s.id AS id, s.file AS file, s.line AS line, \
                       s.start_line AS start_line, s.end_line AS end_line";
const CALLS: &str = "MATCH (a:Symbol)-[e:CALLS]->(b:Symbol) \
                     RETURN a.file + ':' + toString(e.line) AS site, b.file + ':' + toString(b.line) AS callee";

#[derive(clap::Args)]
pub struct Apps {
    /// Holds a checkout of each application of `apps/truth.json`. Without it, the cases are checked
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The binary to ask
    #[arg(long, value_name = "FILE")]
    kg: PathBuf,
}

/// `app-cases/README.md` explains the keys.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Expected {
    calls: Vec<[String; 2]>,
    not_calls: Vec<[String; 2]>,
    dead: Vec<String>,
    alive: Vec<String>,
    impact: Vec<[String; 2]>,
    tests: Vec<[String; 2]>,
    cycles: Option<BTreeSet<BTreeSet<String>>>,
    routes: Vec<[String; 3]>,
}

/// The fields that the results of several commands have. Each has only some.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    id: Option<String>,
    file: String,
    line: u32,
    start_line: u32,
    end_line: u32,
    site: String,
    callee: String,
    method: String,
    path: String,
    members: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Reply<T> {
    results: Vec<T>,
}

/// For each kind of expectation, each one and whether it was met.
type Verdicts = BTreeMap<&'static str, Vec<(String, bool)>>;

impl Apps {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (kg, own) = (Kg::new(&self.kg)?, Path::new(env!("CARGO_MANIFEST_DIR")));
        let (folder, expected) = match &self.folder {
            Some(folder) => (folder.clone(), read(&own.join("apps/truth.json"))?),
            None => (own.join("app-cases"), cases(&own.join("app-cases"))?),
        };
        let mut totals = BTreeMap::<_, (usize, usize)>::new();
        for (name, expected) in &expected {
            let verdicts =
                expected.judge(&kg, &folder.join(name)).with_context(|| format!("in {name}"))?;
            for (kind, verdicts) in verdicts {
                let total = totals.entry(kind).or_default();
                for (expectation, is_met) in verdicts {
                    *total = (total.0 + usize::from(is_met), total.1 + 1);
                    if !is_met {
                        writeln!(out, "{name}: not met: {kind} {expectation}")?;
                    }
                }
            }
        }
        totals.iter().try_for_each(|(kind, (met, all))| writeln!(out, "{kind}: {met} of {all}"))?;
        ensure!(self.folder.is_some() || totals.values().all(|it| it.0 == it.1), "a case fails");
        Ok(())
    }
}

impl Expected {
    fn judge(&self, kg: &Kg, root: &Path) -> Result<Verdicts> {
        let ask = |arguments: &[&str]| {
            let reply: Reply<Row> =
                kg.ask(root, &[arguments, &["--budget=0", "--limit=0"]].concat())?;
            anyhow::Ok(reply.results)
        };
        let ask_if = |is_needed: bool, arguments: &[&str]| {
            if is_needed { ask(arguments) } else { Ok(Vec::new()) }
        };
        let mut verdicts = Verdicts::new();
        let mut note =
            |kind, what: String, is_met| verdicts.entry(kind).or_default().push((what, is_met));

        let calls = ask_if(self.calls.len() + self.not_calls.len() > 0, &["cypher", CALLS])?;
        for (kind, pairs, is_wanted) in
            [("calls", &self.calls, true), ("not_calls", &self.not_calls, false)]
        {
            for [site, callee] in pairs {
                let exists = calls.iter().any(|it| (&it.site, &it.callee) == (site, callee));
                note(kind, format!("{site} {callee}"), exists == is_wanted);
            }
        }
        let dead = ask_if(self.dead.len() + self.alive.len() > 0, &["dead-code"])?;
        for (kind, places, is_wanted) in [("dead", &self.dead, true), ("alive", &self.alive, false)]
        {
            for place in places {
                note(kind, place.clone(), dead.iter().any(|it| it.place() == *place) == is_wanted);
            }
        }
        let symbols = ask_if(!self.impact.is_empty(), &["cypher", SYMBOLS])?;
        for [target, place] in &self.impact {
            let around = innermost(&symbols, place);
            let dependents = ask(&["impact", target, "--depth=0", "--no-history"])?;
            let is_met =
                dependents.iter().any(|it| around.contains(&&it.id) || it.place() == *place);
            note("impact", format!("{target} {place}"), is_met);
        }
        for [target, file] in &self.tests {
            let is_met = ask(&["impact", target, "--tests"])?.iter().any(|it| it.file == *file);
            note("tests", format!("{target} {file}"), is_met);
        }
        if let Some(groups) = &self.cycles {
            let found = BTreeSet::from_iter(ask(&["cycles"])?.into_iter().map(|it| it.members));
            note("cycles", format!("{groups:?}"), found == *groups);
        }
        let routes = ask_if(!self.routes.is_empty(), &["routes"])?;
        for [method, path, handler] in &self.routes {
            let is_it = |it: &Row| {
                [method.as_str(), "ANY"].contains(&&*it.method) && shape(&it.path) == shape(path)
            };
            let is_met = routes.iter().any(|it| is_it(it) && it.place() == *handler);
            note("routes", format!("{method} {path} {handler}"), is_met);
        }
        Ok(verdicts)
    }
}

impl Row {
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(file)?)?);
    parse().with_context(|| format!("cannot read {}", file.display()))
}

fn cases(folder: &Path) -> Result<BTreeMap<String, Expected>> {
    let mut cases = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().is_dir() {
            cases.insert(
                entry.file_name().to_string_lossy().into_owned(),
                read(&entry.path().join("expect.json"))?,
            );
        }
    }
    Ok(cases)
}

/// The ids of the symbols that are named on the line, or else of the smallest that holds it.
fn innermost<'s>(symbols: &'s [Row], place: &str) -> Vec<&'s Option<String>> {
    let (file, line) = place.rsplit_once(':').unwrap_or_default();
    let line = line.parse().unwrap_or_default();
    let around = || {
        symbols.iter().filter(|it| it.file == file && (it.start_line..=it.end_line).contains(&line))
    };
    let smallest = around().min_by_key(|it| it.end_line - it.start_line);
    around().filter(|it| it.line == line).chain(smallest).map(|it| &it.id).collect()
}

/// A path without the spelling of its parameters. Some servers ignore letter case.
fn shape(path: &str) -> Vec<String> {
    let segments = path.split('/').filter(|it| !it.is_empty());
    segments
        .map(|it| if it.starts_with([':', '{', '<']) { String::new() } else { it.to_lowercase() })
        .collect()
}
