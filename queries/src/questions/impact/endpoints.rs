//! The endpoints that a change surely reaches, at any depth.

use std::collections::HashMap;

use kg_reply::listing::aligned;
use kg_reply::markdown::code;
use kg_reply::{Error, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::origin::Origin;
use super::subgraph::Subgraph;
use super::walk::{Reach, follow, walk};
use crate::edges::endpoints::Endpoint;
use crate::shipped;

#[derive(Debug, Default)]
pub(super) struct Endpoints {
    /// Nearest first.
    listed: Vec<Reached>,
    total: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Reached {
    #[serde(flatten)]
    endpoint: Endpoint,
    /// That of its handler or of its middleware, whichever is nearer. It is 0 for what changed.
    depth: usize,
}

impl Endpoints {
    /// `reach` is what the depth of the request gave.
    pub fn find(
        graph: &mut Subgraph,
        origin: &Origin,
        (reach, floor): (&Reach, f64),
        admit: impl Fn(&Endpoint) -> bool,
        most_listed: usize,
    ) -> Result<Self, Error> {
        let context = graph.context;
        if context.summary().endpoints == 0 {
            return Ok(Self::default());
        }
        // The search for tests has usually read all that lies deeper.
        let go_on = if reach.beyond.iter().all(|&it| graph.has_users(it)) { follow } else { walk };
        let deeper = (!reach.beyond.is_empty()).then(|| go_on(graph, origin, floor, usize::MAX));
        let deeper = deeper.transpose()?;
        let dependents = deeper.as_ref().unwrap_or(reach).sure.iter().map(|it| (it.node, it.depth));
        let nodes = dependents.chain(origin.changed.iter().map(|&it| (it, 0)));
        let depths: HashMap<_, _> = nodes.map(|(node, depth)| (graph[node].key, depth)).collect();
        let mut keys = Vec::from_iter(depths.keys());
        keys.sort();
        let mut nearest = HashMap::<i64, usize>::new();
        for (endpoint, symbol) in
            context.tuples::<(i64, i64)>(shipped::ENDPOINTS_RUNNING, json!({"keys": keys}))?
        {
            let depth = nearest.entry(endpoint).or_insert(usize::MAX);
            *depth = depths[&symbol].min(*depth);
        }
        let all = if nearest.is_empty() { Vec::new() } else { Endpoint::all(context)? };
        let reached =
            |endpoint: Endpoint| Some(Reached { depth: *nearest.get(&endpoint.key())?, endpoint });
        let mut listed = Vec::from_iter(all.into_iter().filter(admit).filter_map(reached));
        listed.sort_by_key(|it| it.depth);
        let total = listed.len();
        listed.truncate(most_listed);
        Ok(Self { listed, total })
    }

    pub fn text(&self) -> String {
        let cells = |it: &Reached| {
            vec![it.endpoint.title(), it.endpoint.handler(), format!("depth {}", it.depth)]
        };
        let lines = aligned(&Vec::from_iter(self.listed.iter().map(cells)));
        let heading = (self.total > 0).then(|| format!("endpoints: {}\n", self.count()));
        heading.into_iter().chain(lines.iter().map(|line| format!("  {line}\n"))).collect()
    }

    pub fn markdown(&self) -> String {
        let bullet = |it: &Reached| {
            format!("- {} {}\n", code(&it.endpoint.title()), code(&it.endpoint.handler()))
        };
        let heading = (self.total > 0).then(|| format!("\n#### Endpoints: {}\n\n", self.count()));
        heading.into_iter().chain(self.listed.iter().map(bullet)).collect()
    }

    pub fn json(&self) -> impl Typed {
        record! { endpoints: &self.listed, endpoints_total: self.total, }
    }

    fn count(&self) -> String {
        match self.listed.len() {
            listed if listed < self.total => {
                format!("{}, of which the nearest {listed} are listed", self.total)
            }
            listed => listed.to_string(),
        }
    }
}
