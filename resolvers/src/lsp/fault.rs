use std::fmt;
use std::time::Duration;

/// Why a server left questions unanswered. Its text follows the server's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// With the reason why it could not be started.
    Absent(String),
    /// It exited. The text has its exit status and the end of its standard error.
    Stopped(String),
    Malformed(String),
    /// It would not start a session, or does not offer what was asked for.
    Refused(String),
    Slow(Duration),
    /// The time ran out before it was ready.
    Loading,
    /// It cannot find definitions that the syntax rung is sure of. The text is its last error
    /// message, if there was one.
    NoDefinitions(Option<String>),
    /// The time ran out while it was answering.
    OutOfTime,
    Cancelled,
}

impl Fault {
    /// Whether the process is of no more use.
    pub(super) fn is_fatal(&self) -> bool {
        matches!(self, Self::Absent(_) | Self::Stopped(_) | Self::Malformed(_) | Self::Refused(_))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent(why) => write!(f, "could not be started: {why}"),
            Self::Stopped(how) => write!(f, "stopped: {how}"),
            Self::Malformed(what) => {
                write!(f, "sent something that is not the Language Server Protocol: {what}")
            }
            Self::Refused(why) => write!(f, "cannot be used: {why}"),
            Self::Slow(limit) => write!(
                f,
                "gave no answer within {} s; --lsp-timeout allows it more",
                limit.as_secs_f64()
            ),
            Self::Loading => f.write_str("is still loading the project"),
            Self::NoDefinitions(last_error) => {
                f.write_str("finds no definitions here; check that it can load this project")?;
                last_error.iter().try_for_each(|last_error| write!(f, " (it said: {last_error})"))
            }
            Self::OutOfTime => f.write_str("ran out of time"),
            Self::Cancelled => f.write_str("was interrupted"),
        }
    }
}

impl std::error::Error for Fault {}

const MAX_QUOTED_CHARS: usize = 300;

/// Shortens a server's message to one line.
pub(super) fn quoted(words: &str) -> String {
    let line = words.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
