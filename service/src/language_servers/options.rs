use std::time::Duration;

use kg_resolvers::lsp::{DEFAULT_TIMEOUT, ServerCommand};

/// Waits are capped at this, which is in effect forever but cannot overflow an `Instant`.
const MAX_SECONDS: f64 = 1e9;

// These come only from the command line, because a server runs the checkout's code. This is no doc
// comment, since that would replace the command's own in the help.
#[derive(Clone, Debug, clap::Args)]
pub struct LspOptions {
    /// A language server to ask, or `auto` for those on PATH; repeatable. It may run the checkout's code
    #[arg(long = "lsp", value_name = "COMMAND", value_parser = choice)]
    pub(super) choices: Vec<Choice>,
    /// How long a language server may take over one request; loading may take five times that [default: 120]
    #[arg(long = "lsp-timeout", value_name = "SECONDS", value_parser = LspOptions::seconds)]
    timeout: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(super) enum Choice {
    Auto,
    Command(ServerCommand),
}

impl LspOptions {
    pub fn is_empty(&self) -> bool {
        self.choices.is_empty()
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Parses the value of a flag that limits a wait.
    pub fn seconds(typed: &str) -> Result<Duration, String> {
        match typed.parse::<f64>() {
            Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(MAX_SECONDS))),
            _ => Err("give a number of seconds above 0".to_owned()),
        }
    }
}

fn choice(typed: &str) -> Result<Choice, String> {
    if typed.trim() == "auto" { Ok(Choice::Auto) } else { typed.parse().map(Choice::Command) }
}
