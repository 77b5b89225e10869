use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The snapshot is not what was published. Publishing a new one repairs it.
    #[error("the index at {} is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// A sound snapshot could not be opened, as when memory is short. Rebuilding does not help.
    #[error("cannot open the graph: {0}")]
    Open(String),
    /// Nothing was published, and the last snapshot is still current.
    #[error("cannot write the graph: {0}")]
    Load(String),
    #[error(transparent)]
    Query(#[from] QueryError),
}

/// Why one statement gave no rows. The snapshot is still usable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueryError {
    pub kind: QueryErrorKind,
    pub message: String,
    /// The next step.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum QueryErrorKind {
    /// The guard kept the statement from the engine.
    Refused,
    Failed,
    TimedOut,
    Cancelled,
    /// The engine, or the process that it ran in, crashed or could not start.
    Stopped,
}

impl Error {
    pub fn is_damaged(&self) -> bool {
        matches!(self, Self::Damaged { .. })
    }

    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

const OUT_OF_MEMORY: &str = "there is not enough memory for this question";

impl QueryError {
    /// Whether the rows, or the engine's work on them, did not fit.
    pub fn is_out_of_memory(&self) -> bool {
        self.message.starts_with(OUT_OF_MEMORY)
    }

    pub(crate) fn out_of_memory(cause: &str, hint: impl Into<String>) -> Self {
        Self::failed(format!("{OUT_OF_MEMORY}: {cause}"), hint)
    }

    pub fn stopped(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: QueryErrorKind::Stopped, ..Self::failed(message, hint) }
    }

    pub(crate) fn failed(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: QueryErrorKind::Failed, message: message.into(), hint: Some(hint.into()) }
    }

    pub fn timed_out(limit: std::time::Duration) -> Self {
        Self {
            kind: QueryErrorKind::TimedOut,
            message: format!("the query ran past its time-out of {} s", limit.as_secs_f64()),
            hint: Some(
                "start from fewer nodes, and bound paths as in `-[:CALLS* SHORTEST 1..5]->`".into(),
            ),
        }
    }

    pub fn cancelled() -> Self {
        let message = "the query was cancelled".into();
        Self { kind: QueryErrorKind::Cancelled, message, hint: None }
    }

    pub(crate) fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: QueryErrorKind::Refused, ..Self::failed(message, hint) }
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n  {hint}"))
    }
}

impl std::error::Error for QueryError {}
