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
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, Snapshot};
use kg_project::config::Settings;
use kg_project::{Gate, LastIndex, Project, Summary};
use kg_reply::{Audience, Error};
use kg_search::symbols::SymbolIndex;

pub(crate) use self::files::IndexedFile;
pub(crate) use self::invalid_text::may_have_lost;
pub(crate) use self::usage::now;
pub use self::usage::tool_name;
use crate::explain::Trace;

/// One snapshot of a checkout, as a question sees it.
#[derive(Debug)]
pub struct Context {
    project: Arc<Project>,
    index: LastIndex,
    audience: Audience,
    asked_at: Instant,
    settings: OnceLock<Settings>,
    may_write: bool,
    cancel: Cancel,
    /// How long a server waits for git's history.
    history_timeout: Option<Duration>,
    files: OnceLock<Arc<Vec<IndexedFile>>>,
    /// Kept only while a question that explains itself is being answered.
    trace: Mutex<Option<Trace>>,
    /// How targets were read, where the next reply must say so.
    readings: Mutex<BTreeSet<String>>,
    /// The files with invalid bytes that the next reply must name.
    invalid_text: Mutex<BTreeSet<String>>,
    gate: Mutex<Gate>,
}

impl Context {
    /// Lets `cancel` stop the questions that are asked from now on.
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// For a process that ends next, and so need not close the graph.
    pub fn abandon(self) {
        self.snapshot().leave_open();
    }

    pub fn has_snapshot_of(&self, other: &Self) -> bool {
        self.snapshot().path() == other.snapshot().path()
    }

    pub fn new(project: Arc<Project>, index: LastIndex, audience: Audience) -> Self {
        Self {
            gate: Mutex::new(Gate::new(project.root())),
            project,
            index,
            audience,
            asked_at: Instant::now(),
            settings: OnceLock::new(),
            may_write: audience == Audience::CommandLine,
            cancel: Cancel::default(),
            history_timeout: None,
            files: OnceLock::new(),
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

    pub fn snapshot(&self) -> &Snapshot {
        &self.index.snapshot
    }

    pub fn summary(&self) -> &Summary {
        &self.index.summary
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
        Ok(self.project.symbol_index(self.snapshot())?)
    }
}
