use std::io::{self, IsTerminal, Write};

use kg_actions::{ExportEvidenceRequest, ImportEvidenceRequest};
use kg_reply::{Error, ErrorKind};

use crate::globals::Globals;
use crate::{output, progress};

/// Carry the evidence from SCIP and language servers to another checkout or machine
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    Export(ExportEvidenceRequest),
    Import(ImportEvidenceRequest),
}

pub fn run(Args { action }: Args, globals: &Globals) -> anyhow::Result<()> {
    match action {
        Action::Export(request) if request.is_piped() => pipe(&request, globals),
        Action::Export(request) => globals.show(|| request.run(&globals.index()?)),
        Action::Import(request) => {
            let (format, index) = (globals.report_format()?, globals.index()?);
            let report = progress::shown(|progress| request.run(&index, progress))?;
            Ok(output::print(&progress::refresh(&index)?.show(&report, format)?)?)
        }
    }
}

fn pipe(request: &ExportEvidenceRequest, globals: &Globals) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        let error = Error::new(ErrorKind::BadRequest, "evidence is not text for a terminal");
        return Err(error.with_advice("name a file, or redirect the output").into());
    }
    stdout.write_all(&request.bytes(&globals.index()?)?)?;
    Ok(stdout.flush()?)
}
