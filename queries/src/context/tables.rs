//! The whole graph, table by table, in slices that fit in memory.

use kg_graph::schema::{self, KEY, Table, Type};
use kg_graph::{Limits, Params, Snapshot};
use kg_reply::Error;
use serde_json::Value;

use crate::Context;
use crate::context::history::Span;

const SYMBOLS_PER_SLICE: u64 = 50_000;

/// The graph with all of git's history in it.
pub struct Tables {
    snapshot: Snapshot,
    slices: u64,
    /// What the history lacks.
    pub warnings: Vec<String>,
}

/// A table of nodes, or the edges of one table between two kinds of node.
#[derive(Clone, Copy)]
pub struct ExportPart {
    pub table: &'static Table,
    pub ends: Option<(&'static str, &'static str)>,
}

impl Context {
    pub fn tables(&self) -> Result<Tables, Error> {
        let history = self.history(Span::All)?;
        let slices = self.summary().symbols().div_ceil(SYMBOLS_PER_SLICE).max(1);
        self.note_invalid_where(|_| true);
        Ok(Tables { snapshot: history.snapshot, slices, warnings: history.caveats })
    }

    /// After the `origin` remote, or else the folder.
    pub fn repository_name(&self) -> String {
        self.project().repository_name()
    }

    /// A name that no other repository has, even without a remote.
    pub fn unique_repository_name(&self) -> Result<String, Error> {
        Ok(self.project().unique_repository_name()?)
    }
}

impl ExportPart {
    pub fn all_of(table: &'static Table) -> Vec<Self> {
        match table.is_node() {
            true => vec![Self { table, ends: None }],
            false => table.ends.iter().map(|&ends| Self { table, ends: Some(ends) }).collect(),
        }
    }

    /// The labels of the nodes whose identities start each row.
    pub fn labels(&self) -> Vec<&'static str> {
        self.ends.map_or_else(|| vec![self.table.name], |(from, to)| vec![from, to])
    }

    /// The rest of each row. A key is left out, since it means nothing outside one graph.
    pub fn properties(table: &Table) -> impl Iterator<Item = (&'static str, Type)> + use<> {
        table.properties().filter(|it| it.name != KEY.name).map(|it| (it.name, it.ty))
    }

    fn query(&self) -> String {
        let name = self.table.name;
        let (pattern, owner) = match self.ends {
            Some((from, to)) => (format!("(a:`{from}`)-[e:`{name}`]->(b:`{to}`)"), "e"),
            None => (format!("(a:`{name}`)"), "a"),
        };
        let identities = self.labels().into_iter().filter_map(|it| schema::table(it)?.identity());
        let identities =
            ["a", "b"].into_iter().zip(identities).map(|(node, it)| format!("{node}.`{it}`"));
        let properties = Self::properties(self.table).map(|(property, ty)| match ty {
            Type::Timestamp => format!("to_epoch_ms({owner}.`{property}`)"),
            _ => format!("{owner}.`{property}`"),
        });
        let columns =
            identities.chain(properties).enumerate().map(|(at, it)| format!("{it} AS c{at}"));
        let columns = Vec::from_iter(columns).join(", ");
        format!("MATCH {pattern} WHERE a.key >= $low AND a.key <= $high RETURN {columns}")
    }
}

impl Tables {
    /// A time is in milliseconds since 1970.
    pub fn slices(&self, part: ExportPart) -> impl Iterator<Item = Result<Vec<Vec<Value>>, Error>> {
        // Keys are hashes, so equal ranges hold about equal numbers of them.
        let start =
            |slice: u64| i128::from(i64::MIN) + (i128::from(slice) << 64) / i128::from(self.slices);
        (0..self.slices).map(move |slice| {
            let bounds = [("low", start(slice)), ("high", start(slice + 1) - 1)];
            let bounds =
                Params::from_iter(bounds.map(|(name, key)| (name.into(), (key as i64).into())));
            Ok(self.snapshot.query(&part.query(), &bounds, &Limits::default())?.rows)
        })
    }
}
