//! Times warm questions, as an agent meets them: over MCP, with the check for changes.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::kg::Kg;
use crate::report::{cells, columns};

/// Each question is asked about this many functions, spread evenly over those that have callers.
const SAMPLES: usize = 100;

#[derive(clap::Args)]
pub struct Latency {
    /// The checkout to ask about
    folder: PathBuf,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
}

impl Latency {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let kg = Kg::new(&self.kg)?;
        let mut server = kg.serve(&self.folder)?;
        let query = "MATCH (s:Symbol)<-[e:CALLS]-() RETURN s.id AS id, count(e) AS calls ORDER BY calls DESC, id";
        let called = server.json("cypher", json!({"query": query, "budget": 0}))?;
        let ids: Vec<_> =
            called["results"].as_array().into_iter().flatten().map(|row| &row["id"]).collect();
        ensure!(ids.len() >= SAMPLES, "{} has too few calls to time", self.folder.display());

        let spread =
            || ids.iter().skip(ids.len() / SAMPLES / 2).step_by(ids.len() / SAMPLES).take(SAMPLES);
        let same = |arguments: Value| vec![arguments; SAMPLES / 10];
        // The words of a name, as someone who half remembers it would type them.
        let words = |id: &&Value| {
            let name = id.as_str().unwrap_or_default().rsplit("::").next().unwrap_or_default();
            name.split('#').next().unwrap_or_default().replace(['.', '_'], " ")
        };
        let questions = [
            ("search", "search", spread().map(|id| json!({"query": words(id)})).collect()),
            ("explore", "explore", spread().map(|id| json!({"task": words(id)})).collect()),
            ("callers", "relations", spread().map(|id| json!({"target": id})).collect()),
            ("callers of the hub", "relations", same(json!({"target": ids[0]}))),
            (
                "impact, depth 3",
                "blast_radius",
                spread().map(|id| json!({"targets": [id]})).collect(),
            ),
            ("cycles among files", "cycles", same(json!({}))),
            ("cycles among functions", "cycles", same(json!({"among": "functions"}))),
            ("dead code", "dead_code", same(json!({}))),
        ];
        // An empty target is refused right after the check for changes.
        let only_a_check = json!({"name": "relations", "arguments": {"target": ""}});
        let mut lines =
            vec![cells(&["question", "median ms", "worst ms", "check ms", "median - check"])];
        for (name, tool, calls) in questions {
            server.ask(tool, calls[0].clone())?;
            let (mut wholes, mut checks) = (Vec::new(), Vec::new());
            for arguments in calls {
                checks.push(milliseconds(|| server.request("tools/call", only_a_check.clone()))?);
                wholes.push(milliseconds(|| server.ask(tool, arguments))?);
            }
            let [whole, check] = [&mut wholes, &mut checks].map(|times| {
                times.sort_by(f64::total_cmp);
                times[times.len() / 2]
            });
            let figures = [whole, wholes[wholes.len() - 1], check, whole - check];
            lines.push([&[name.to_owned()], &figures.map(|it| format!("{it:.1}"))[..]].concat());
        }
        columns(&lines, out)?;
        Ok(())
    }
}

fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let clock = Instant::now();
    work().map(|_| clock.elapsed().as_secs_f64() * 1e3)
}
