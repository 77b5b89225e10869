use std::sync::Arc;

use kg_queries::{BackgroundIndex, Cancel, Format};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::tools::{self, Tool};

const INSTRUCTIONS: &str = "\
kg answers from a graph of this checkout, which takes in every edit before each answer. Give a task \
to `explore`, or `search` and then `read` symbols instead of whole files. Use `relations` for callers \
and callees, and `blast_radius` before a change. A target is an id from an answer, `Type.method`, a \
bare name, `path::name`, `path:line` or a path. Paths are relative to the root. Shared arguments: \
`budget` (tokens) and `limit` (entries) bound a reply, 0 lifts them, and `offset` continues it; `path` \
and `exclude` are globs of files; edges under `min_confidence` (0.7) are listed apart as possible; \
`explain` adds the Cypher that ran; the `format` json takes more tokens than text.";

/// Serves one client on standard input and output, until that input ends.
///
/// Replies are in `format` unless a call asks for another.
pub fn serve_stdio(index: BackgroundIndex, format: Format) -> anyhow::Result<()> {
    let server = Server { index: Arc::new(index), tools: tools::all(), format };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => drop(running.waiting().await?),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => anyhow::bail!("the MCP handshake failed: {error}"),
        }
        Ok(())
    });
    // Nobody is left to read what is still being worked out.
    runtime.shutdown_background();
    outcome
}

struct Server {
    index: Arc<BackgroundIndex>,
    tools: Vec<Arc<Tool>>,
    format: Format,
}

/// Stops a question when its call ends, however that happens.
#[derive(Default)]
struct CancelOnDrop(Cancel);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("kg", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.tools.iter().map(|tool| tool.listing(self.index.may_write()));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tool, index, format) =
            (self.tool(&request.name)?, Arc::clone(&self.index), self.format);
        let call = CancelOnDrop::default();
        let cancel = call.0.clone();
        let work = tokio::task::spawn_blocking(move || {
            tool.call(&index, request.arguments.unwrap_or_default(), format, &cancel)
        });
        let result = match context.ct.run_until_cancelled(work).await {
            Some(Ok(Ok(reply))) => CallToolResult::success(vec![ContentBlock::text(reply)]),
            Some(Ok(Err(error))) => failure(error),
            Some(Err(panic)) => failure(format!("internal error in kg: {panic}")),
            None => failure("the call was cancelled".to_owned()),
        };
        Ok(result.into())
    }
}

impl Server {
    fn tool(&self, name: &str) -> Result<Arc<Tool>, ErrorData> {
        self.tools.iter().find(|tool| tool.name == name).cloned().ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
            let message = format!("there is no tool `{name}`; the tools are {}", names.join(", "));
            ErrorData::invalid_params(message, None)
        })
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// A tool's error reaches the model, where a protocol error may not.
fn failure(text: String) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text)])
}
