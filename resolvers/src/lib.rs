//! Turns facts and a layout into edges with evidence.

use kg_model::{CallCounts, Layout, Links, SourceFile};

pub const LINKER_VERSION: &str = "0";

pub fn link(files: &[SourceFile], _layout: &Layout) -> Links {
    Links { calls: vec![CallCounts::default(); files.len()], ..Links::default() }
}
