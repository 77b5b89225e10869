use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::server::{Server, Service};

/// Serves one client on standard input and output, until that input ends.
pub fn serve_stdio(service: Service) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        match Server::new(Arc::new(service)).serve(rmcp::transport::stdio()).await {
            Ok(running) => drop(running.waiting().await?),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => anyhow::bail!("the MCP handshake failed: {error}"),
        }
        Ok(())
    });
    // Do not wait for running calls, since the client has gone.
    runtime.shutdown_background();
    outcome
}
