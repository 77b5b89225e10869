//! Several questions within one budget.

use kg_reply::{
    DEFAULT_BUDGET, Envelope, Error, ErrorKind, Format, Verdict, estimate_tokens, printable, record,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::BackgroundIndex;

const MAX_CALLS: usize = 20;
/// The tokens to reserve for the envelope, and for each call's heading.
const FRAME_TOKENS: usize = 40;
const HEADING_TOKENS: usize = 15;

/// Ask several questions in one call, within one budget
#[derive(Debug, Deserialize, JsonSchema)]
pub struct BatchRequest {
    /// Each has `tool` and that tool's arguments, as in {"tool": "read", "targets": ["Cart.total"]}
    calls: Vec<Map<String, Value>>,
    budget: Option<usize>,
}

impl BatchRequest {
    /// Each call gets an equal share of what those before it have left. `call` takes a tool's name
    /// and arguments, and gives its reply or its error in `format`.
    pub fn run(
        self,
        index: &BackgroundIndex,
        format: Format,
        call: impl Fn(&str, Map<String, Value>) -> Result<String, String>,
    ) -> Result<String, Error> {
        let count = self.calls.len();
        if !(1..=MAX_CALLS).contains(&count) {
            return Err(Error::new(
                ErrorKind::BadRequest,
                format!("a batch cannot have {count} calls"),
            )
            .with_advice(format!("give from 1 to {MAX_CALLS}")));
        }
        let budget = self.budget.or_else(|| index.default_budget()).unwrap_or(DEFAULT_BUDGET);
        let mut left = budget.saturating_sub(FRAME_TOKENS + count * HEADING_TOKENS);
        let mut replies = Vec::new();
        for (mut arguments, waiting) in self.calls.into_iter().zip((1..=count).rev()) {
            let tool = arguments
                .remove("tool")
                .as_ref()
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned();
            if let Some(Value::Object(nested)) = arguments.remove("arguments") {
                arguments.extend(nested);
            }
            let own = arguments.get("budget").and_then(Value::as_u64).filter(|&own| own > 0);
            let share = (budget > 0).then(|| (left / waiting).max(1) as u64);
            arguments
                .insert("budget".into(), own.into_iter().chain(share).min().unwrap_or(0).into());
            arguments.remove("format");
            let reply = call(&tool, arguments);
            left =
                left.saturating_sub(estimate_tokens(reply.as_ref().unwrap_or_else(|error| error)));
            replies.push((tool, reply));
        }
        Ok(render(replies, format))
    }
}

fn render(replies: Vec<(String, Result<String, String>)>, format: Format) -> String {
    let verdict =
        if replies.iter().all(|it| it.1.is_ok()) { Verdict::Ok } else { Verdict::Degraded };
    let replies =
        replies.into_iter().map(|(tool, reply)| (tool, reply.unwrap_or_else(|error| error)));
    if format == Format::Json {
        let results = replies.map(|(tool, reply)| {
            record! { tool: tool, answer: serde_json::from_str::<Value>(&reply).unwrap_or_default() }
        });
        return Envelope::new(
            verdict,
            kg_reply::fields_of(record! { results: Vec::from_iter(results) }),
            Vec::new(),
        )
        .render();
    }
    let sections = replies
        .zip(1..)
        .map(|((tool, reply), at)| format!("[{at}] {}\n{}\n", printable(&tool), reply.trim_end()));
    sections.collect()
}
