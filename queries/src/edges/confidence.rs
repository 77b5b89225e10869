//! How sure an edge is, and how sure it must be.

use std::cmp::Reverse;
use std::fmt;

use kg_graph::schema;
use kg_model::{DEFAULT_MIN_CONFIDENCE, Evidence, Rule};
use kg_reply::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// Who vouches for an edge, and how surely.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Provenance {
    resolver: String,
    pub rule: Rule,
    /// For the end of a chain of edges, that of the weakest.
    pub confidence: f64,
    /// For the end of a chain of edges, whether that holds for each.
    pub measured: bool,
}

#[derive(Clone, Copy, Debug, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct ConfidenceFloor {
    /// Follow edges at least this sure, from 0 to 1, and list weaker ones apart as possible
    #[arg(long, value_name = "C", default_value_t = DEFAULT_MIN_CONFIDENCE)]
    #[serde(default = "default_floor")]
    min_confidence: f64,
}

impl ConfidenceFloor {
    pub fn checked(self) -> Result<f64, Error> {
        if (0.0..=1.0).contains(&self.min_confidence) {
            return Ok(self.min_confidence);
        }
        let message = format!("a confidence of {} is out of range", self.min_confidence);
        Err(Error::new(ErrorKind::BadRequest, message)
            .with_advice("give one from 0 to 1, as in 0.9"))
    }
}

fn default_floor() -> f64 {
    DEFAULT_MIN_CONFIDENCE
}

impl Provenance {
    /// By kg's own standard, whatever floor a request sets.
    pub fn is_sure(&self) -> bool {
        self.confidence >= DEFAULT_MIN_CONFIDENCE
    }

    /// Makes this the end of a chain, whose last edge so far is `before`.
    pub fn weaken(&mut self, before: &Self) {
        self.confidence = self.confidence.min(before.confidence);
        self.measured &= before.measured;
    }

    pub fn surest_first(&self) -> Reverse<u64> {
        Reverse(self.confidence.to_bits())
    }
}

impl From<Evidence> for Provenance {
    fn from(Evidence { resolver, rule, confidence, measured, .. }: Evidence) -> Self {
        Self { resolver: resolver.as_str().to_owned(), rule, confidence, measured }
    }
}

/// As in `syntax .95`, or `syntax ~.90` for a confidence that was declared and not measured.
impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.measured { "" } else { "~" };
        write!(f, "{} {mark}{}", self.resolver, short(self.confidence))
    }
}

/// Reads `MAY_CALL` as `CALLS`. An answer names the kind of an edge, and gives its confidence apart.
pub(crate) fn sure_label<'de, D: Deserializer<'de>>(label: D) -> Result<String, D::Error> {
    Ok(schema::sure_label(&String::deserialize(label)?).to_owned())
}

/// As in `.95`.
pub(crate) fn short(confidence: f64) -> String {
    format!("{confidence:.2}").trim_start_matches('0').to_owned()
}
