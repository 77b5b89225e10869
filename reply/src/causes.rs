//! Converts the errors of the lower crates into errors for the user.

use kg_graph::{QueryError, QueryErrorKind};
use kg_project::diff::DiffError;

use crate::{Error, ErrorKind};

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

impl From<DiffError> for Error {
    fn from(error: DiffError) -> Self {
        let advice = match error {
            DiffError::NoRepository => {
                "run `git init` and commit, or give `impact` the files as targets"
            }
            DiffError::Unborn => "make a first commit, or give `impact` the files as targets",
            DiffError::Unknown { is_shallow: true, .. }
            | DiffError::NoMergeBase { is_shallow: true, .. } => {
                "this clone is shallow: run `git fetch --unshallow`, or in CI check out with full depth"
            }
            DiffError::Unknown { .. } => {
                "give a branch, a tag, a commit or A..B; a remote branch may need `git fetch`"
            }
            DiffError::NoMergeBase { .. } => "give two revisions of one history",
            DiffError::Git(_) | DiffError::Lines(_) => {
                let advice =
                    "see that `git diff` works here, or give `impact` the files as targets";
                return Self::new(ErrorKind::Failed, error.to_string()).with_advice(advice);
            }
        };
        Self::new(ErrorKind::BadRequest, error.to_string()).with_advice(advice)
    }
}
