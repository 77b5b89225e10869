use std::io::{self, IsTerminal};
use std::time::Duration;

use kg_queries::{BackgroundIndex, LspOptions, WarmServers};

use crate::globals::Globals;

/// Leaves time to answer within the minute that clients commonly give a tool.
const DEFAULT_WAIT_SECONDS: u64 = 20;

/// Serve the questions to an agent, over the Model Context Protocol on standard input and output
#[derive(Debug, clap::Args)]
pub struct Args {
    /// How long a question waits for indexing before it is answered from the last snapshot
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_WAIT_SECONDS)]
    wait: u64,
    /// Let `search` apply a rewrite to the checkout's files
    #[arg(long)]
    allow_write: bool,
    /// Refresh only when a question comes, not whenever a file changes
    #[arg(long)]
    no_watch: bool,
    #[command(flatten)]
    lsp: LspOptions,
    /// How long a question waits for language servers before it says what remains unverified
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = LspOptions::seconds)]
    lsp_wait: Duration,
}

pub fn run(
    Args { wait, allow_write, no_watch, lsp, lsp_wait }: Args,
    globals: &Globals,
) -> anyhow::Result<()> {
    let format = globals.reply_format()?;
    if io::stdin().is_terminal() {
        eprintln!("kg mcp is meant to be started by an MCP client; Ctrl-D ends it");
    }
    let wait = Duration::from_secs(wait);
    let servers = WarmServers::new(&lsp, Some(lsp_wait));
    let index =
        BackgroundIndex::start(globals.root.clone(), globals.options(), wait, servers.clone());
    let index = if no_watch { index } else { index.watching() };
    let outcome = kg_mcp::serve_stdio(index.allowing_writes(allow_write), format);
    servers.iter().for_each(|servers| servers.shut_down());
    outcome
}
