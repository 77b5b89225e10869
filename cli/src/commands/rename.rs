use std::process::ExitCode;

use kg_actions::RenameRequest;
use kg_queries::Question;
use kg_reply::Bounds;
use kg_service::LspOptions;

use crate::globals::Globals;
use crate::{output, progress};

const UNDECIDED_STATUS: u8 = 2;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: RenameRequest,
    #[command(flatten)]
    lsp: LspOptions,
}

pub fn run(Args { request, lsp }: Args, globals: &Globals) -> anyhow::Result<ExitCode> {
    let format = globals.report_format()?;
    let context = progress::refresh(&globals.index()?)?;
    let renamed = request.run(&context, Some(&lsp).filter(|it| !it.is_empty()))?;
    let bounds = Bounds { budget: request.bounds().budget.or(Some(0)), ..request.bounds() };
    output::print_diff(context.reply("rename", &renamed, bounds, format)?)?;
    context.abandon();
    Ok(if renamed.is_undecided() { UNDECIDED_STATUS.into() } else { ExitCode::SUCCESS })
}
