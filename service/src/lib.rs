//! What a long-running kg needs besides the questions: an index that refreshes in the background, a pool
//! of checkouts, and language servers that stay warm.

mod background;
mod batch;
mod checkouts;
pub mod language_servers;
mod recap;
mod relations;
mod worker;

pub use background::{BackgroundIndex, IndexRequest};
pub use batch::BatchRequest;
pub use checkouts::{Checkouts, Pool};
pub use language_servers::{HoverRequest, LspOptions, VerifyProgress, WarmServers};
pub use recap::{Journal, RecapRequest};
pub use relations::RelationsRequest;
