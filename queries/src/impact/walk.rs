//! Follows `impact.cypher` outward, one depth at a time.
//!
//! One `SHORTEST` pattern would search once per changed symbol, and its filter sees one edge at a
//! time, so it could not stop at a sibling's `super` call.

use std::collections::{HashMap, HashSet};

use kg_model::{MODULE_NAME, ReferenceKind, Rule, SymbolKind};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::confidence::Witness;
use crate::site::Site;
use crate::symbol::Symbol;
use crate::{Context, Error, shipped};

/// A symbol that a change reaches, and the edge by which it does.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Dependent {
    #[serde(flatten)]
    pub site: Site,
    #[serde(skip_serializing)]
    key: i64,
    pub kind: SymbolKind,
    pub is_test: bool,
    #[serde(default)]
    pub depth: usize,
    edge: Edge,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<ReferenceKind>,
    depends_on: String,
    #[serde(skip_serializing)]
    pub depends_on_name: String,
    #[serde(flatten)]
    pub witness: Witness,
}

/// In the order in which they are preferred as a symbol's witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Edge {
    Overrides,
    Extends,
    Implements,
    Calls,
    Dispatches,
    References,
    Loads,
}

#[derive(Debug, Default)]
pub(super) struct Reach {
    pub sure: Vec<Dependent>,
    /// One weak edge away from what is sure. They are not followed further.
    pub possible: Vec<Dependent>,
    /// How many more the depth after the last would have added.
    pub beyond: usize,
}

/// How the walk came to a symbol whose dependents are next.
struct Arrival {
    key: i64,
    confidence: f64,
    measured: bool,
    by_dispatch: bool,
}

pub(super) fn walk(
    context: &Context,
    changed: &[Symbol],
    floor: f64,
    max_depth: usize,
) -> Result<Reach, Error> {
    let start = |symbol: &Symbol| Arrival {
        key: symbol.key(),
        confidence: 1.0,
        measured: true,
        by_dispatch: false,
    };
    let mut frontier: HashMap<_, _> = changed.iter().map(|it| (it.id.clone(), start(it))).collect();
    let mut seen: HashSet<_> = frontier.values().map(|arrival| arrival.key).collect();
    let mut reach = Reach::default();
    for depth in (1..).take_while(|&depth| depth - 1 <= max_depth) {
        let (mut sure, weak): (Vec<_>, Vec<_>) = step(context, &frontier, depth)?
            .into_iter()
            .partition(|next| next.witness.confidence >= floor);
        sure.retain(|next| seen.insert(next.key));
        if depth > max_depth {
            reach.beyond = sure.len();
            break;
        }
        let onward = sure.iter().filter(|next| !next.is_import());
        frontier = onward.map(|next| (next.site.id.clone(), next.arrival())).collect();
        reach.sure.extend(sure);
        reach.possible.extend(weak);
        if frontier.is_empty() {
            break;
        }
    }
    reach.possible.retain(|weak| seen.insert(weak.key));
    Ok(reach)
}

/// Every edge into `frontier`, best witness first.
fn step(
    context: &Context,
    frontier: &HashMap<String, Arrival>,
    depth: usize,
) -> Result<Vec<Dependent>, Error> {
    let keys: Vec<_> = frontier.values().map(|arrival| arrival.key).collect();
    let mut edges: Vec<Dependent> =
        context.rows(shipped::IMPACT, json!({"keys": keys, "changed": depth == 1}))?;
    edges.retain_mut(|edge| {
        let Some(arrival) = frontier.get(&edge.depends_on) else { return false };
        edge.depth = depth;
        edge.witness.confidence = edge.witness.confidence.min(arrival.confidence);
        edge.witness.measured &= arrival.measured;
        !(arrival.by_dispatch && edge.is_super_call())
    });
    edges.sort_by(|a, b| a.rank().cmp(&b.rank()));
    Ok(edges)
}

impl AsRef<Witness> for Dependent {
    fn as_ref(&self) -> &Witness {
        &self.witness
    }
}

impl Dependent {
    /// As in `calls parse`.
    pub fn reason(&self) -> String {
        let in_file = self.depends_on.rsplit_once(&format!("::{MODULE_NAME}#"));
        format!("{} {}", self.verb(), in_file.map_or(&*self.depends_on_name, |(file, _)| file))
    }

    fn verb(&self) -> &'static str {
        match (self.edge, self.usage) {
            (Edge::Calls, _) => "calls",
            (Edge::Dispatches, _) => "dispatches to",
            (Edge::Extends, _) => "extends",
            (Edge::Implements, _) => "implements",
            (Edge::Overrides, _) => "overrides",
            (Edge::Loads, _) => "loads",
            (Edge::References, Some(ReferenceKind::Import)) => "imports",
            (Edge::References, Some(ReferenceKind::Reexport)) => "re-exports",
            (Edge::References, Some(ReferenceKind::Instantiate)) => "instantiates",
            (Edge::References, Some(ReferenceKind::Read)) => "reads",
            (Edge::References, Some(ReferenceKind::Write)) => "writes",
            (Edge::References, Some(ReferenceKind::Raise)) => "raises",
            (Edge::References, Some(ReferenceKind::Catch)) => "catches",
            (Edge::References, _) => "uses",
        }
    }

    fn arrival(&self) -> Arrival {
        let by_dispatch = self.edge == Edge::Dispatches;
        let Witness { confidence, measured, .. } = self.witness;
        Arrival { key: self.key, confidence, measured, by_dispatch }
    }

    fn rank(&self) -> impl Ord {
        let surest = self.witness.surest_first();
        (self.is_import(), self.edge, surest, self.site.place(), &self.depends_on)
    }

    /// A module that only imports a name passes no change on to those who import the module.
    fn is_import(&self) -> bool {
        self.edge == Edge::Loads
            || matches!(self.usage, Some(ReferenceKind::Import | ReferenceKind::Reexport))
    }

    /// An override that calls `super` runs the base method itself, never one of its siblings.
    fn is_super_call(&self) -> bool {
        let method = |qualified: &'_ str| qualified.rsplit('.').next().map(str::to_owned);
        (self.edge, self.witness.rule) == (Edge::Calls, Rule::SelfMember)
            && method(&self.site.name) == method(&self.depends_on_name)
    }
}
