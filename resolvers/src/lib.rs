//! Turns facts and a layout into edges with evidence.
//!
//! [`link`] is the syntax rung. The higher rungs give findings, which the [`ladder`] keeps and ranks.

pub mod ladder;
pub mod liveness;
pub mod lsp;
pub mod programs;
pub mod scip;
mod syntax;

use kg_model::{Layout, Links, SourceFile};

/// Changes whenever the same facts could give other links.
pub const LINKER_VERSION: &str = env!("KG_LINKER_VERSION");

/// Resolves every name in `files`. The result depends on nothing else, not even on threads.
pub fn link(files: &[SourceFile], layout: &Layout) -> Links {
    syntax::link(files, layout)
}
