//! What surrounds every JSON answer.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Fields, estimate_tokens, printable};
use crate::Verdict;

const SCHEMA: &str = "kg.v1";

/// An answer of kg. Later versions may add fields.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Envelope {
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
    others: Map<String, Value>,
}

impl Envelope {
    pub fn new(
        verdict: Verdict,
        Fields { results, others }: Fields,
        warnings: Vec<String>,
    ) -> Self {
        Self {
            schema: SCHEMA,
            verdict,
            total: results.value.as_array().map_or(0, Vec::len),
            results: results.value,
            truncated: false,
            next_offset: None,
            tokens: 0,
            warnings,
            others: others.into_iter().map(|(name, field)| (name, field.value)).collect(),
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

    /// The JSON Schema of an envelope around `fields`.
    pub fn schema_around(fields: Fields) -> String {
        let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let fields = [("results".to_owned(), fields.results)].into_iter().chain(fields.others);
        let own: Vec<_> = fields.map(|(name, it)| (name, (it.schema)(&mut generator))).collect();
        let mut schema = generator.into_root_schema_for::<Self>().to_value();
        for (name, field) in own {
            schema["properties"][name] = field.to_value();
        }
        format!("{schema:#}\n")
    }

    fn line(&self) -> String {
        let json = serde_json::to_string(self).expect("an envelope has only string keys");
        format!("{}\n", printable(&json))
    }
}
