//! An HTTP service that the user named.

use std::net::IpAddr;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Request, Response, Uri};

use super::retry::{Failure, RetryPolicy, retrying};
use super::{Error, http};

#[derive(Debug)]
pub struct Remote {
    agent: Agent,
    url: String,
}

impl Remote {
    /// Sends nothing yet. Any machine but this one needs `allow_remote`.
    pub fn new(url: String, allow_remote: bool, timeout: Duration) -> Result<Self, Error> {
        let is_http = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = url.parse().ok().filter(is_http);
        let Some(host) = uri.as_ref().and_then(Uri::host) else {
            let advice = "write it as in http://127.0.0.1:11434/v1";
            let message = format!("`{}` is not an HTTP address", http::shown(&url));
            return Err(Error { message, advice });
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
        let client = http::client().max_redirects(0).timeout_global(Some(timeout));
        let client = if is_loopback { client.proxy(None) } else { client };
        Ok(Self { agent: client.build().new_agent(), url })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its address for a message.
    pub(super) fn shown(&self) -> String {
        http::shown(&self.url)
    }

    /// Sends `request` to this service, whatever address it has itself.
    pub fn send(
        &self,
        mut request: Request<&[u8]>,
    ) -> Result<Response<Vec<u8>>, Box<dyn std::error::Error + Send + Sync>> {
        *request.uri_mut() = self.url.parse()?;
        let (head, mut body) = self.agent.run(request)?.into_parts();
        Ok(Response::from_parts(head, body.read_to_vec()?))
    }

    /// Posts `body` with the key in the environment's `key_variable`, if that is set.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        key_variable: &str,
        body: &Value,
        retry_policy: RetryPolicy,
    ) -> Result<T, Failure> {
        let body = body.to_string();
        let reply = retrying(retry_policy, || {
            let request = http::authorised(self.agent.post(&self.url), key_variable);
            let mut response = request.content_type("application/json").send(&body)?;
            match response.status().is_success() {
                true => Ok(response.body_mut().read_to_string()?),
                false => Err(Failure::of(response)),
            }
        })?;
        serde_json::from_str(&reply).map_err(Failure::lasting)
    }

    /// `route` of an OpenAI-compatible API, whose `base` may already end in it.
    pub(super) fn of_api(base: &str, route: &str, allow_remote: bool) -> Result<Self, Error> {
        Self::new(http::with_route(base, route), allow_remote, Duration::from_secs(180))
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
        let api = |base, allow_remote| Remote::of_api(base, "/embeddings", allow_remote);
        for base in
            ["http://localhost:1/v1", "http://127.0.0.2/v1/", "https://[::1]:8/v1/embeddings"]
        {
            assert!(api(base, false).unwrap().url.ends_with("/v1/embeddings"));
        }
        for base in [
            "http://localhost.example/v1",
            "http://localhost@a.example",
            "http://127.0.0.1.example",
        ] {
            assert!(api(base, false).is_err_and(|it| it.advice.contains("--allow-remote")));
            assert!(api(base, true).is_ok());
        }
        assert!(api("localhost:1", true).is_err());
    }
}
