//! Gives `kg explore` what a runner printed for a broken function, and looks for that function.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::record::Record;
use super::suite::Suite;
use crate::kg::Kg;

const MIN_SHARE_SHOWN: f64 = 0.95;

/// Returns the target, if it was missed. kg is asked about the project without its probes.
pub fn score(
    kg: &Kg,
    (root, suite): (&Path, &Suite),
    broken: &[String],
    record: &Record,
    out: &mut impl Write,
) -> Result<Vec<String>> {
    let (mut shown, mut first, mut untraced) = (0, 0, 0);
    for id in broken {
        let (file, tests) = record.failing[id].first_key_value().context("no test fails")?;
        let printed = suite.output(file, tests.first().map_or("", String::as_str), id)?;
        let reply: Value = kg.ask_with_input(root, &["explore"], printed.as_bytes())?;
        let pieces = reply["results"].as_array().into_iter().flatten();
        let is_shown = pieces.clone().any(|it| it["id"] == **id);
        let innermost = reply["trace"].as_array().and_then(|it| it.last());
        // A test may catch the error and fail on an assertion, so that no frame has the function.
        let path = id.split("::").next().unwrap_or(id);
        let has_frame = printed.contains(&format!("{path}:"));
        shown += usize::from(is_shown);
        first += usize::from(innermost.is_some_and(|it| it["id"] == **id));
        untraced += usize::from(!has_frame && !is_shown);
        if !is_shown {
            writeln!(
                out,
                "not shown: {id}{}",
                if has_frame { "" } else { ", whose file is in no frame" }
            )?;
        }
    }
    let all = broken.len();
    writeln!(out, "{shown} of {all} broken functions are shown, {first} as the innermost frame")?;
    writeln!(
        out,
        "for {untraced} of the others, the runner printed no frame in the function's file"
    )?;
    let traced = all - untraced;
    let is_missed = traced == 0 || (shown as f64) < MIN_SHARE_SHOWN * traced as f64;
    Ok(Vec::from_iter(
        is_missed.then(|| format!("only {shown} of {traced} tracebacks show the function")),
    ))
}
