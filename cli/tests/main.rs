//! Tests of the real binary. They are one program, because linking the engine is slow.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a test's fixture fails that test")]

mod across;
mod agreement;
mod audit;
mod bad_input;
mod bounds;
mod breaks;
mod browse;
mod calls;
mod changes;
mod check;
mod command_line;
mod concurrency;
mod config;
mod cycles;
mod cypher;
mod cypher_console;
mod dead_code;
#[cfg(unix)]
mod evidence;
mod explain;
mod explore;
mod export;
mod freshness;
mod git;
mod git_states;
mod growth;
mod history;
#[cfg(unix)]
mod hooks;
mod impact;
mod import_coverage;
mod import_scip;
mod index;
mod indexers;
mod installed;
mod invalid_text;
mod languages;
mod layering;
mod leaks;
mod limits;
#[cfg(unix)]
mod lsp;
mod manual;
mod mcp;
mod metrics;
mod pasted;
mod pictures;
mod read;
mod relations;
mod rename;
mod repo;
mod report;
#[cfg(target_os = "linux")]
mod resilience;
mod routes;
mod runners;
mod search;
mod service;
mod settings;
mod setup;
mod targets;
mod tests_to_run;
mod tune;
mod unexplained;
mod upkeep;
mod usage;
mod watch;
