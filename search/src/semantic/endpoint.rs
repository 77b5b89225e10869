//! Vectors from an OpenAI-compatible API.

use std::net::IpAddr;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use ureq::Agent;
use ureq::http::Uri;
use xxhash_rust::xxh3::xxh3_128;

use super::{Error, http};

const KEY_VARIABLE: &str = "KG_EMBED_API_KEY";
const TEXTS_PER_REQUEST: usize = 32;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(180);
const MAX_QUOTED_CHARS: usize = 200;

pub(super) struct Endpoint {
    agent: Agent,
    url: String,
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
        let url =
            format!("{}/embeddings", base.trim_end_matches('/').trim_end_matches("/embeddings"));
        let uri = url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let Some(host) = uri.as_ref().and_then(Uri::host) else {
            let advice = "write it as in http://127.0.0.1:11434/v1";
            return Err(Error { message: format!("`{base}` is not an HTTP address"), advice });
        };
        let is_loopback = is_loopback(host);
        if !is_loopback && !allow_remote {
            return Err(Error {
                message: format!(
                    "{host} is another machine, and would get this checkout's code and your queries"
                ),
                advice: "add --allow-remote to agree to that",
            });
        }
        // A redirect or a proxy would take the code where the user did not send it.
        let client = http::client().max_redirects(0).timeout_global(Some(REQUEST_TIMEOUT));
        let client = if is_loopback { client.proxy(None) } else { client };
        Ok(Self { agent: client.build().new_agent(), url, model: model.to_owned() })
    }

    pub fn fingerprint(&self) -> u128 {
        xxh3_128(format!("{} {}", self.url, self.model).as_bytes())
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let batches = texts.chunks(TEXTS_PER_REQUEST).map(|texts| self.request(texts));
        let batches = batches.collect::<Result<Vec<_>, _>>().map_err(|cause| Error {
            message: format!("{} gave no vectors: {cause}", self.url),
            advice: "check that it runs and has the model; KG_EMBED_API_KEY holds its key",
        });
        Ok(batches?.concat())
    }

    fn request(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error>> {
        let request = http::authorised(self.agent.post(&self.url), KEY_VARIABLE)
            .content_type("application/json");
        let mut response =
            request.send(json!({"model": self.model, "input": texts}).to_string())?;
        let body = response.body_mut().read_to_string()?;
        if !response.status().is_success() {
            let start: String = body.chars().take(MAX_QUOTED_CHARS).collect();
            return Err(format!("{} {}", response.status(), start.trim()).into());
        }
        let Reply { mut data } = serde_json::from_str(&body)?;
        data.sort_by_key(|row| row.index);
        let is_sound = |row: &Row| {
            let Row { embedding, .. } = row;
            !embedding.is_empty()
                && embedding.len() == data[0].embedding.len()
                && embedding.iter().all(|it| it.is_finite())
        };
        if data.len() != texts.len() || !data.iter().all(is_sound) {
            return Err(format!("its reply is not {} vectors of one size", texts.len()).into());
        }
        Ok(data.into_iter().map(|row| row.embedding).collect())
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_needs_no_consent() {
        for base in
            ["http://localhost:1/v1", "http://127.0.0.2/v1/", "https://[::1]:8/v1/embeddings"]
        {
            assert!(Endpoint::new(base, "m", false).unwrap().url.ends_with("/v1/embeddings"));
        }
        for base in [
            "http://localhost.example/v1",
            "http://localhost@a.example",
            "http://127.0.0.1.example",
        ] {
            assert!(
                Endpoint::new(base, "m", false)
                    .is_err_and(|it| it.advice.contains("--allow-remote"))
            );
            assert!(Endpoint::new(base, "m", true).is_ok());
        }
        assert!(Endpoint::new("localhost:1", "m", true).is_err());
    }
}
