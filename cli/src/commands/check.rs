use std::process::ExitCode;

use kg_queries::CheckRequest;

use crate::globals::{Globals, OutputFormat};
use crate::{output, progress};

const VIOLATIONS_STATUS: u8 = 1;

pub fn run(request: &CheckRequest, globals: &Globals) -> anyhow::Result<ExitCode> {
    let context = progress::refresh(&globals.index()?)?;
    let checked = request.run(&context)?;
    let status = if checked.passes() { ExitCode::SUCCESS } else { VIOLATIONS_STATUS.into() };
    let reply = match globals.format {
        OutputFormat::Sarif => checked.sarif(),
        OutputFormat::Github => checked.annotations(),
        _ => checked.reply(&context, globals.reply_format()?)?,
    };
    // A reader that has had enough must not turn a failure into a pass.
    match output::print(&reply) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(status),
    }
}
