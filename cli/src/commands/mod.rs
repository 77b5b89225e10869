//! The commands. One that only asks a question comes from the list of questions; any other has a
//! module here.

mod check;
mod cypher;
mod evidence;
mod export;
mod generate;
mod hover;
mod import;
mod index;
mod mcp;
mod piped;
mod question;
mod rename;
mod schema;
mod search;
mod verify;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind::MissingRequiredArgument;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use kg_actions::{ImportCoverageRequest, ImportScipRequest};

use crate::globals::{Globals, OutputFormat};
use crate::hook::HookRequest;
use crate::setup::SetupRequest;
use crate::{logging, output, progress};

const EXAMPLES: &str = "\
Examples:
  kg setup claude-code            connect an agent
  kg outline                      what is in this checkout
  kg explore 'bind a JSON body'   the source that fits a task
  kg explore < issue.md           the same for an issue or a traceback
  kg search 'trusted proxy'       ranked symbols
  kg read Context.Next            the source of one method
  kg callers Context.Next         who calls it
  kg impact context.go:198        what a change there can reach

A question indexes the checkout on first use, and takes in every edit before it answers.";

/// A code knowledge graph: callers, blast radius and Cypher over a checkout
#[derive(Parser)]
#[command(name = "kg", version, after_help = EXAMPLES, max_term_width = 100)]
// An alias or a wrapper may already have set a flag.
#[command(args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(clap::Subcommand)]
enum Command {
    Index(index::Args),
    ImportScip(ImportScipRequest),
    ImportCoverage(ImportCoverageRequest),
    Verify(kg_actions::VerifyRequest),
    Tune(kg_actions::TuneRequest),
    Evidence(evidence::Args),
    Watch(watch::Args),
    Doctor(kg_actions::DoctorRequest),
    Projects(kg_actions::ProjectsRequest),
    Clean(kg_actions::CleanRequest),
    Search(kg_actions::SearchRequest),
    Rename(rename::Args),
    #[command(flatten)]
    Question(question::Asked),
    Hover(hover::Args),
    Check(kg_queries::questions::check::CheckRequest),
    Cypher(cypher::Args),
    #[command(name = kg_queries::questions::cypher::worker::SUBCOMMAND, hide = true)]
    CypherWorker,
    Mcp(mcp::Args),
    Setup(SetupRequest),
    Hook(HookRequest),
    Report(kg_report::ReportRequest),
    Export(kg_report::ExportRequest),
    Stats(kg_queries::questions::stats::StatsRequest),
    Generate(generate::Args),
}

pub fn run() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let parsed = Cli::command().try_get_matches_from(&arguments);
    if let Some(matches) = request_for_schema(&parsed, &arguments) {
        let printed = schema::run(&matches).map(|()| ExitCode::SUCCESS);
        return printed.unwrap_or_else(|error| output::fail(error, OutputFormat::Schema));
    }
    let Cli { command, globals } = match parsed.and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => cli,
        // A client would take the failure of a hook for a veto.
        Err(error) if error.use_stderr() && arguments.get(1).is_some_and(|it| it == "hook") => {
            return ExitCode::SUCCESS;
        }
        Err(error) => return output::fail_to_parse(&error, format_among(&arguments)),
    };
    dispatch(command, &globals).unwrap_or_else(|error| output::fail(error, globals.format))
}

/// Since nothing runs, it needs none of the arguments that the command requires.
fn request_for_schema(
    parsed: &Result<ArgMatches, clap::Error>,
    arguments: &[OsString],
) -> Option<ArgMatches> {
    let matches = match parsed {
        Ok(matches) => matches.clone(),
        Err(error) if error.kind() == MissingRequiredArgument => {
            Cli::command().ignore_errors(true).try_get_matches_from(arguments).ok()?
        }
        Err(_) => return None,
    };
    (matches.get_one("format") == Some(&OutputFormat::Schema)).then_some(matches)
}

fn dispatch(command: Command, globals: &Globals) -> anyhow::Result<ExitCode> {
    let settings = match &command {
        // It must neither fail for bad settings nor log to standard error.
        Command::Hook(request) => return Ok(request.run(globals)),
        // The one reports bad settings itself, and the other's parent has done so.
        Command::Doctor(_) | Command::CypherWorker => Default::default(),
        _ => kg_queries::user_settings()?,
    };
    let log_file = globals.log_file.as_deref().or(settings.log_file.as_deref());
    let _logging = logging::start(
        log_file,
        globals.otlp_endpoint.as_deref().or(settings.otlp_endpoint.as_deref()),
    )?;
    let outcome = match command {
        Command::Index(args) => index::run(args, globals),
        Command::ImportScip(request) => import::run(globals, |index, it| request.run(index, it)),
        Command::ImportCoverage(request) => {
            import::run(globals, |index, it| request.run(index, it))
        }
        Command::Verify(request) => verify::run(&request, globals),
        Command::Tune(request) => globals.show(|| {
            let index = globals.index()?;
            progress::shown(|progress| request.run(index.project(), progress))
        }),
        Command::Evidence(args) => evidence::run(args, globals),
        Command::Watch(args) => watch::run(args, globals),
        Command::Search(request) => return search::run(request, globals),
        Command::Rename(args) => return rename::run(args, globals),
        Command::Question(asked) => asked.run(globals),
        Command::Hover(args) => hover::run(args, globals),
        Command::Check(request) => return check::run(&request, globals),
        Command::Cypher(args) => cypher::run(args, globals),
        Command::CypherWorker => kg_queries::questions::cypher::worker::serve().map_err(Into::into),
        Command::Mcp(args) => mcp::run(args, globals, &settings),
        Command::Doctor(request) => globals.show(|| Ok(request.run(&globals.index()?))),
        Command::Projects(request) => globals.show(|| request.run()),
        Command::Clean(request) => globals.show(|| request.run(globals.root.as_deref())),
        Command::Setup(request) => globals.show(|| request.run(globals.index()?.root())),
        Command::Hook(_) => unreachable!("a hook runs before the settings are read"),
        Command::Report(request) => {
            globals.show(|| request.run(&progress::refresh(&globals.index()?)?))
        }
        Command::Export(request) => export::run(&request, globals),
        Command::Stats(request) => globals.show(|| Ok(request.run(&globals.index()?))),
        Command::Generate(args) => generate::run(args),
    };
    outcome.map(|()| ExitCode::SUCCESS)
}

/// The format that arguments ask for even though they do not parse.
fn format_among(arguments: &[OsString]) -> OutputFormat {
    let json = arguments.iter().any(|argument| argument == "--format=json")
        || arguments.windows(2).any(|pair| pair == ["--format", "json"]);
    if json { OutputFormat::Json } else { OutputFormat::Text }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_flags_are_consistent_and_each_has_help() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(command.get_about().is_some(), "{command} has no help");
            for argument in command.get_arguments() {
                assert!(
                    argument.get_help().is_some(),
                    "{command} {} has no help",
                    argument.get_id()
                );
            }
        }
    }
}
