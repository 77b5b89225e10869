//! The message at the end of a turn.

use kg_queries::questions::impact::ImpactRequest;
use kg_queries::{Context, Question};
use kg_reply::listing::counted;
use kg_reply::{AnyAnswer, Error, ErrorKind, estimate_tokens, printable};
use serde_json::{Value, json};

use super::MAX_TOKENS;

const MAX_FILES_NAMED: usize = 8;
const SHORT_COMMIT: usize = 10;

/// The likeliest tests for all changes since the commit `start`. `None` if there are none.
pub(super) fn message(context: &Context, start: &str) -> Result<Option<String>, Error> {
    let request = json!({"diff": start, "tests": true, "budget": MAX_TOKENS});
    let request: ImpactRequest = serde_json::from_value(request)
        .map_err(|cause| Error::new(ErrorKind::Failed, cause.to_string()))?;
    let answer = request.answer(context)?;
    let (total, start) = (answer.entries(), start.get(..SHORT_COMMIT).unwrap_or(start));
    let with_first = |count: usize| {
        let fields = answer.fields(0..count);
        let list = |name: &str| fields.get(name).and_then(Value::as_array).into_iter().flatten();
        let files = list("results").filter_map(|it| it["file"].as_str());
        let commands = list("test_commands").filter_map(Value::as_str);
        let mut lines = vec![format!(
            "kg: the changes reach tests in {}. Unless you have run them since your last edit, run them before you finish.",
            counted(total, "file")
        )];
        lines.extend(files.map(|file| format!("- {file}")));
        lines.extend(commands.map(|command| format!("From the top of the checkout: {command}")));
        if count < total {
            lines.push(format!("`kg impact --diff {start} --tests` lists all {total}."));
        }
        Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
    };
    // Half of a command would run the wrong tests, so files are left out until it fits.
    let mut messages = (0..=total.min(MAX_FILES_NAMED)).rev().map(with_first);
    Ok(messages.find(|it| estimate_tokens(it) <= MAX_TOKENS).filter(|_| total > 0))
}
