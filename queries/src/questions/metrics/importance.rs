//! The symbols that the most code leans on, directly or not.

use std::collections::HashMap;

use kg_model::DEFAULT_MIN_CONFIDENCE;
use kg_reply::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Basis;
use crate::ranking::{Item, Ranked, Ranking, rounded};
use crate::shipped;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Important {
    #[serde(flatten)]
    item: Item,
    pagerank: f64,
    /// How many symbols outside tests use it directly.
    users: u64,
    #[serde(skip_serializing)]
    key: i64,
}

#[derive(Deserialize)]
struct EdgeRow {
    user: i64,
    used: i64,
}

pub(super) fn rank(basis: &Basis) -> Result<Ranking<Important>, Error> {
    let Basis { context, selected, floor } = basis;
    let mut rows: Vec<Important> =
        context.rows(shipped::IMPORTANCE, json!({"min_confidence": floor}))?;
    if *floor != DEFAULT_MIN_CONFIDENCE {
        rank_again(basis, &mut rows)?;
    }
    let left_out = selected.keep(&mut rows, |row| &mut row.item)?;
    rows.iter_mut().for_each(|row| row.pagerank = rounded(row.pagerank));
    rows.sort_by(|a, b| b.pagerank.total_cmp(&a.pagerank).then_with(|| a.item.id.cmp(&b.item.id)));
    let heading = "importance: PageRank over uses outside tests, where the mean symbol has 1";
    Ok(Ranking::new(heading.to_owned(), rows, left_out))
}

/// The stored ranks hold for the default floor only.
fn rank_again(Basis { context, floor, .. }: &Basis, rows: &mut [Important]) -> Result<(), Error> {
    let uses: Vec<EdgeRow> =
        context.rows(shipped::IMPORTANCE_EDGES, json!({"min_confidence": floor}))?;
    context.note_work("worked out PageRank again for this confidence floor");
    let mut nodes = HashMap::new();
    let mut node = |key: i64| {
        let next = nodes.len() as u32;
        *nodes.entry(key).or_insert(next)
    };
    let edges = uses.iter().map(|it| (node(it.user), node(it.used))).collect();
    let ranks = kg_graph::pagerank(context.snapshot()?.counts().symbols as usize, edges);
    for row in rows {
        row.pagerank = nodes.get(&row.key).map_or(0.0, |&node| ranks[node as usize]);
    }
    Ok(())
}

impl Ranked for Important {
    const COLUMNS: &[&str] = &["pagerank", "users", "kind", "symbol"];

    fn cells(&self) -> Vec<String> {
        let Self { item, pagerank, users, .. } = self;
        let [name, place] = item.cells();
        vec![format!("{pagerank:.2}"), users.to_string(), item.kind.clone(), name, place]
    }
}
