//! What imported coverage says of the symbols that a question has read.

use std::ops::Index;

use kg_reply::Error;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use super::subgraph::{NodeIx, Subgraph};
use crate::shipped;

/// A row of `MEASURED`.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Measure {
    key: i64,
    /// 0 for test code of which only the text is known.
    pub lines: u32,
    lines_run: u32,
    /// How many tests ran it.
    pub tests: usize,
    pub ran_outside_tests: bool,
    /// It is a test, and the graph has what it ran.
    pub is_traced: bool,
    pub is_current: bool,
}

/// Indexing it gives `None` for a symbol that no report measured.
#[derive(Default)]
pub(super) struct Measured(FxHashMap<NodeIx, Option<Measure>>);

impl Measured {
    pub fn read(
        &mut self,
        graph: &Subgraph,
        nodes: impl IntoIterator<Item = NodeIx>,
    ) -> Result<(), Error> {
        let unread = Vec::from_iter(nodes.into_iter().filter(|it| !self.0.contains_key(it)));
        let keys = Vec::from_iter(unread.iter().map(|&it| graph[it].key));
        self.0.extend(unread.into_iter().map(|it| (it, None)));
        for row in graph.context.tuples::<Measure>(shipped::MEASURED, json!({"keys": keys}))? {
            self.0.extend(graph.find(row.key).map(|node| (node, Some(row))));
        }
        Ok(())
    }
}

impl Index<NodeIx> for Measured {
    type Output = Option<Measure>;

    fn index(&self, node: NodeIx) -> &Option<Measure> {
        self.0.get(&node).unwrap_or(&None)
    }
}

impl Measure {
    pub fn has_run(self) -> bool {
        self.lines_run > 0 || self.tests > 0 || self.ran_outside_tests
    }
}
