//! `stats`: sums up the record of the questions that were asked.

use std::collections::BTreeMap;
use std::ops::Range;

use kg_project::UsageRecord;
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, BYTES_PER_TOKEN, Coverage, Found, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Index;
use crate::context::now;

const SECONDS_PER_DAY: u64 = 86_400;

/// Show calls, latency and tokens for each tool, against the size of the files behind the answers
///
/// The record is kept beside the index, holds no argument, and is never sent anywhere. `stats =
/// false` in your own config turns it off.
#[derive(Debug, clap::Args)]
pub struct StatsRequest {
    /// Count only the last N days
    #[arg(long, value_name = "N")]
    days: Option<u64>,
}

pub struct Stats(Vec<ToolStats>);

#[derive(Serialize, JsonSchema)]
struct ToolStats {
    tool: String,
    calls: usize,
    errors: usize,
    p50_ms: f64,
    p95_ms: f64,
    p99_ms: f64,
    tokens: u64,
    /// What reading the files that the answers named would have taken.
    file_tokens: u64,
}

impl StatsRequest {
    pub fn run(&self, index: &Index) -> Stats {
        let since =
            self.days.map(|days| now().saturating_sub(days.saturating_mul(SECONDS_PER_DAY)));
        let mut by_tool = BTreeMap::<String, Vec<UsageRecord>>::new();
        for used in index.project().uses().into_iter().filter(|it| Some(it.time) >= since) {
            by_tool.entry(used.tool.clone()).or_default().push(used);
        }
        let mut tools: Vec<_> = by_tool.into_iter().map(ToolStats::of).collect();
        tools.sort_by_key(|tool| std::cmp::Reverse(tool.calls));
        Stats(tools)
    }
}

impl ToolStats {
    fn of((tool, mut uses): (String, Vec<UsageRecord>)) -> Self {
        uses.sort_by_key(|used| used.micros);
        let within =
            |percent: usize| uses[(uses.len() * percent).div_ceil(100) - 1].micros as f64 / 1e3;
        Self {
            tool,
            calls: uses.len(),
            errors: uses.iter().filter(|used| used.failed).count(),
            p50_ms: within(50),
            p95_ms: within(95),
            p99_ms: within(99),
            tokens: uses.iter().map(|used| used.tokens).sum(),
            file_tokens: uses.iter().map(|used| used.file_bytes).sum::<u64>()
                / BYTES_PER_TOKEN as u64,
        }
    }
}

impl Answer for Stats {
    fn entries(&self) -> usize {
        self.0.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.0.is_empty()).within(Coverage::default())
    }

    fn text(&self, page: Range<usize>) -> String {
        if self.0.is_empty() {
            return "no question is on record for this checkout\n".to_owned();
        }
        let titles =
            ["tool", "calls", "errors", "p50 ms", "p95 ms", "p99 ms", "tokens", "in their files"];
        let rows = self.0[page].iter().map(|it| {
            let [p50, p95, p99] = [it.p50_ms, it.p95_ms, it.p99_ms].map(|ms| format!("{ms:.1}"));
            let (calls, errors) = (it.calls.to_string(), it.errors.to_string());
            [
                it.tool.clone(),
                calls,
                errors,
                p50,
                p95,
                p99,
                it.tokens.to_string(),
                it.file_tokens.to_string(),
            ]
        });
        let table: Vec<_> = [titles.map(String::from)].into_iter().chain(rows).collect();
        let calls = counted(self.0.iter().map(|it| it.calls).sum::<usize>(), "call");
        format!("{calls}\n{}\n", aligned(&table).join("\n"))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.0[page] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tool_name;

    #[test]
    fn a_percentile_is_the_time_within_which_that_share_was_answered() {
        let used = |ms: u64| UsageRecord {
            time: 0,
            tool: String::new(),
            micros: ms * 1000,
            failed: ms == 7,
            tokens: 2,
            file_bytes: 3,
        };
        let stats =
            ToolStats::of((tool_name("DeadCodeRequest"), (1..=200).rev().map(used).collect()));
        assert_eq!([stats.p50_ms, stats.p95_ms, stats.p99_ms], [100.0, 190.0, 198.0]);
        assert_eq!(
            (stats.tool.as_str(), stats.errors, stats.tokens, stats.file_tokens),
            ("dead_code", 1, 400, 200)
        );
    }
}
