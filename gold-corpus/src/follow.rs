//! Checks on real history that a refreshed graph equals a cold one.

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::commits::{check_out, clone, first_parents};
use crate::kg::Kg;

/// The engine stores each edge at both ends, and a hint says which it reads.
const EVERYTHING: [&str; 3] = [
    "MATCH (n) RETURN label(n) AS label, n.*",
    "MATCH (a)-[e]->(b) HINT (a JOIN e) JOIN b RETURN a.key, b.key, label(e) AS label, e.*",
    "MATCH (a)-[e]->(b) HINT (b JOIN e) JOIN a RETURN a.key, b.key, label(e) AS label, e.*",
];

#[derive(clap::Args)]
pub struct Follow {
    /// A git repository. It is cloned and left as it is
    #[arg(value_name = "DIR")]
    history: PathBuf,
    /// The commit to end at
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    rev: String,
    /// How many first-parent commits to go back
    #[arg(long, default_value = "200", value_name = "N")]
    commits: NonZeroUsize,
    /// Compare after every N commits, and after the last
    #[arg(long, default_value = "1", value_name = "N")]
    every: NonZeroUsize,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
}

#[derive(Deserialize)]
struct Rows {
    results: Vec<BTreeMap<String, Value>>,
}

impl Follow {
    /// Returns the commits at which the graphs differed.
    pub fn run(&self, out: &mut impl Write) -> Result<Vec<String>> {
        let commits = first_parents(&self.history, &self.rev, self.commits)?;
        let (_scratch, root) = clone(&self.history)?;
        let (warm, mut failures) = (Kg::new(&self.kg)?, Vec::new());
        let (mut patched, mut compared) = (0, 0);
        for (step, commit) in commits.iter().enumerate() {
            check_out(&root, commit)?;
            let report: Value = warm.ask(&root, &["index"])?;
            patched += usize::from(report["results"][0]["build"]["patched"] == true);
            if step > 0 && (step % self.every == 0 || step + 1 == commits.len()) {
                compared += 1;
                let [refreshed, cold] = [&warm, &Kg::new(&self.kg)?].map(|kg| dump(kg, &root));
                let difference = first_difference(&refreshed?, &cold?);
                failures.extend(difference.map(|it| format!("at {commit}, {it}")));
            }
        }
        let (followed, equal) = (commits.len() - 1, compared - failures.len());
        writeln!(out, "followed {followed} commits from {}, {patched} by patching", commits[0])?;
        writeln!(out, "{equal} of {compared} compared graphs equal a cold index")?;
        Ok(failures)
    }
}

fn dump(kg: &Kg, root: &Path) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for query in EVERYTHING {
        for mut row in kg.ask::<Rows>(root, &["cypher", query])?.results {
            row.retain(|_, value| !value.is_null());
            all.push(serde_json::to_string(&row)?);
        }
    }
    all.sort();
    Ok(all)
}

fn first_difference(refreshed: &[String], cold: &[String]) -> Option<String> {
    let at = (0..refreshed.len().max(cold.len())).find(|&at| refreshed.get(at) != cold.get(at))?;
    let [refreshed, cold] = [refreshed, cold].map(|rows| rows.get(at).map_or("nothing", |it| it));
    Some(format!("the refreshed graph has {refreshed} where a cold one has {cold}"))
}
