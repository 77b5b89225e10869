//! An HTTP client that trusts the certificates that the system does.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(120);

/// Error statuses are returned as ordinary responses, since their body may say what is wrong.
#[allow(deprecated, reason = "the other provider takes minutes to build")]
pub(super) fn client() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("kg/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_recv_response(Some(RESPONSE_TIMEOUT))
}

/// `request` with the token in `variable`, if that is set.
pub(super) fn authorised<T>(
    request: ureq::RequestBuilder<T>,
    variable: &str,
) -> ureq::RequestBuilder<T> {
    match std::env::var(variable) {
        Ok(token) if !token.trim().is_empty() => {
            request.header("Authorization", format!("Bearer {}", token.trim()))
        }
        _ => request,
    }
}

/// `base` with `route` at the end of its path, unless it is there already. Its query stays.
pub fn with_route(base: &str, route: &str) -> String {
    let base = base.trim().split('#').next().unwrap_or_default();
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    format!("{}{route}{query}", path.trim_end_matches('/').trim_end_matches(route))
}

/// `url` for a message: without its query and its user, which may hold a key.
pub(super) fn shown(url: &str) -> String {
    let url = url.split('?').next().unwrap_or_default();
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + "://".len()));
    let authority = rest.split('/').next().unwrap_or_default();
    format!("{scheme}{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_goes_before_the_query() {
        for base in ["http://a/v1?v=1/", "http://a/v1/?v=1/#top", "http://a/v1/embeddings?v=1/"] {
            assert_eq!(with_route(base, "/embeddings"), "http://a/v1/embeddings?v=1/");
        }
    }

    #[test]
    fn a_message_shows_no_key() {
        assert_eq!(shown("https://me:word@a.example/v1/@b?key=c"), "https://a.example/v1/@b");
    }
}
