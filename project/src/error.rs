use std::io;
use std::path::{Path, PathBuf};

use kg_ingest::MAX_SOURCE_FILES;
use kg_resolvers::ladder::Unreadable;

use crate::Unfinished;

/// Why there is no index to answer from. [`Error::advice`] names the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the root {} does not exist", .0.display())]
    MissingRoot(PathBuf),
    #[error("the root {} is not a folder", .0.display())]
    RootIsFile(PathBuf),
    #[error("cannot read the root {}: {cause}", path.display())]
    UnreadableRoot { path: PathBuf, cause: io::Error },
    #[error("refusing to index {}, which is {what}", path.display())]
    BroadRoot { path: PathBuf, what: &'static str },
    #[error("{} holds more than {MAX_SOURCE_FILES} source files", .0.display())]
    TooManyFiles(PathBuf),
    #[error("indexing stopped when its time was up")]
    OutOfTime(Unfinished),
    #[error("cannot find a cache folder, because there is no home folder")]
    NoCacheFolder,
    #[error("cannot write to the cache at {}: {cause}", path.display())]
    Cache { path: PathBuf, cause: io::Error },
    #[error("cannot use the evidence at {}: {cause}", path.display())]
    Evidence { path: PathBuf, cause: io::Error },
    #[error("cannot read the evidence at {}: {cause}", path.display())]
    BadEvidence { path: PathBuf, cause: Unreadable },
    #[error("cannot fetch {name}: {problem}")]
    Clone { name: String, problem: String },
    #[error(transparent)]
    Revision(#[from] kg_ingest::RevisionError),
    #[error(transparent)]
    Config(#[from] crate::config::ConfigError),
    #[error("cannot start threads to index with: {0}")]
    Threads(String),
    #[error(transparent)]
    Graph(#[from] kg_graph::Error),
}

impl Error {
    pub fn advice(&self) -> &str {
        match self {
            Self::Config(error) => error.advice(),
            Self::MissingRoot(_) | Self::RootIsFile(_) => {
                "name the project's folder with --root DIR, or run kg inside it"
            }
            Self::UnreadableRoot { .. } => "check its permissions, or name another with --root DIR",
            Self::BroadRoot { .. } => {
                "run kg inside a project or name one with --root DIR; \
                 --allow-broad-root indexes all of this folder"
            }
            Self::TooManyFiles(_) => {
                "name a smaller folder with --root DIR, or leave some out in .kgignore"
            }
            Self::OutOfTime(_) => "run it again to go on",
            Self::NoCacheFolder => "set KG_HOME to a folder that kg may write to",
            Self::Evidence { .. } => "check the space and permissions there; KG_HOME moves it",
            Self::BadEvidence { cause: Unreadable::Newer(_), .. } => {
                "upgrade kg, or move that file away to start without it"
            }
            Self::BadEvidence { .. } => "`kg import-scip --drop` moves it aside; then import again",
            Self::Revision(_) => {
                "name a commit that this clone has in full; `git fetch` may bring it"
            }
            Self::Clone { .. } => {
                "check that `git clone` of that address works for you, or name another folder with --root"
            }
            Self::Threads(_) => "set RAYON_NUM_THREADS to a lower number",
            Self::Cache { .. } | Self::Graph(_) => {
                "check memory, and the space and permissions of the cache; KG_HOME moves it"
            }
        }
    }

    pub(crate) fn root(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::NotFound => Self::MissingRoot(path.to_owned()),
            io::ErrorKind::QuotaExceeded => Self::TooManyFiles(path.to_owned()),
            _ => Self::UnreadableRoot { path: path.to_owned(), cause },
        }
    }

    pub(crate) fn evidence(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Evidence { path: path.to_owned(), cause }
    }

    pub(crate) fn cache(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Cache { path: path.to_owned(), cause }
    }
}
