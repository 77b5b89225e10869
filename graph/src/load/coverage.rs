//! Writes the rows of `RAN`, `MEASURED` and `NEW_USE`.

use std::collections::BTreeSet;

use kg_model::{Edge, EdgeKind, Links, SymbolRef, node_key};
use parquet::errors::Result;

use super::liveness::ROOT_NAME;
use super::part::Cell::{self, Bool, Integer};
use super::part::Sink;
use crate::schema::{self, Table};

pub(super) const TABLES: [&str; 3] =
    [schema::RAN.name, schema::MEASURED.name, schema::NEW_USE.name];

pub(super) fn write(
    Links { coverage, edges, .. }: &Links,
    table: &Table,
    key: impl Fn(SymbolRef) -> Cell<'static>,
    out: &mut impl Sink,
) -> Result<()> {
    if coverage.is_empty() {
        return Ok(());
    }
    if table.name == schema::NEW_USE.name {
        let is_new = |edge: &&Edge| {
            matches!(edge.kind, EdgeKind::Calls | EdgeKind::References(_))
                && coverage
                    .of(edge.from)
                    .is_some_and(|it| it.new_lines.contains(&edge.evidence.position.line))
        };
        let pairs = BTreeSet::from_iter(edges.iter().filter(is_new).map(|it| [it.from, it.to]));
        return pairs.into_iter().try_for_each(|ends| out.row(ends.map(&key)));
    }
    let mut symbols = coverage.symbols.iter();
    if table.name == schema::RAN.name {
        return symbols.try_for_each(|it| {
            let mut tests = it.tests.iter().map(|&test| coverage.tests[test as usize]);
            tests.try_for_each(|test| out.row([key(test), key(it.symbol)]))
        });
    }
    let root = node_key(ROOT_NAME);
    symbols.try_for_each(|it| {
        out.row([
            Integer(root),
            key(it.symbol),
            Integer(it.lines.into()),
            Integer(it.lines_run.into()),
            Integer(it.tests.len() as i64),
            Bool(it.ran_outside_tests),
            Bool(coverage.tests.binary_search(&it.symbol).is_ok()),
            Bool(it.is_current),
        ])
    })
}
