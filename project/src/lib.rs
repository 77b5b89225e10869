//! Keeps the index of one checkout fresh.

mod cache;
pub mod config;
mod error;
mod evidence;
mod history;
mod inputs;
mod liveness;
mod lock;
mod pipeline;
mod progress;
mod project;
mod root;
mod scan;
mod sidecar;
mod summary;
mod survey;
mod version;

pub use config::{CONFIG_FILE, CheckConfig, CycleLevel, CycleRule, ForbidRule, PathPattern};
pub use error::Error;
pub use history::{HistoryError, Span, WithHistory};
pub use kg_graph::Snapshot;
pub use kg_ingest::history::{Gaps, MAX_COMMITS, NoHistory};
pub use kg_ingest::{Head, ReadError, diff, extract_isolated, language_of, read_regular_file};
pub use progress::Progress;
pub use project::{LastIndex, Options, Project};
pub use summary::{LanguageSummary, PartlyParsed, Summary, Timings};
pub use survey::Survey;
