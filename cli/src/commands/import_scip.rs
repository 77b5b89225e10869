use kg_actions::ImportScipRequest;

use crate::globals::Globals;
use crate::{output, progress};

pub fn run(request: &ImportScipRequest, globals: &Globals) -> anyhow::Result<()> {
    let (format, index) = (globals.report_format()?, globals.index()?);
    let report = progress::shown(|progress| request.run(&index, progress))?;
    Ok(output::print(&progress::refresh(&index)?.show(&report, format)?)?)
}
