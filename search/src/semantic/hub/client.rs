//! Fetches one file from Hugging Face, or from a mirror of it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use ureq::http::{Response, StatusCode};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};
use url::Url;

use crate::semantic::http;
use crate::semantic::retry::{Failure, RetryPolicy, retrying};

const HUB: &str = "https://huggingface.co";
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);
const MAX_REDIRECTS: usize = 10;
const SHA1_DIGITS: usize = 40;
pub(super) const SHA256_DIGITS: usize = 64;

pub(super) struct Hub {
    agent: Agent,
    base: String,
}

/// What the hub says of a file, in lower-case hexadecimal.
#[derive(Default)]
pub(super) struct Metadata {
    pub commit: Option<String>,
    /// The SHA-256 of a large file, and git's id of a small one.
    pub hash: Option<String>,
}

impl Hub {
    pub fn of_environment() -> Self {
        let base = std::env::var("HF_ENDPOINT").ok().filter(|it| !it.is_empty());
        let client = http::client().max_redirects(0).timeout_recv_body(Some(DOWNLOAD_TIMEOUT));
        Self { agent: client.build().new_agent(), base: base.unwrap_or(HUB.into()) }
    }

    /// Writes the file at `route` to `path`. After a broken connection it asks only for the rest.
    pub fn fetch(&self, route: &str, path: &Path) -> Result<Metadata, Failure> {
        let url = self.url(route)?;
        retrying(RetryPolicy::Long, || {
            let offset = fs::metadata(path).map_or(0, |it| it.len());
            let (response, metadata) = follow(&url, |url| match offset {
                0 => self.agent.get(url),
                _ => self.agent.get(url).header("Range", format!("bytes={offset}-")),
            })?;
            if !response.status().is_success() {
                return Err(Failure::of(response));
            }
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = match response.status() {
                StatusCode::PARTIAL_CONTENT => File::options().append(true).open(path)?,
                _ => File::create(path)?,
            };
            io::copy(&mut response.into_body().into_reader(), &mut file)?;
            file.sync_all()?;
            Ok(metadata)
        })
    }

    /// Asks by `HEAD`, which is the only request that some mirrors answer with the metadata.
    pub fn describe(&self, route: &str) -> Result<Metadata, Failure> {
        let url = self.url(route)?;
        retrying(RetryPolicy::Long, || {
            let (response, metadata) = follow(&url, |url| self.agent.head(url))?;
            let status = response.status().as_u16();
            // 405 and 501 say that the mirror knows no such request.
            match metadata.hash.is_some() || matches!(status, 200 | 405 | 501) {
                true => Ok(metadata),
                false => Err(Failure::of(response)),
            }
        })
    }

    fn url(&self, route: &str) -> Result<Url, Failure> {
        Url::parse(&http::with_route(&self.base, route))
            .map_err(|cause| Failure::lasting(format!("HF_ENDPOINT is no address: {cause}")))
    }
}

/// Follows redirects by hand. The client would hide their headers, and would send the token to
/// another port of the hub's host.
fn follow(
    first: &Url,
    request_to: impl Fn(&str) -> RequestBuilder<WithoutBody>,
) -> Result<(Response<Body>, Metadata), Failure> {
    let (mut url, mut metadata) = (first.clone(), Metadata::default());
    for _ in 0..=MAX_REDIRECTS {
        let (mut request, is_hub) = (request_to(url.as_str()), is_within(first, &url));
        if is_hub {
            request = http::authorised(request, "HF_TOKEN");
        }
        let response = request.call()?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let location = header("location").filter(|_| response.status().is_redirection());
        // The `ETag` of a redirect, or of the store that it leads to, is not the file's hash.
        let own_tag = header("etag").filter(|_| is_hub && response.status().is_success());
        metadata.commit = metadata.commit.or(header("x-repo-commit").and_then(as_hash));
        metadata.hash = metadata.hash.or(header("x-linked-etag").or(own_tag).and_then(as_hash));
        let Some(location) = location else { return Ok((response, metadata)) };
        url = url.join(location).map_err(Failure::lasting)?;
    }
    Err(Failure::lasting("too many redirects"))
}

pub(super) fn as_hash(text: &str) -> Option<String> {
    let digits = text.trim_start_matches("W/").trim_matches('"');
    let fits = [SHA1_DIGITS, SHA256_DIGITS].contains(&digits.len());
    (fits && digits.bytes().all(|it| it.is_ascii_hexdigit())).then(|| digits.to_ascii_lowercase())
}

/// Whether `url` may get the hub's token: it has the same host and port, or only upgrades HTTP to
/// HTTPS. `Url` drops a default port.
fn is_within(hub: &Url, url: &Url) -> bool {
    (url.host(), url.port()) == (hub.host(), hub.port())
        && [hub.scheme(), "https"].contains(&url.scheme())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hub_itself_gets_the_token() {
        let within = |hub: &str, url: &str| is_within(&hub.parse().unwrap(), &url.parse().unwrap());
        assert!(within("https://hub.example/a", "https://HUB.example:443/b"));
        assert!(within("http://hub.example/a", "https://hub.example/a"));
        for other in [
            "http://hub.example",
            "https://hub.example:8443",
            "https://cdn.hub.example",
            "https://hub.example@other.example",
        ] {
            assert!(!within("https://hub.example", other), "{other}");
        }
    }
}
