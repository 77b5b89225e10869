//! Scores `kg search` on the public questions of Semble's benchmark, by that benchmark's method.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::kg::Kg;
use crate::report::{cells, columns};

const HITS: usize = 10;
/// The ranking was tuned on these. All others are only scored.
const TUNING: &str = "chi click redux monolog axum trpc dapper fmtlib commons-lang plug";

#[derive(clap::Args)]
pub struct Semble {
    /// Holds repos.json, and annotations/NAME.json for each repository
    #[arg(value_name = "BENCHMARK")]
    benchmark: PathBuf,
    /// Holds a checkout NAME at each pinned revision. A repository without one is left out
    #[arg(value_name = "DIR")]
    checkouts: PathBuf,
    /// Only the repositories that the ranking is tuned on
    #[arg(long)]
    tuning: bool,
    /// Search by meaning too, with this model
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
}

#[derive(Deserialize)]
struct Repository {
    name: String,
    /// Only this folder is indexed.
    benchmark_root: Option<String>,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    #[serde(default)]
    relevant: Vec<Target>,
    #[serde(default)]
    secondary: Vec<Target>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Target {
    File(String),
    Lines { path: String, start_line: Option<u32>, end_line: Option<u32> },
}

#[derive(Deserialize)]
struct Reply {
    verdict: String,
    results: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    file: String,
    start_line: u32,
    end_line: u32,
}

/// What became of one question.
struct Outcome {
    ndcg: f64,
    is_first_right: bool,
    is_doubted: bool,
}

impl Semble {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (kg, mut scored) = (Kg::new(&self.kg)?, Vec::new());
        for repository in read::<Vec<Repository>>(&self.benchmark.join("repos.json"))? {
            let is_tuning = TUNING.split(' ').any(|it| it == repository.name);
            if self.checkouts.join(&repository.name).is_dir() && (is_tuning || !self.tuning) {
                scored.push((is_tuning, self.ask(&kg, &repository)?, repository.name));
            }
        }
        let mut lines = vec![cells(&["", "questions", "NDCG@10", "first hit wrong"])];
        lines.extend(scored.iter().map(|(_, own, name)| row(name, &[own.iter().collect()])));
        for (label, splits) in
            [("tuning", &[true][..]), ("held-out", &[false]), ("all", &[true, false])]
        {
            let own = scored.iter().filter(|it| splits.contains(&it.0));
            lines.push(row(label, &Vec::from_iter(own.map(|it| it.1.iter().collect()))));
        }
        for (label, is_doubted) in [("verdict ok", false), ("any other verdict", true)] {
            let all = scored.iter().flat_map(|it| &it.1);
            lines.push(row(label, &[all.filter(|it| it.is_doubted == is_doubted).collect()]));
        }
        Ok(columns(&lines, out)?)
    }

    fn ask(
        &self,
        kg: &Kg,
        Repository { name, benchmark_root }: &Repository,
    ) -> Result<Vec<Outcome>> {
        let (checkout, folder) =
            (self.checkouts.join(name), benchmark_root.as_deref().unwrap_or(""));
        let (root, mut outcomes) = (checkout.join(folder), Vec::new());
        if let Some(model) = &self.model {
            kg.ask::<serde_json::Value>(&root, &["index", "--embed", "--model", model])?;
        }
        let file = self.benchmark.join("annotations").join(format!("{name}.json"));
        for Question { query, relevant, secondary } in read::<Vec<Question>>(&file)? {
            let Reply { verdict, results } = kg.ask(&root, &["search", "--", &query])?;
            let targets = Vec::from_iter(relevant.iter().chain(&secondary));
            let rank = |target: &&Target| results.iter().position(|hit| target.meets(folder, hit));
            let ranks = std::collections::BTreeSet::from_iter(targets.iter().filter_map(rank));
            let (is_first_right, is_doubted) = (ranks.contains(&0), verdict != "ok");
            let ndcg = gain(ranks) / gain(0..targets.len().clamp(1, HITS));
            outcomes.push(Outcome { ndcg, is_first_right, is_doubted });
        }
        Ok(outcomes)
    }
}

impl Target {
    /// The hit's path starts at `folder`, and the target's at the checkout.
    fn meets(&self, folder: &str, hit: &Hit) -> bool {
        let (path, first, last) = match self {
            Self::File(path) => (path, None, None),
            Self::Lines { path, start_line, end_line } => (path, *start_line, *end_line),
        };
        Path::new(folder).join(&hit.file) == Path::new(path)
            && first.zip(last).is_none_or(|it| it.0 <= hit.end_line && hit.start_line <= it.1)
    }
}

/// `ranks` count from 0.
fn gain(ranks: impl IntoIterator<Item = usize>) -> f64 {
    ranks.into_iter().fold(0.0, |sum, rank| sum + 1.0 / (rank as f64 + 2.0).log2())
}

/// Each of the `groups` counts alike, however many questions it has.
fn row(label: &str, groups: &[Vec<&Outcome>]) -> Vec<String> {
    let mean = |value: fn(&Outcome) -> f64| {
        let of =
            |own: &Vec<&Outcome>| own.iter().map(|it| value(it) / own.len() as f64).sum::<f64>();
        groups.iter().fold(0.0, |sum, own| sum + of(own) / groups.len() as f64)
    };
    let count = groups.iter().map(Vec::len).sum::<usize>().to_string();
    let wrong = 100.0 * mean(|it| f64::from(!it.is_first_right));
    vec![label.into(), count, format!("{:.3}", mean(|it| it.ndcg)), format!("{wrong:.1}%")]
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let parse = || Ok::<_, anyhow::Error>(serde_json::from_slice(&std::fs::read(path)?)?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}
