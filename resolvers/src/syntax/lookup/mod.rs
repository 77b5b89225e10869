//! The strategies for finding names, members, overloads and overrides.
//!
//! A language chooses among them in its `Semantics`. Each `mod.rs` here runs the chosen steps in
//! order, and each file beside it implements one strategy.

pub(super) mod members;
mod names;
pub(super) mod overloads;
pub(super) mod overrides;
