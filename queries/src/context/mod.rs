mod blind_spots;
mod files;
pub(crate) mod history;
mod invalid_text;
mod replying;
mod rows;
pub(crate) mod tables;
mod usage;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, Snapshot};
use kg_model::RepoPath;
use kg_project::config::Settings;
use kg_project::{Fresh, Gate, LastIndex, Linked, Project, Summary};
use kg_reply::{Audience, Error, ErrorKind};
use kg_resolvers::unexplained::Unexplained;
use kg_search::symbols::SymbolIndex;

pub(crate) use self::files::IndexedFile;
pub(crate) use self::invalid_text::may_have_lost;
pub(crate) use self::usage::now;
pub use self::usage::tool_name;
use crate::explain::Trace;

/// One state of a checkout, as a question sees it.
#[derive(Debug)]
pub struct Context {
    project: Arc<Project>,
    source: Source,
    audience: Audience,
    asked_at: Instant,
    settings: OnceLock<Settings>,
    may_write: bool,
    cancel: Cancel,
    /// How long a server waits for git's history.
    history_timeout: Option<Duration>,
    files: OnceLock<Arc<Vec<IndexedFile>>>,
    /// What a server has in memory of the graph's own state.
    resident: OnceLock<Option<Arc<Linked>>>,
    /// Kept only while a question that explains itself is being answered.
    trace: Mutex<Option<Trace>>,
    /// How targets were read, where the next reply must say so.
    readings: Mutex<BTreeSet<String>>,
    /// The files with invalid bytes that the next reply must name.
    invalid_text: Mutex<BTreeSet<String>>,
    gate: Mutex<Gate>,
}

#[derive(Debug)]
enum Source {
    Graph(Box<LastIndex>),
    /// The flag is set once a question has needed something that only the graph has.
    Overlay(Arc<Linked>, AtomicBool),
}

impl Context {
    /// Lets `cancel` stop the questions that are asked from now on.
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// For a process that ends next, and so need not close the graph.
    pub fn abandon(self) {
        self.snapshot().iter().for_each(|snapshot| snapshot.leave_open());
        std::mem::forget(self.project);
    }

    pub fn has_snapshot_of(&self, other: &Self) -> bool {
        self.snapshot().ok().map(Snapshot::path) == other.snapshot().ok().map(Snapshot::path)
    }

    pub fn new(project: Arc<Project>, index: LastIndex, audience: Audience) -> Self {
        Self::of(project, Fresh::Published(index.into()), audience)
    }

    /// A question that is asked of an overlay may turn out to [need the graph](Self::needs_graph).
    pub fn of(project: Arc<Project>, fresh: Fresh, audience: Audience) -> Self {
        let source = match fresh {
            Fresh::Published(index) => Source::Graph(index),
            Fresh::Linked(linked) => Source::Overlay(linked, AtomicBool::new(false)),
        };
        Self {
            gate: Mutex::new(Gate::new(project.root())),
            project,
            source,
            audience,
            asked_at: Instant::now(),
            settings: OnceLock::new(),
            may_write: audience == Audience::CommandLine,
            cancel: Cancel::default(),
            history_timeout: None,
            files: OnceLock::new(),
            resident: OnceLock::new(),
            trace: Mutex::default(),
            readings: Mutex::default(),
            invalid_text: Mutex::default(),
        }
    }

    pub fn project(&self) -> &Arc<Project> {
        &self.project
    }

    /// Whoever started kg has been told of a fault in them.
    pub(crate) fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| self.project.settings().unwrap_or_default())
    }

    pub fn asked_at(&self) -> Instant {
        self.asked_at
    }

    /// Counts the wait for the index as part of the question's time.
    pub fn asked_since(self, asked_at: Instant) -> Self {
        Self { asked_at, ..self }
    }

    /// Fails for an overlay.
    pub fn snapshot(&self) -> Result<&Snapshot, Error> {
        match &self.source {
            Source::Graph(index) => Ok(&index.snapshot),
            Source::Overlay(_, needs_graph) => {
                needs_graph.store(true, Ordering::Relaxed);
                Err(Error::new(ErrorKind::Indexing, "the graph does not have the last edit yet"))
            }
        }
    }

    /// Whether a question has found that the overlay cannot answer it. Its reply must then be dropped,
    /// and it must be asked again of the graph.
    pub fn needs_graph(&self) -> bool {
        matches!(&self.source, Source::Overlay(_, needs_graph) if needs_graph.load(Ordering::Relaxed))
    }

    pub fn summary(&self) -> &Summary {
        match &self.source {
            Source::Graph(index) => &index.summary,
            Source::Overlay(linked, _) => &linked.summary,
        }
    }

    /// It knows at least the places of the symbols with these paths and qualified names.
    pub(crate) fn unexplained<'a>(
        &self,
        symbols: impl Iterator<Item = (&'a RepoPath, &'a str)>,
    ) -> Result<Arc<Unexplained>, Error> {
        match &self.source {
            Source::Graph(index) => Ok(self.project.unexplained(&index.snapshot)?),
            Source::Overlay(linked, _) => Ok(linked.unexplained(symbols).into()),
        }
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn with_history_timeout(self, history_timeout: Duration) -> Self {
        Self { history_timeout: Some(history_timeout), ..self }
    }

    pub fn allowing_writes(self, may_write: bool) -> Self {
        Self { may_write, ..self }
    }

    /// Whether a question may change files of the checkout.
    pub fn may_write(&self) -> bool {
        self.may_write
    }

    pub fn history_timeout(&self) -> Option<Duration> {
        self.history_timeout
    }

    pub fn audience(&self) -> Audience {
        self.audience
    }

    pub fn root(&self) -> &Path {
        self.project.root()
    }

    pub fn index_folder(&self) -> &Path {
        self.project.index_folder()
    }

    /// Where relative paths start. A server's own folder means nothing to its client.
    pub fn current_folder(&self) -> PathBuf {
        let own = std::env::current_dir().and_then(|folder| folder.canonicalize()).ok();
        own.filter(|_| self.audience == Audience::CommandLine).unwrap_or_else(|| self.root().into())
    }

    pub fn symbol_index(&self) -> Result<Arc<SymbolIndex>, Error> {
        Ok(self.project.symbol_index(self.snapshot()?)?)
    }
}
