//! The functions that most need to have parts taken out of them.

use kg_reply::Error;
use kg_reply::listing::counted;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Basis;
use crate::ranking::{Item, Ranked, Ranking};
use crate::shipped;

/// A candidate has this many lines, and reaches one of the next two figures as well.
const MIN_LINES: u64 = 25;
/// McCabe's own limit.
const MIN_COMPLEXITY: u64 = 10;
const MIN_CALLEES: u64 = 8;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Candidate {
    #[serde(flatten)]
    item: Item,
    score: u64,
    lines: u64,
    complexity: u64,
    callees: u64,
    #[serde(skip_deserializing)]
    reasons: Vec<String>,
}

pub(super) fn rank(
    Basis { context, selected, floor }: &Basis,
) -> Result<Ranking<Candidate>, Error> {
    let parameters = json!({
        "min_confidence": floor, "min_lines": MIN_LINES,
        "min_complexity": MIN_COMPLEXITY, "min_callees": MIN_CALLEES,
    });
    let mut rows: Vec<Candidate> = context.rows(shipped::EXTRACTION_CANDIDATES, parameters)?;
    let left_out = selected.keep(&mut rows, |row| &mut row.item)?;
    for Candidate { lines, complexity, callees, reasons, .. } in &mut rows {
        reasons.push(counted(*lines, "line"));
        reasons.extend((*complexity >= MIN_COMPLEXITY).then(|| format!("complexity {complexity}")));
        reasons.extend((*callees >= MIN_CALLEES).then(|| format!("calls {callees} symbols")));
    }
    let heading = format!(
        "extraction candidates: functions of {MIN_LINES} lines or more, with complexity \
         {MIN_COMPLEXITY} or {MIN_CALLEES} callees, by lines × (complexity + callees)"
    );
    Ok(Ranking::new(heading, rows, left_out))
}

impl Ranked for Candidate {
    const COLUMNS: &[&str] = &["score", "lines", "complexity", "callees", "function"];

    fn cells(&self) -> Vec<String> {
        let figures = [self.score, self.lines, self.complexity, self.callees];
        figures.iter().map(u64::to_string).chain(self.item.cells()).collect()
    }
}
