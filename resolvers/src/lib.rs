//! Turns facts and a layout into edges with evidence.

use kg_model::{CallCounts, Layout, Links, SourceFile};

pub fn link(files: &[SourceFile], _layout: &Layout) -> Links {
    Links { calls: vec![CallCounts::default(); files.len()], ..Links::default() }
}
