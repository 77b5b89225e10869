//! The symbols that are worth reading together with a target.

use std::collections::{BTreeMap, HashMap, HashSet};

use kg_reply::Error;
use kg_reply::listing::counted;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Basis;
use crate::context::history::Span;
use crate::ranking::{Item, Ranked, Ranking, rounded};
use crate::target::symbol::keys;
use crate::target::{Subject, Target};
use crate::{ShippedQuery, shipped};

/// A commit to more symbols is a sweep, and says nothing of what belongs together.
const MAX_SYMBOLS_IN_COMMIT: usize = 50;
/// The engine crashes on their union.
const BY_EDGES: [ShippedQuery; 4] = [
    shipped::RELATED_USERS,
    shipped::RELATED_USES,
    shipped::RELATED_BY_USERS,
    shipped::RELATED_BY_USES,
];

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Related {
    #[serde(flatten)]
    item: Item,
    score: f64,
    reasons: Vec<String>,
    #[serde(skip)]
    ties: BTreeMap<Tie, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tie {
    Uses,
    UsedBy,
    SharedUser,
    SharedUse,
    SharedCommit,
}

/// One tie between the target and another symbol.
#[derive(Deserialize)]
struct Link {
    tie: Tie,
    /// The key of the symbol or the commit that they share. For a direct use, the other's own.
    via: i64,
    key: i64,
    #[serde(flatten)]
    item: Item,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct About {
    target: Subject,
}

pub(super) fn rank(basis: &Basis, target: &str) -> Result<Ranking<Related, About>, Error> {
    let Basis { context, selected, floor } = basis;
    let subject = Subject::of(context, Target::resolve(context, target)?)?;
    let own = keys(&subject.with_members(context, |_| true)?);
    let history = context.history(Span::Recent)?;
    let edges = json!({"keys": own, "min_confidence": floor, "tests": selected.all_roles});
    let commits = json!({"keys": own, "since": history.since});
    let mut links: Vec<Link> = history.rows(shipped::RELATED_BY_COMMITS, commits)?;
    for query in BY_EDGES {
        links.extend(history.rows(query, edges.clone())?);
    }
    let own: HashSet<_> = own.into_iter().collect();
    // Within a type or a file, one member would otherwise pass for a user that another shares.
    links.retain(|link| !own.contains(&link.key) && !own.contains(&link.via));

    let mut crowds = HashMap::<_, usize>::new();
    links.iter().for_each(|link| *crowds.entry((link.tie, link.via)).or_default() += 1);
    let mut related = HashMap::new();
    for Link { tie, via, key, item } in links {
        let crowd = crowds[&(tie, via)];
        if tie == Tie::SharedCommit && crowd > MAX_SYMBOLS_IN_COMMIT {
            continue;
        }
        let row = related.entry(key).or_insert_with(|| Related {
            item,
            score: 0.0,
            reasons: Vec::new(),
            ties: BTreeMap::new(),
        });
        // What many symbols share with the target says little about each.
        row.score += 1.0 / (crowd as f64).sqrt();
        *row.ties.entry(tie).or_default() += 1;
    }
    let mut rows: Vec<_> = related.into_values().collect();
    let left_out = selected.keep(&mut rows, |row| &mut row.item)?;
    for row in &mut rows {
        row.score = rounded(row.score);
        row.reasons = row.ties.iter().map(|(tie, &count)| tie.reason(count)).collect();
    }
    rows.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.item.id.cmp(&b.item.id)));
    let warnings = history.caveats.into_iter().chain(left_out);
    let heading = format!("related to {}", subject.title());
    Ok(Ranking::new(heading, rows, warnings).with(About { target: subject }))
}

impl Tie {
    fn reason(self, count: usize) -> String {
        match self {
            Self::Uses => "uses the target".to_owned(),
            Self::UsedBy => "used by the target".to_owned(),
            Self::SharedUser => counted(count, "shared user"),
            Self::SharedUse => format!("both use {}", counted(count, "symbol")),
            Self::SharedCommit => counted(count, "shared commit"),
        }
    }
}

impl Ranked for Related {
    const COLUMNS: &[&str] = &["score", "symbol", "", "why"];

    fn cells(&self) -> Vec<String> {
        let [name, place] = self.item.cells();
        vec![format!("{:.2}", self.score), name, place, self.reasons.join("; ")]
    }
}
