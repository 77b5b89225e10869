//! Finds code by rank, by text, by structure and by meaning.
//!
//! Nothing here knows of checkouts or snapshots: texts come in, and bytes or hits go out.

pub mod files;
pub mod markdown;
pub mod patch;
pub mod ranked;
pub mod semantic;
pub mod structural;
pub mod symbols;
pub mod task;
pub mod text;
mod words;

/// Changes whenever the same files could give another index.
pub const SEARCH_VERSION: &str = env!("KG_SEARCH_VERSION");
