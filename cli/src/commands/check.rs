use std::process::ExitCode;

use kg_queries::questions::check::CheckRequest;

use crate::globals::{Globals, OutputFormat};
use crate::{output, progress};

const VIOLATIONS_STATUS: u8 = 1;
const COULD_NOT_LOOK_STATUS: u8 = 2;

pub fn run(request: &CheckRequest, globals: &Globals) -> anyhow::Result<ExitCode> {
    let context = progress::refresh(&globals.index()?)?;
    let checked = request.run(&context, kg_actions::save_baseline)?;
    let status = match (checked.has_violations(), checked.could_look()) {
        (true, _) => VIOLATIONS_STATUS.into(),
        (false, false) => COULD_NOT_LOOK_STATUS.into(),
        (false, true) => ExitCode::SUCCESS,
    };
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
