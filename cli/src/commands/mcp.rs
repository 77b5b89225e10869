use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use kg_mcp::{Http, HttpOptions, Offer, Origin, Roots, Service, Token};
use kg_queries::{Index, Settings, root_around};
use kg_service::{BackgroundIndex, Checkouts, LspOptions, Pool, WarmServers};

use crate::globals::Globals;

/// Leaves time to answer within the minute that clients commonly give a tool.
const DEFAULT_WAIT_SECONDS: u64 = 20;
/// Claude Code names its project in this.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
const TOKEN_VARIABLE: &str = "KG_HTTP_TOKEN";

/// Serve the questions to agents over the Model Context Protocol, on standard input and output or HTTP
#[derive(Debug, clap::Args)]
pub struct Args {
    /// How long a question waits for indexing before it is answered from the last snapshot [default: 20]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u64>,
    /// `all` adds batch, recap and index
    #[arg(long, value_name = "SET")]
    tools: Option<ToolSet>,
    /// Let `search` and `rename` change the checkout's files
    #[arg(long)]
    allow_write: bool,
    /// Refresh only when a question comes, not whenever a file changes
    #[arg(long)]
    no_watch: bool,
    /// Serve every git repository under this folder, each named by the argument `project`
    #[arg(long, value_name = "DIR", conflicts_with = "LspOptions")]
    multi: Option<PathBuf>,
    /// Close a repository that nobody has asked about for this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = LspOptions::seconds, requires = "multi")]
    idle: Duration,
    #[command(flatten)]
    lsp: LspOptions,
    /// How long a question waits for language servers before it says what remains unverified
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = LspOptions::seconds)]
    lsp_wait: Duration,
    #[command(flatten)]
    http: HttpArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "HTTP")]
struct HttpArgs {
    /// Listen on this port of 127.0.0.1, or on HOST:PORT. Clients need KG_HTTP_TOKEN, or else a token that kg makes
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "7433")]
    http: Option<String>,
    /// Ask for no token, and so let every user of this machine read the checkout. Only on loopback
    #[arg(long, requires = "http")]
    no_token: bool,
    /// Also answer to this name in the Host header
    #[arg(long, value_name = "NAME", requires = "http")]
    allow_host: Vec<String>,
    /// Also accept this Origin header, as in https://app.example. Without a port it means the scheme's default one
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<Origin>,
    /// Take at most this many requests a minute, from all clients together
    #[arg(long, value_name = "N", default_value = "1200", requires = "http")]
    rate: NonZeroU32,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum ToolSet {
    Core,
    All,
}

pub fn run(args: Args, globals: &Globals, user: &Settings) -> anyhow::Result<()> {
    let Args { wait, tools, allow_write, no_watch, multi, idle, lsp, lsp_wait, http } = args;
    let all_tools = tools.map(|it| it == ToolSet::All).or(user.all_tools).unwrap_or_default();
    let offer = Offer { all_tools, may_write: allow_write, format: globals.report_format()? };
    let http = http.bind()?;
    let (servers, options) = (WarmServers::new(&lsp, Some(lsp_wait)), globals.options());
    let warm = servers.clone();
    let start = move |root: Option<PathBuf>| {
        let configured = || Index::open(root.as_deref(), &options).ok()?.settings().ok()?.wait;
        let wait = Duration::from_secs(wait.or_else(configured).unwrap_or(DEFAULT_WAIT_SECONDS));
        BackgroundIndex::start(root, options.clone(), wait, warm.clone())
            .allowing_writes(allow_write)
    };
    let service = match multi {
        Some(folder) => {
            let pool = Pool::new(&folder, idle, move |root| start(Some(root)))?;
            Service::new(Checkouts::Many(pool), offer)
        }
        None => {
            let start =
                move |root| if no_watch { start(Some(root)) } else { start(Some(root)).watching() };
            // As a whole path, it is found again after its folder was deleted and restored.
            let root = match (
                &globals.root,
                std::env::var_os(PROJECT_VARIABLE).filter(|it| !it.is_empty()),
            ) {
                (Some(named), _) => std::path::absolute(named)?,
                (None, Some(project)) => root_around(project.as_ref()),
                (None, None) => root_around(&std::env::current_dir()?),
            };
            let own = Checkouts::One(Arc::new(start(root.clone())));
            // Language servers are started for one root.
            let may_follow = globals.root.is_none() && http.is_none() && servers.is_none();
            Service::new(own, offer).following(may_follow.then(|| Roots::new(root, start)))
        }
    };
    let outcome = serve(service, http);
    servers.iter().for_each(|servers| servers.shut_down());
    outcome
}

fn serve(service: Service, http: Option<(Http, String)>) -> anyhow::Result<()> {
    let Some((http, access)) = http else {
        if io::stdin().is_terminal() {
            eprintln!(
                "kg mcp is meant to be started by an MCP client (`kg setup` does that); Ctrl-D ends it"
            );
        }
        return kg_mcp::serve_stdio(service);
    };
    let (interrupt, interrupted) = mpsc::channel();
    ctrlc::set_handler(move || interrupt.send(()).unwrap_or_default())?;
    // The server goes on without a reader.
    let _ = writeln!(io::stderr(), "listening on {}\n{access}", http.url());
    http.serve(service, move || interrupted.recv().unwrap_or_default())
}

impl HttpArgs {
    /// With a line on how a client gets in, which never holds the token itself.
    fn bind(self) -> anyhow::Result<Option<(Http, String)>> {
        const HEADER: &str = "clients send the header `Authorization: Bearer TOKEN`";
        let Self { http, no_token, allow_host: hosts, allow_origin: origins, rate } = self;
        let Some(address) = http else { return Ok(None) };
        let (token, access) = match std::env::var_os(TOKEN_VARIABLE).filter(|it| !it.is_empty()) {
            _ if no_token => (None, "every user of this machine can connect, with no token".into()),
            Some(given) => (
                Some(Token::given(&given.to_string_lossy())?),
                format!("{HEADER}, with the token in {TOKEN_VARIABLE}"),
            ),
            None => {
                let file = kg_queries::http_token_file()?;
                let access = format!("{HEADER}, with the token in the file {}", file.display());
                (Some(Token::stored(&file)?), access)
            }
        };
        let options = HttpOptions { address, token, hosts, origins, requests_per_minute: rate };
        Ok(Some((Http::bind(options)?, access)))
    }
}
