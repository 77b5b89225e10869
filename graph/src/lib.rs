//! Stores the graph in Kuzu snapshots and runs guarded Cypher on them.
//!
//! This is the only crate that names the engine, and none of the engine's types leave it.

pub mod cypher;
mod engine;
mod error;
mod load;
mod memory;
mod overlay;
mod pagerank;
mod query;
pub mod schema;
mod snapshot;
pub mod worker;

pub use error::{Error, QueryError, QueryErrorKind};
pub use load::module_tree::ModuleTree;
pub use load::{Counts, Precomputed, ranks};
pub use memory::is_large;
pub use overlay::Overlay;
pub use pagerank::pagerank;
pub use query::{Cancel, Limits, Params, Rows};
pub use snapshot::{Effort, PendingSnapshot, SearchWriter, Snapshot, SnapshotContents, Snapshots};
