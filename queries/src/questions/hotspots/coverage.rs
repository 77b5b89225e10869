//! The share of a hotspot's lines that ran.

use std::collections::HashMap;

use kg_reply::Error;
use kg_reply::listing::percent;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::Unit;
use crate::{Context, shipped};

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub(super) struct LinesRun {
    lines: u64,
    lines_run: u64,
    /// It was edited after it was measured.
    edited: bool,
}

/// By the id of a symbol or the path of a file. It is empty without imported coverage.
pub(super) fn by_unit(context: &Context, unit: Unit) -> Result<HashMap<String, LinesRun>, Error> {
    let mut all = HashMap::<_, LinesRun>::new();
    if context.summary().coverage.is_none() {
        return Ok(all);
    }
    let rows: Vec<(String, String, u64, u64, bool)> =
        context.tuples(shipped::LINES_RUN, json!({}))?;
    for (id, file, lines, lines_run, is_current) in rows {
        let sum = all.entry(if unit == Unit::Symbol { id } else { file }).or_default();
        sum.lines += lines;
        sum.lines_run += lines_run;
        sum.edited |= !is_current;
    }
    Ok(all)
}

impl LinesRun {
    pub fn describe(self) -> String {
        let when = if self.edited { " before an edit" } else { "" };
        format!("{} covered{when}", percent(self.lines_run as f64 / self.lines as f64))
    }
}
