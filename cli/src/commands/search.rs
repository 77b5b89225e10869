use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use kg_actions::{RewriteReply, SearchRequest};
use kg_reply::printable;

use super::piped;
use crate::globals::Globals;
use crate::{output, progress};

const SKIPPED_STATUS: u8 = 1;

pub fn run(request: SearchRequest, globals: &Globals) -> anyhow::Result<ExitCode> {
    if !request.is_rewrite() {
        return globals.ask(&piped::filled(request)?).map(|()| ExitCode::SUCCESS);
    }
    let format = globals.report_format()?;
    let context = progress::refresh(&globals.index()?)?;
    let RewriteReply { text, warnings, is_complete } = request.rewrite(&context, format)?;
    context.abandon();
    for warning in warnings.iter().filter(|_| !io::stdout().is_terminal()) {
        let _ = writeln!(io::stderr(), "warning: {}", printable(warning));
    }
    output::print_diff(text)?;
    Ok(if is_complete { ExitCode::SUCCESS } else { SKIPPED_STATUS.into() })
}
