//! Keeps the index of one checkout fresh.

mod analysis;
mod boundary;
mod cache;
pub mod config;
mod deadline;
mod edited;
mod embedding;
mod error;
mod evidence;
mod extraction;
mod fold;
mod folder_id;
mod history;
mod home;
mod inputs;
mod linked;
mod liveness;
mod lock;
mod origin;
mod pool;
mod progress;
mod project;
mod ranking;
mod refresh;
mod resident;
mod root;
mod scan;
mod search;
mod session_file;
mod snapshot_meta;
mod summarising;
mod summary;
mod tree_state;
mod usage;
mod version;
mod watch;
pub mod writer;

pub use analysis::Analysis;
pub use cache::{remove_index, remove_parsed_files};
pub use config::{CONFIG_FILE, CheckConfig, CycleLevel, CycleRule, ForbidRule, PathPattern};
pub use deadline::Unfinished;
pub use edited::EditedFile;
pub use embedding::Embedding;
pub use error::Error;
pub use history::{HistoryError, Span, WithHistory};
pub use home::{Home, Stored, bytes_below};
pub use kg_graph::{Effort, Snapshot};
pub use kg_ingest::history::{Gaps, MAX_COMMITS, Message, NoHistory};
pub use kg_ingest::{
    Gate, Head, ReadError, Text, Worktree, decode, diff, facts_of, has_word_between_nuls,
    is_secret, read_regular_file, secrets,
};
pub use kg_languages::manifests::family_of_manifest;
pub use kg_languages::{
    Syntax, extract, has_generated_header, is_built, language_in, language_of, role_of,
    role_of_text,
};
pub use linked::Linked;
pub use origin::{Origin, git_says};
pub use progress::Progress;
pub use project::{LastIndex, Options, Project};
pub use refresh::Fresh;
pub use root::root_around;
pub use session_file::SessionFile;
pub use summary::{CoverageSummary, LanguageSummary, PartlyParsed, Summary, Timings};
pub use tree_state::{LinkedTree, TreeChange, TreeState};
pub use usage::UsageRecord;
pub use watch::watch;
