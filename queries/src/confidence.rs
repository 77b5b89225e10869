use kg_model::DEFAULT_MIN_CONFIDENCE;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, ErrorKind, Verdict};

#[derive(Clone, Copy, Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ConfidenceFloor {
    /// Follow edges at least this sure, from 0 to 1, and list weaker ones apart as possible
    #[arg(long, value_name = "C", default_value_t = DEFAULT_MIN_CONFIDENCE)]
    #[serde(default = "default_floor")]
    min_confidence: f64,
}

impl ConfidenceFloor {
    pub(crate) fn checked(self) -> Result<f64, Error> {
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

/// The verdict on edges with these confidences. `has_leads` says that something else may be a
/// result, and `has_unread` that a file which could hold one was not read whole.
pub(crate) fn verdict(
    mut confidences: impl ExactSizeIterator<Item = f64>,
    has_leads: bool,
    has_unread: bool,
) -> Verdict {
    let has_results = confidences.len() > 0;
    if confidences.any(|confidence| confidence >= DEFAULT_MIN_CONFIDENCE) {
        Verdict::Ok
    } else if has_unread {
        Verdict::Degraded
    } else if has_results || has_leads {
        Verdict::LowConfidence
    } else {
        Verdict::Absent
    }
}

/// As in `syntax .95`.
pub(crate) fn witness(resolver: &str, confidence: f64) -> String {
    format!("{resolver} {}", format!("{confidence:.2}").trim_start_matches('0'))
}
