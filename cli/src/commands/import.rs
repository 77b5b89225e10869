//! `import-scip` and `import-coverage`.

use kg_project::Progress;
use kg_queries::Index;
use kg_reply::{Answer, Error};

use crate::globals::Globals;
use crate::{output, progress};

/// Stores evidence with `import`, and takes it into the graph.
pub fn run(
    globals: &Globals,
    import: impl FnOnce(&Index, &(dyn Fn(Progress) + Sync)) -> Result<Box<dyn Answer>, Error>,
) -> anyhow::Result<()> {
    let (format, index) = (globals.report_format()?, globals.index()?);
    let report = progress::shown(|progress| import(&index, progress))?;
    Ok(output::print(&progress::refresh(&index)?.show(&report, format)?)?)
}
