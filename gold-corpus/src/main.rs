//! Scores kg's edges against the answers of compilers.
//!
//! `corpus` lists the pinned projects and `sources` downloads them. `judge` sets kg's edges beside
//! an oracle's `answers`, `tally` counts them, and the other modules print or record the counts.
//! `rungs` asks indexers and language servers about a `prepared` copy, and `replay` ages their evidence.
//! `runtime` scores kg against what real test suites ran.
//! `across`, `api_breaks`, `apps`, `breakage`, `cypher`, `dead_code`, `follow`, `growth`, `history`, `latency`, `relevance`,
//! `rename_trials`, `renames`, `speed` and `tokens` measure the `kg` binary.

mod across;
mod answers;
mod api_breaks;
mod apps;
mod breakage;
mod commands;
mod commits;
mod confidence;
mod corpus;
mod cypher;
mod dead_code;
mod examples;
mod fixes;
mod follow;
mod growth;
mod history;
mod judge;
mod kg;
mod latency;
mod oracle;
mod prepared;
mod registry;
mod relevance;
mod rename_trials;
mod renames;
mod replay;
mod report;
mod rungs;
mod runtime;
mod scores;
mod selection;
mod semble;
mod server;
mod sheet;
mod sources;
mod speed;
mod tally;
mod tokens;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let outcome = commands::Cli::parse().run(&mut io::stdout().lock());
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Ok(failures) if failures.is_empty() => ExitCode::SUCCESS,
        Ok(failures) => {
            failures.iter().for_each(|failure| note(&format!("failed: {failure}")));
            ExitCode::from(1)
        }
        Err(error) if error.downcast_ref().is_some_and(is_closed) => ExitCode::SUCCESS,
        Err(error) => {
            note(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn note(text: &str) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{text}");
}
