use kg_service::{HoverRequest, LspOptions, WarmServers};

use crate::globals::Globals;
use crate::{output, progress};

/// Show the type of a name and where it is declared, even inside a dependency
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: HoverRequest,
    #[command(flatten)]
    lsp: LspOptions,
}

pub fn run(Args { mut request, lsp }: Args, globals: &Globals) -> anyhow::Result<()> {
    let format = globals.reply_format()?;
    request.servers = WarmServers::new(&lsp, None);
    let context = progress::refresh(&globals.index()?)?;
    let reply = context.ask(&request, format);
    request.servers.iter().for_each(|servers| servers.shut_down());
    Ok(output::print(&reply?)?)
}
