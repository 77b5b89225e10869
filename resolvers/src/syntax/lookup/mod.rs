//! The strategies for finding names, members, overloads and overrides.
//!
//! A language chooses among them in its `Semantics`. Each `mod.rs` here runs the chosen steps in
//! order, and each file beside it implements one strategy. `indexes` keeps long searches short.

pub(super) mod indexes;
pub(super) mod members;
mod names;
pub(super) mod overloads;
pub(super) mod overrides;
