//! Answers one client's requests, on any transport.

use std::sync::Arc;
use std::time::Duration;

use kg_queries::Cancel;
use kg_reply::Format;
use kg_service::{BackgroundIndex, Checkouts, Journal};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::Roots;
use crate::resources::{self, Identity};
use crate::tools::{Call, PROJECT, Tools, failure};

const PROGRESS_POLL: Duration = Duration::from_millis(100);
const OF_MANY: &str = " This server has several checkouts: name one with `project`. A call without it \
lists them. `with` follows an answer into others, and `*` there means all.";
const INSTRUCTIONS: &str = "\
kg answers from a graph of this checkout, which takes in every edit before each answer. Give a task \
to `explore`, or `search` and then `read` symbols instead of whole files. Use `relations` for callers \
and callees, and `blast_radius` before a change. A target is an id from an answer, `Type.method`, a \
bare name, `path::name`, `path:line` or a path. Paths are relative to the root. Shared arguments: \
`budget` (tokens) and `limit` (entries) bound a reply, 0 lifts them, and `offset` continues it; `path` \
and `exclude` are globs of files; edges under `min_confidence` (0.7) are listed apart as possible; \
`explain` adds the Cypher that ran; the `format` json takes more tokens than text.";

/// What a server offers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offer {
    pub all_tools: bool,
    /// Whether a rewrite may change files.
    pub may_write: bool,
    /// The format of replies, unless a call asks for another.
    pub format: Format,
}

/// What all the clients of a process share.
pub struct Service {
    checkouts: Checkouts,
    tools: Tools,
    identity: Identity,
    format: Format,
    roots: Option<Roots>,
    /// The journal of the clients that call over HTTP without a session, and so cannot be told
    /// apart.
    shared_journal: Arc<Journal>,
}

#[derive(Clone)]
pub(crate) struct Server {
    service: Arc<Service>,
    journal: Arc<Journal>,
}

/// Stops a question when its call ends, however that happens.
#[derive(Default)]
struct CancelOnDrop(Cancel);

impl Service {
    pub fn new(checkouts: Checkouts, offer: Offer) -> Self {
        let tools = Tools::new(offer, matches!(checkouts, Checkouts::Many(_)));
        let (identity, shared_journal) = (Identity::new(), Arc::default());
        Self { checkouts, tools, identity, format: offer.format, roots: None, shared_journal }
    }

    /// Follows the client's roots. This is only for a client on this machine, since it lets the
    /// client have any folder read.
    pub fn following(self, roots: Option<Roots>) -> Self {
        Self { roots, ..self }
    }
}

impl Server {
    pub fn new(service: Arc<Service>) -> Self {
        Self { service, journal: Arc::default() }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let more = if matches!(self.service.checkouts, Checkouts::Many(_)) { OF_MANY } else { "" };
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("kg", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{INSTRUCTIONS}{more}"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.service.tools.listing()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Service { checkouts, tools, format, roots, shared_journal, .. } = &*self.service;
        tools
            .find(&request.name)
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let (name, arguments, format) =
            (request.name, request.arguments.unwrap_or_default(), *format);
        let followed = match roots {
            Some(roots) => roots.index(&context.peer).await,
            None => None,
        };
        let named = || checkouts.get(arguments.get(PROJECT).and_then(|it| it.as_str()));
        let index = match followed.map_or_else(named, Ok) {
            Ok(index) => index,
            Err(error) => {
                return Ok(result(Err(failure(&error, Call::format_of(&arguments, format)))).into());
            }
        };
        let ending = CancelOnDrop::default();
        let (server, cancel, asked) = (self.clone(), ending.0.clone(), Arc::clone(&index));
        let request = context.extensions.get::<axum::http::request::Parts>();
        let has_session = request.is_none_or(|it| it.headers.contains_key("mcp-session-id"));
        let journal = Arc::clone(if has_session { &self.journal } else { shared_journal });
        let work = tokio::task::spawn_blocking(move || {
            let (Service { tools, checkouts, .. }, journal) = (&*server.service, &*journal);
            Call { tools, index: &asked, checkouts, with: &[], journal, format, cancel: &cancel }
                .run(&name, arguments)
        });
        let reply = tokio::select! {
            reply = work => reply.unwrap_or_else(|panic| Err(format!("internal error in kg: {panic}"))),
            () = context.ct.cancelled() => Err("the call was cancelled".to_owned()),
            never = report_progress(&index, &context) => never,
        };
        Ok(result(reply).into())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        if let Some(roots) = &self.service.roots {
            roots.forget().await;
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list()))
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParams { uri, .. }: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let contents = resources::read(&uri, &self.service.identity, &self.service.checkouts);
        let missing = || {
            ErrorData::resource_not_found(format!("there is no resource {uri}; list them"), None)
        };
        Ok(ReadResourceResult::new(vec![contents.ok_or_else(missing)?]).into())
    }
}

/// Tells a client that asked for it what the index is busy with, until it is dropped.
async fn report_progress<Never>(
    index: &BackgroundIndex,
    context: &RequestContext<RoleServer>,
) -> Never {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let (mut step, mut last) = (0.0, None);
    loop {
        tokio::time::sleep(PROGRESS_POLL).await;
        if let Some(activity) = index.activity().filter(|it| Some(it) != last.as_ref()) {
            (step, last) = (step + 1.0, Some(activity.clone()));
            let progress =
                ProgressNotificationParam::new(token.clone(), step).with_message(activity);
            // A failure to report progress must not cancel the call.
            let _ = context.peer.notify_progress(progress).await;
        }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Errors are returned as tool results, because clients show those to the model and may hide
/// protocol errors.
fn result(reply: Result<String, String>) -> CallToolResult {
    match reply {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
    }
}
