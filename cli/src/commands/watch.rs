use std::io::{self, Write};
use std::ops::ControlFlow;

use kg_queries::{Index, Options};

use crate::globals::Globals;
use crate::{output, progress};

/// Keep the index up to date while files change, so that no question has to wait for it
///
/// Prints a line for each refresh, and runs until it is interrupted. `kg mcp` does this by itself.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Look for changes every 2 seconds, for a file system that reports none
    #[arg(long)]
    poll: bool,
}

pub fn run(Args { poll }: Args, globals: &Globals) -> anyhow::Result<()> {
    let format = globals.report_format()?;
    let options = Options { stays_running: true, ..globals.options() };
    let index = Index::open(globals.root.as_deref(), &options)?;
    let (mut last, mut last_error, mut outcome) = (None, None, Ok(()));
    index.watch(poll, |warning| {
        // The watch goes on without a reader of its complaints.
        let _ = warning.map(|warning| writeln!(io::stderr(), "warning: {warning}"));
        match progress::refresh(&index) {
            Ok(context) => {
                if last.as_ref().is_none_or(|last| !context.has_snapshot_of(last)) {
                    let line = context.show_freshness(format).map_err(io::Error::other);
                    outcome = line.and_then(|line| output::print(&line));
                }
                (last, last_error) = (Some(context), None);
            }
            Err(error) if last_error.as_ref() == Some(&error.to_string()) => {}
            Err(error) => {
                let _ = writeln!(io::stderr(), "error: {error}");
                last_error = Some(error.to_string());
            }
        }
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    Ok(outcome?)
}
