//! Serves MCP over streamable HTTP, with checks of the token, the origin and the request rate.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use kg_reply::{Error, ErrorKind};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use crate::arguments::MAX_BYTES;
use crate::server::{Server, Service};
use crate::{Origin, Token};

const ROUTE: &str = "/mcp";
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
/// An agent's user can be away for long, and some clients do not recover from a lost session.
const SESSION_IDLE: std::time::Duration = std::time::Duration::from_secs(8 * 3600);

pub struct HttpOptions {
    /// `HOST:PORT`, or a port on the loopback address.
    pub address: String,
    /// Without one, every user of the machine is admitted.
    pub token: Option<Token>,
    /// Names of this server besides its address.
    pub hosts: Vec<String>,
    /// The pages that may call it from a browser, besides its own.
    pub origins: Vec<Origin>,
    pub requests_per_minute: NonZeroU32,
}

/// A socket that is bound, and not yet served.
pub struct Http {
    listener: TcpListener,
    address: SocketAddr,
    options: HttpOptions,
}

struct Guard {
    token: Option<Token>,
    origins: Vec<Origin>,
    rate: DefaultDirectRateLimiter,
}

impl Http {
    pub fn bind(options: HttpOptions) -> anyhow::Result<Self> {
        let address = checked_address(&options.address, options.token.is_some())?;
        let listener = TcpListener::bind(address).map_err(|cause| {
            Error::new(ErrorKind::Failed, format!("cannot listen on {address}: {cause}"))
                .with_advice("choose another port, or 0 for any free one")
        })?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?, listener, options })
    }

    pub fn url(&self) -> String {
        format!("http://{}{ROUTE}", self.address)
    }

    /// Serves any number of clients, until `is_stopped` says so.
    pub fn serve(
        self,
        service: Service,
        is_stopped: impl FnOnce() + Send + 'static,
    ) -> anyhow::Result<()> {
        let Self { listener, address, options } = self;
        let own = LOOPBACK_HOSTS.map(|host| format!("{host}:{}", address.port()));
        let own = own.into_iter().chain([address.to_string()]);
        let hosts = LOOPBACK_HOSTS
            .map(String::from)
            .into_iter()
            .chain([address.to_string(), options.address]);
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(hosts.chain(options.hosts))
            // rmcp would let an origin without a port match any port, so `admit` checks origins
            // instead.
            .disable_allowed_origins()
            .with_max_request_body_bytes(MAX_BYTES);
        let (service, mut sessions) = (Arc::new(service), LocalSessionManager::default());
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        let rate = RateLimiter::direct(Quota::per_minute(options.requests_per_minute));
        let own = own.filter_map(|it| format!("http://{it}").parse().ok());
        let origins = own.chain(options.origins).collect();
        let guard =
            from_fn_with_state(Arc::new(Guard { token: options.token, origins, rate }), admit);

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            let start = move || Ok(Server::new(Arc::clone(&service)));
            let mcp = StreamableHttpService::new(start, Arc::new(sessions), config);
            let routes = Router::new().route_service(ROUTE, mcp).layer(guard);
            tokio::select! {
                served = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes) => served,
                _ = tokio::task::spawn_blocking(is_stopped) => Ok(()),
            }
        });
        runtime.shutdown_background();
        outcome.context("serving HTTP failed")
    }
}

fn checked_address(typed: &str, has_token: bool) -> Result<SocketAddr, Error> {
    let bad = |message, advice| Error::new(ErrorKind::BadRequest, message).with_advice(advice);
    let port =
        typed.trim_start_matches(':').parse().map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    let address = port.ok().or_else(|| typed.to_socket_addrs().ok()?.next());
    let address = address.ok_or_else(|| {
        bad(format!("`{typed}` is no address to listen on"), "give a port, or HOST:PORT")
    })?;
    if !has_token && !address.ip().is_loopback() {
        let message = format!("other machines can reach {address}, so it needs a token");
        return Err(bad(message, "leave out --no-token"));
    }
    Ok(address)
}

/// The token is checked first, so that strangers cannot use up the clients' rate limit.
async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    if guard.token.as_ref().is_some_and(|token| !token.is_in(request.headers())) {
        let advice = "send the header `Authorization: Bearer TOKEN`, with the token that the server named at its start\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice)
            .into_response();
    }
    let is_allowed = |header: &str| guard.origins.iter().any(|origin| origin.admits(header));
    if !request.headers().get_all(header::ORIGIN).iter().all(|it| it.to_str().is_ok_and(is_allowed))
    {
        let advice = "this Origin is not allowed; start kg with --allow-origin to allow it\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    if let Err(refusal) = guard.rate.check() {
        let wait = refusal.wait_time_from(governor::clock::Clock::now(guard.rate.clock()));
        let advice = "too many requests; wait, or start kg with a higher --rate\n";
        return (
            StatusCode::TOO_MANY_REQUESTS,
            [(header::RETRY_AFTER, wait.as_secs() + 1)],
            advice,
        )
            .into_response();
    }
    next.run(request).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_can_do_without_a_token() {
        for (typed, address) in
            [("80", "127.0.0.1:80"), (":80", "127.0.0.1:80"), ("[::1]:1", "[::1]:1")]
        {
            assert_eq!(checked_address(typed, false).unwrap().to_string(), address);
        }
        for open in ["0.0.0.0:80", "[::]:80", "192.0.2.1:80"] {
            assert!(checked_address(open, false).is_err());
            assert!(checked_address(open, true).is_ok());
        }
    }
}
