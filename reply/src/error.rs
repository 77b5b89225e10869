use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Envelope, Shape, Verdict, fields_of, printable};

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
pub struct Candidate {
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
    pub fn within(self, file: &dyn fmt::Display) -> Self {
        Self { message: format!("{file}: {}", self.message), ..self }
    }

    pub fn with_candidates(self, candidates: Vec<Candidate>) -> Self {
        Self { candidates, ..self }
    }

    pub fn with_caveat(mut self, caveat: String) -> Self {
        self.caveats.push(caveat);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The likeliest of the targets that could have been meant.
    pub fn nearest(self) -> Option<String> {
        self.candidates.into_iter().next().map(|candidate| candidate.id)
    }

    /// The envelope of an answer, with no results and an `error`.
    pub fn to_json(&self) -> String {
        let verdict = match self.kind {
            ErrorKind::UnknownTarget if self.caveats.is_empty() => Verdict::Absent,
            ErrorKind::AmbiguousTarget => Verdict::LowConfidence,
            _ => Verdict::Degraded,
        };
        Envelope::new(
            verdict,
            fields_of(Failure { results: Vec::new(), error: self }),
            self.caveats.clone(),
        )
        .render()
    }

    /// The JSON Schema of that envelope.
    pub fn shape() -> Shape {
        Shape::of_record::<Failure>()
    }
}

#[derive(Serialize, JsonSchema)]
struct Failure<'a> {
    results: Vec<()>,
    error: &'a Error,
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
