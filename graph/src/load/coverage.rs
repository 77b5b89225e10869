//! Writes the rows of `RAN` and `MEASURED`.

use kg_model::coverage::Coverage;
use kg_model::{SymbolRef, node_key};
use parquet::errors::Result;

use super::liveness::ROOT_NAME;
use super::part::Cell::{self, Bool, Integer};
use super::part::Sink;
use crate::schema::{self, Table};

pub(super) const TABLES: [&str; 2] = [schema::RAN.name, schema::MEASURED.name];

pub(super) fn write(
    coverage: &Coverage,
    table: &Table,
    key: impl Fn(SymbolRef) -> Cell<'static>,
    out: &mut impl Sink,
) -> Result<()> {
    let mut symbols = coverage.symbols.iter();
    if table.name == schema::RAN.name {
        return symbols.try_for_each(|it| {
            let mut tests = it.tests.iter().map(|&test| coverage.tests[test as usize]);
            tests.try_for_each(|test| out.row([key(test), key(it.symbol)]))
        });
    }
    let root = node_key(ROOT_NAME);
    let line = |line: Option<&u32>| Integer(line.copied().unwrap_or(0).into());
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
            line(it.new_lines.iter().min()),
            line(it.new_lines.iter().max()),
        ])
    })
}
