//! `--why`: the chain from an entry point that keeps a symbol alive.

use std::collections::HashMap;
use std::ops::Range;

use kg_model::RepoPath;
use kg_model::liveness::Keep;
use kg_reply::listing::{aligned, some_of};
use kg_reply::{
    Answer, Coverage, Error, ErrorKind, Found, Outcome, Picture, Stroke, Typed, on_page, record,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::lists::DeadCodeSearch;
use crate::edges::confidence::{short, sure_label};
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::edges::traverse::{Edge, Reached, Walk};
use crate::edges::unexplained::{Sought, Unexplained};
use crate::target::Target;
use crate::target::symbol::Symbol;
use crate::{Context, shipped};

const MAX_USERS_NAMED: usize = 5;

/// The kinds of chain, most telling first: the reasons that each does without, and whether it is sure.
const ATTEMPTS: [(&[&str], bool); 7] = [
    (&["test", "export", "public_api", "auxiliary"], true),
    (&["test"], true),
    (&["test", "unresolved_call", "unexplained", "top_level"], false),
    (&["test"], false),
    (&[], true),
    (&["unresolved_call", "unexplained"], false),
    (&[], false),
];

/// An edge into a node, from `key`.
#[derive(Clone, Debug, Deserialize)]
struct Keeper {
    kept: i64,
    key: i64,
    node: String,
    id: Option<String>,
    name: Option<String>,
    file: Option<RepoPath>,
    declared_line: Option<u32>,
    #[serde(deserialize_with = "sure_label")]
    edge: String,
    reason: Option<String>,
    line: Option<u32>,
    confidence: f64,
}

/// A symbol of the chain, and the edge that leads to it.
#[derive(Debug, Serialize, JsonSchema)]
struct ChainLink {
    id: String,
    name: String,
    file: RepoPath,
    line: u32,
    edge: String,
    reason: Option<String>,
    /// Where the symbol before it uses it, as `path:line`.
    site: Option<String>,
    confidence: f64,
}

pub(super) struct Why {
    symbol: Symbol,
    /// Empty for a dead symbol.
    chain: Vec<ChainLink>,
    floor: f64,
    /// Of a dead symbol.
    users: Vec<String>,
    unexplained: Unexplained,
    is_allowed: bool,
    coverage: Coverage,
}

/// The edges into each node that has been asked about.
struct Keepers<'a> {
    context: &'a Context,
    known: HashMap<i64, Vec<Keeper>>,
    ahead: ReadAhead<i64, Keeper>,
}

pub(super) fn explain(
    context: &Context,
    search: &DeadCodeSearch,
    typed: &str,
    floor: f64,
) -> Result<Why, Error> {
    let Target::Symbol(symbol) = Target::resolve(context, typed)? else {
        return Err(Error::new(ErrorKind::BadRequest, format!("`{typed}` is not one symbol"))
            .with_advice(
                "give a name, `Type.method`, `path::name` or an id; `outline` lists them",
            ));
    };
    let ahead =
        ReadAhead::new(shipped::ALL_DEPENDENCIES, Heading::Backwards, |it: &Keeper| it.kept);
    let mut keepers = Keepers { context, known: HashMap::new(), ahead };
    let mut chain = Vec::new();
    for (without, is_sure) in ATTEMPTS {
        let counts = |edge: &Keeper| {
            (!is_sure || edge.confidence >= floor)
                && edge.reason.as_deref().is_none_or(|it| !without.contains(&it))
        };
        if let Some(found) = keepers.chain_to(&symbol, counts)? {
            chain = found;
            break;
        }
    }
    let is_allowed = search.allowed.select_file(&symbol.file)
        || search.allowed.select_symbol(&symbol.qualified_name, &[""; 0]);
    let name = symbol.called_as().map(|(family, name)| (Some(family), name));
    let allowed = is_allowed.then(|| "kg.toml allows it, so no list shows it".to_owned());
    let coverage = context.looked_for(name.into_iter()).notes(allowed);
    let unexplained = Unexplained::with_calls(context, Sought::of(&symbol).as_slice())?;
    let users = keepers.known[&symbol.key()]
        .iter()
        .filter(|it| it.edge != "KEEPS" && it.key != symbol.key());
    let mut users: Vec<_> =
        users.filter(|_| chain.is_empty()).filter_map(|it| it.id.clone()).collect();
    users.dedup();
    Ok(Why { symbol, chain, floor, users, unexplained, is_allowed, coverage })
}

impl Keepers<'_> {
    /// A shortest chain, searched backwards so that it visits only what leads to the symbol.
    fn chain_to(
        &mut self,
        symbol: &Symbol,
        counts: impl Fn(&Keeper) -> bool,
    ) -> Result<Option<Vec<ChainLink>>, Error> {
        let mut checked = 0;
        let mut root_in =
            |reached: &Reached<Keeper>| reached.first_where(&mut checked, |it| it.node == "Root");
        let reached = Walk::UNBOUNDED.run([symbol.key()], |keys, reached: &Reached<Keeper>| {
            let keys = if root_in(reached).is_some() { &[] } else { keys };
            self.learn(keys)?;
            let edges = keys.iter().flat_map(|key| &self.known[key]);
            Ok(edges.filter(|edge| counts(edge)).cloned().collect())
        })?;
        self.context.note_work("searched backwards from the symbol for a shortest chain from Root");
        let way = |root| Vec::from_iter(reached.way_back(root).map(|hop| &hop.edge));
        Ok(root_in(&reached).map(|root| steps(&way(root), symbol)))
    }

    fn learn(&mut self, keys: &[i64]) -> Result<(), Error> {
        let keys: Vec<_> =
            keys.iter().copied().filter(|key| !self.known.contains_key(key)).collect();
        let read = |keys: &[i64]| self.context.rows(shipped::KEPT_BY, json!({"keys": keys}));
        let mut edges = self.ahead.rows(self.context, &keys, read)?;
        edges.sort_by(|a, b| a.order().cmp(&b.order()));
        self.known.extend(keys.into_iter().map(|key| (key, Vec::new())));
        edges.into_iter().for_each(|edge| self.known.entry(edge.kept).or_default().push(edge));
        Ok(())
    }
}

