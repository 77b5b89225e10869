use std::fmt;

use kg_graph::{QueryError, QueryErrorKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::reply::{Envelope, printable};
use crate::{Fields, Verdict};

/// Why a question has no answer, and what to do next.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// The next step. It may span lines.
    #[serde(skip_serializing_if = "String::is_empty")]
    advice: String,
    /// Targets that could have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate>,
    /// What kg could not see, and where the target may therefore be.
    #[serde(skip)]
    caveats: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request itself is at fault: an argument, or a query.
    BadRequest,
    UnknownTarget,
    AmbiguousTarget,
    /// SCIP indexes cover less than `--min-coverage` asks for.
    LowCoverage,
    /// The first index is still being built.
    Indexing,
    TimedOut,
    Cancelled,
    /// The checkout, the index or the engine could not be used.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub(crate) struct Candidate {
    /// Can be given back as a target.
    pub id: String,
    pub file: String,
    pub line: u32,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (advice, candidates, caveats) = Default::default();
        Self { kind, message: message.into(), advice, candidates, caveats }
    }

    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    /// Names the file that the fault is in.
    pub(crate) fn within(self, file: &dyn fmt::Display) -> Self {
        Self { message: format!("{file}: {}", self.message), ..self }
    }

    pub(crate) fn with_candidates(self, candidates: Vec<Candidate>) -> Self {
        Self { candidates, ..self }
    }

    pub(crate) fn with_caveat(mut self, caveat: String) -> Self {
        self.caveats.push(caveat);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The likeliest of the targets that could have been meant.
    pub(crate) fn nearest(self) -> Option<String> {
        self.candidates.into_iter().next().map(|candidate| candidate.id)
    }

    /// The envelope of an answer, with no results and an `error`.
    pub fn to_json(&self) -> String {
        let verdict = match self.kind {
            ErrorKind::UnknownTarget if self.caveats.is_empty() => Verdict::Absent,
            ErrorKind::AmbiguousTarget => Verdict::LowConfidence,
            _ => Verdict::Degraded,
        };
        Envelope::new(verdict, self.fields(), self.caveats.clone()).render()
    }

    /// The JSON Schema of that envelope.
    pub fn to_schema(&self) -> String {
        Envelope::schema_around(self.fields())
    }

    fn fields(&self) -> Fields {
        Fields::default().with("error", self)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message))?;
        for line in self.advice.lines() {
            write!(f, "\n  {}", printable(line))?;
        }
        for Candidate { id, file, line } in &self.candidates {
            write!(f, "\n    {}", printable(id))?;
            if id != file {
                write!(f, "  (line {line})")?;
            }
        }
        self.caveats.iter().try_for_each(|caveat| write!(f, "\nwarning: {}", printable(caveat)))
    }
}

impl std::error::Error for Error {}

impl From<kg_project::Error> for Error {
    fn from(error: kg_project::Error) -> Self {
        Self::new(ErrorKind::Failed, error.to_string()).with_advice(error.advice())
    }
}

impl From<kg_project::writer::Interrupted> for Error {
    fn from(error: kg_project::writer::Interrupted) -> Self {
        Self::new(ErrorKind::Cancelled, error.to_string())
    }
}

impl From<kg_search::ranked::Error> for Error {
    fn from(error: kg_search::ranked::Error) -> Self {
        Self::new(ErrorKind::Failed, error.to_string())
            .with_advice("delete the index folder that `status` names, to rebuild it")
    }
}

impl From<kg_search::semantic::Error> for Error {
    fn from(error: kg_search::semantic::Error) -> Self {
        Self::new(ErrorKind::Failed, error.message).with_advice(error.advice)
    }
}

impl From<kg_graph::Error> for Error {
    fn from(error: kg_graph::Error) -> Self {
        match error {
            kg_graph::Error::Query(error) => error.into(),
            other => kg_project::Error::from(other).into(),
        }
    }
}

impl From<QueryError> for Error {
    fn from(QueryError { kind, message, hint }: QueryError) -> Self {
        let kind = match kind {
            QueryErrorKind::Refused | QueryErrorKind::Failed => ErrorKind::BadRequest,
            QueryErrorKind::Stopped => ErrorKind::Failed,
            QueryErrorKind::TimedOut => ErrorKind::TimedOut,
            QueryErrorKind::Cancelled => ErrorKind::Cancelled,
        };
        Self::new(kind, message).with_advice(hint.unwrap_or_default())
    }
}
