use kg_reply::Format;
use kg_report::{ExportFormat, ExportRequest};

use crate::globals::{Globals, OutputFormat};
use crate::{output, progress};

/// With a format for answers, it writes Parquet and reports in that format.
pub fn run(request: &ExportRequest, globals: &Globals) -> anyhow::Result<()> {
    let (files, report) = match globals.format {
        OutputFormat::Parquet => (ExportFormat::Parquet, Format::Text),
        OutputFormat::Csv => (ExportFormat::Csv, Format::Text),
        OutputFormat::Neo4j => (ExportFormat::Neo4j, Format::Text),
        _ => (ExportFormat::Parquet, globals.report_format()?),
    };
    let context = progress::refresh(&globals.index()?)?;
    Ok(output::print(&context.show(&request.run(&context, files)?, report)?)?)
}