impl Edge for Keeper {
    type Node = i64;

    fn ends(&self) -> (i64, i64) {
        (self.kept, self.key)
    }

    /// The edges into each node come in their order already, and the sort is stable.
    fn rank(&self) -> impl Ord {}
}

impl Keeper {
    /// Root first, and a real use before any other reason.
    fn order(&self) -> impl Ord {
        let is_implied = self.edge == "KEEPS";
        (
            self.node != "Root",
            is_implied,
            std::cmp::Reverse(self.confidence.to_bits()),
            &self.id,
            self.line,
            &self.reason,
        )
    }
}

/// A mention is no step of its own: the edge into it leads to the symbol after it.
fn steps(edges: &[&Keeper], last: &Symbol) -> Vec<ChainLink> {
    let edges: Vec<_> = edges.iter().filter(|edge| edge.node != "Mention").collect();
    let step = |(at, edge): (usize, &&&Keeper)| {
        let next = edges.get(at + 1);
        // The line of a dispatch is that of the implementation, in its own file.
        let line = edge.line.filter(|&line| line != Keep::NO_LINE && edge.edge != "DISPATCHES");
        let site = edge.file.as_ref().zip(line);
        ChainLink {
            id: next.and_then(|it| it.id.clone()).unwrap_or_else(|| last.id.clone()),
            name: next
                .and_then(|it| it.name.clone())
                .unwrap_or_else(|| last.qualified_name.clone()),
            file: next.and_then(|it| it.file.clone()).unwrap_or_else(|| last.file.clone()),
            line: next.and_then(|it| it.declared_line).unwrap_or(last.line),
            edge: edge.edge.clone(),
            reason: edge.reason.clone(),
            site: site.map(|(file, line)| format!("{file}:{line}")),
            confidence: edge.confidence,
        }
    };
    edges.iter().enumerate().map(step).collect()
}

impl Why {
    fn status(&self) -> &'static str {
        match self.chain.first().map(|entry| entry.reason.as_deref()) {
            None => "dead",
            _ if self.chain.iter().any(|step| step.confidence < self.floor) => "possible",
            Some(Some("test")) => "tested",
            _ => "alive",
        }
    }
}

impl Answer for Why {
    fn entries(&self) -> usize {
        self.total() + self.unexplained.len()
    }

    fn total(&self) -> usize {
        self.chain.len()
    }

    fn outcome(&self) -> Outcome {
        let found = match self.status() {
            "dead" => Found::Nothing,
            "possible" => Found::Leads,
            _ => Found::Sure,
        };
        found
            .or_leads(self.is_allowed || !self.unexplained.is_empty())
            .within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let Symbol { qualified_name, file, line, .. } = &self.symbol;
        let state = match self.status() {
            "dead" => "is reached from no known entry point",
            "possible" => "may be alive",
            "tested" => "is kept alive by a test",
            _ => "is alive",
        };
        let mut text = format!("{qualified_name}  {file}:{line}  {state}\n");
        let row = |step: &ChainLink| {
            let (edge, reason) = (step.edge.to_lowercase(), step.reason.as_deref());
            [
                reason.map_or_else(|| edge.clone(), |reason| format!("{edge} ({reason})")),
                step.name.clone(),
                format!("{}:{}", step.file, step.line),
                step.site.as_ref().map(|site| format!("at {site}")).unwrap_or_default(),
                short(step.confidence),
            ]
        };
        let rows: Vec<_> = on_page(&self.chain, 0, &page).iter().map(row).collect();
        text.extend(aligned(&rows).iter().map(|row| format!("  {row}\n")));
        if !self.users.is_empty() {
            text += &format!(
                "used only by what is not reached either: {}\n",
                some_of(&self.users, MAX_USERS_NAMED)
            );
        }
        text + &self.unexplained.text(self.total(), &page)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        let mut picture = Picture::about([self.symbol.id.as_str()]);
        for at in page.start..page.end.min(self.total()) {
            let (step, from) =
                (&self.chain[at], at.checked_sub(1).map_or("entry point", |it| &self.chain[it].id));
            let stroke = if step.confidence < self.floor { Stroke::Dashed } else { Stroke::Solid };
            let why = step.reason.clone().unwrap_or_else(|| step.edge.to_lowercase());
            picture.arrow(from, &step.id, why, stroke);
        }
        Some(picture)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let Symbol { id, file, line, .. } = &self.symbol;
        record! {
            results: on_page(&self.chain, 0, &page),
            target: record! { id: id, file: file, line: line },
            status: self.status(),
            #[serde(flatten)] places: self.unexplained.json(self.total(), &page),
        }
    }
}
