//! Turns facts and a layout into edges with evidence.
//!
//! [`link`] is the syntax rung. The higher rungs give findings, which the [`ladder`] keeps and ranks.
//! [`coverage`] is kept with them, but changes no edge.

pub mod boundary;
pub mod coverage;
pub mod ladder;
mod lazy;
pub mod liveness;
pub mod lsp;
mod path_mapping;
mod privacy;
mod process_group;
mod reach;
pub mod scip;
mod syntax;
pub mod unexplained;
mod unzip;

use kg_model::{Layout, Links, SourceFile};

use self::framework::Frameworks;
pub use self::reach::Reach;
pub use self::syntax::{ContentHash, IncrementalLinker, Relinked, StoredLinks, framework, survey};

/// Changes whenever the same facts could give other links.
pub const LINKER_VERSION: &str = env!("KG_LINKER_VERSION");

/// Resolves every name in `files`. The result depends on nothing else, not even on threads.
pub fn link(files: &[SourceFile], layout: &Layout, frameworks: Frameworks) -> Links {
    let contents = vec![ContentHash::default(); files.len()];
    let relinked = IncrementalLinker::default().link(files, layout, frameworks, &contents);
    relinked.links.into_links()
}
