//! Vectors from an OpenAI-compatible API.

use serde::Deserialize;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use super::Error;
use super::remote::Remote;
use super::retry::{Failure, RetryPolicy};

const KEY_VARIABLE: &str = "KG_EMBED_API_KEY";
/// These go with every request. Their vectors tell whether it was the same model that answered.
const PROBES: [&str; 3] =
    ["parse a header", "The cart adds up its prices.", "fn retry(attempts: usize) -> bool"];
/// Some servers take no more than 32 texts.
pub(super) const TEXTS_PER_REQUEST: usize = 32 - PROBES.len();

pub(super) struct Endpoint {
    remote: Remote,
    model: String,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    /// Sends nothing yet.
    pub fn new(base: &str, model: &str, allow_remote: bool) -> Result<Self, Error> {
        let remote = Remote::of_api(base, "/embeddings", allow_remote)?;
        Ok(Self { remote, model: model.to_owned() })
    }

    pub fn fingerprint(&self) -> u128 {
        xxh3_128(format!("{} {}", self.remote.url(), self.model).as_bytes())
    }

    /// One request. Returns the vectors of `texts`, and those of the probes.
    pub fn embed(
        &self,
        texts: &[&str],
        retry_policy: RetryPolicy,
    ) -> Result<[Vec<Vec<f32>>; 2], Error> {
        let mut vectors =
            self.request(&[texts, &PROBES].concat(), retry_policy).map_err(|cause| Error {
                message: format!("{} gave no vectors: {cause}", self.remote.shown()),
                advice: "check that it runs and has the model; KG_EMBED_API_KEY holds its key. \
                     The next run goes on from here",
            })?;
        let probes = vectors.split_off(texts.len());
        Ok([vectors, probes])
    }

    fn request(&self, texts: &[&str], retry_policy: RetryPolicy) -> Result<Vec<Vec<f32>>, Failure> {
        let request = json!({"model": self.model, "input": texts});
        let Reply { mut data } = self.remote.ask(KEY_VARIABLE, &request, retry_policy)?;
        data.sort_by_key(|row| row.index);
        let is_sound = |row: &Row| {
            let Row { embedding, .. } = row;
            !embedding.is_empty()
                && embedding.len() == data[0].embedding.len()
                && embedding.iter().all(|it| it.is_finite())
        };
        if data.len() != texts.len() || !data.iter().all(is_sound) {
            return Err(Failure::lasting(format!(
                "its reply is not {} vectors of one size",
                texts.len()
            )));
        }
        Ok(data.into_iter().map(|row| row.embedding).collect())
    }
}
