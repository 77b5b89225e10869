//! Turns answers into files: the HTML page and the exports.

mod export;
mod page;
mod written;

pub use export::{ExportFormat, ExportRequest};
pub use page::ReportRequest;
pub use written::Written;
