//! What surrounds every JSON answer.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{Fields, Verdict, estimate_tokens, printable};

const SCHEMA: &str = "kg.v1";

/// An answer of kg. Later versions may add fields.
#[derive(Serialize, JsonSchema)]
pub struct Envelope {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'static str,
    verdict: Verdict,
    results: Value,
    /// How many results there are, on all pages together.
    total: usize,
    truncated: bool,
    /// The offset that continues a truncated reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    /// The size of this reply, never underestimated.
    tokens: usize,
    /// What the question could not see.
    warnings: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    others: Fields,
}

impl Envelope {
    pub fn new(verdict: Verdict, mut fields: Fields, warnings: Vec<String>) -> Self {
        let results = fields.shift_remove("results").expect("every answer has results");
        Self {
            schema: SCHEMA,
            verdict,
            total: results.as_array().map_or(0, Vec::len),
            results,
            truncated: false,
            next_offset: None,
            tokens: 0,
            warnings,
            others: fields,
        }
    }

    pub fn of_page(self, total: usize, next_offset: Option<usize>) -> Self {
        Self { total, truncated: next_offset.is_some(), next_offset, ..self }
    }

    /// One line of JSON, whose `tokens` counts that line.
    pub fn render(mut self) -> String {
        self.tokens = estimate_tokens(&self.line());
        self.line()
    }

    fn line(&self) -> String {
        let json = serde_json::to_string(self).expect("an envelope has only string keys");
        format!("{}\n", printable(&json))
    }
}
