use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, Limits, Params, Rows, Snapshot};
use kg_model::{FileFacts, Language, RepoPath, Role, symbol_ids};
use kg_project::config::Settings;
use kg_project::{LastIndex, Project, ReadError, Summary};
use kg_search::symbols::SymbolIndex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::explain::{Explained, Trace};
use crate::listing::{counted, some_of};
use crate::reply::{DEFAULT_BUDGET, Reply};
use crate::shipped::{self, ShippedQuery};
use crate::usage::tool_name;
use crate::{Answer, Audience, Bounds, Error, ErrorKind, Format, Question, WarmServers};

const MAX_CHANGED_NAMED: usize = 10;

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
    patience: Option<Duration>,
    servers: Option<Arc<WarmServers>>,
    files: OnceLock<Arc<Vec<IndexedFile>>>,
    /// Kept only while a question that explains itself is being answered.
    trace: Mutex<Option<Trace>>,
    /// How targets were read, where the next reply must say so.
    readings: Mutex<BTreeSet<String>>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct IndexedFile {
    pub path: RepoPath,
    pub language: Language,
    pub role: Role,
    pub lines: u64,
}

impl Context {
    /// Lets `cancel` stop the questions that are asked from now on.
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub fn with_servers(self, servers: Option<Arc<WarmServers>>) -> Self {
        Self { servers, ..self }
    }

    /// The reply to `question`, within its bounds.
    pub fn ask<Q: Question>(&self, question: &Q, format: Format) -> Result<String, Error> {
        let tool = tool_name(&Q::schema_name());
        let _span = tracing::info_span!("question", tool).entered();
        let (answer, trace) = self.traced(question.explains(), || question.answer(self));
        let answer = answer.map_err(|error| {
            self.record_use(&tool, None);
            match error.kind() {
                ErrorKind::UnknownTarget => {
                    self.staleness().into_iter().fold(error, Error::with_caveat)
                }
                _ => error,
            }
        })?;
        let explained = trace.map(|trace| Explained { answer: &answer, trace });
        let answer = explained.as_ref().map_or(&answer as &dyn Answer, |explained| explained);
        let bounds = question.bounds();
        self.reply(
            &tool,
            answer,
            Bounds {
                budget: self.budget(bounds, Q::UNBOUNDED_ON_COMMAND_LINE).or(Some(0)),
                ..bounds
            },
            format,
        )
    }

    /// All the fields of the answer to `question`, with its `warnings`, for a program to use.
    pub fn fields<Q: Question>(&self, question: &Q) -> Result<Value, Error> {
        let answer = question.answer(self)?;
        Ok(answer.json(0..answer.entries()).with("warnings", answer.warnings()).into_value())
    }

    /// The whole of a report on something that was done.
    pub fn show(&self, answer: &dyn Answer, format: Format) -> Result<String, Error> {
        self.framed(answer, format).whole()
    }

    /// For a process that ends next, and so need not close the graph.
    pub fn abandon(self) {
        self.snapshot().leave_open();
    }

    pub fn has_snapshot_of(&self, other: &Self) -> bool {
        self.snapshot().path() == other.snapshot().path()
    }

    pub(crate) fn new(project: Arc<Project>, index: LastIndex, audience: Audience) -> Self {
        Self {
            project,
            index,
            audience,
            asked_at: Instant::now(),
            settings: OnceLock::new(),
            may_write: audience == Audience::CommandLine,
            cancel: Cancel::default(),
            patience: None,
            servers: None,
            files: OnceLock::new(),
            trace: Mutex::default(),
            readings: Mutex::default(),
        }
    }

    pub(crate) fn project(&self) -> &Arc<Project> {
        &self.project
    }

    pub(crate) fn servers(&self) -> Option<&WarmServers> {
        self.servers.as_deref()
    }

    /// One page of an answer, which goes on record under `tool`.
    pub(crate) fn reply(
        &self,
        tool: &str,
        answer: &dyn Answer,
        bounds: Bounds,
        format: Format,
    ) -> Result<String, Error> {
        let page = self.framed(answer, format).render(bounds, self.budget(bounds, false));
        self.record_use(tool, page.as_ref().ok().map(|page| (answer, page)));
        tracing::info!(tool, millis = self.asked_at.elapsed().as_millis(), "answered");
        Ok(page?.text)
    }

    /// `unbounded` says that the command line has no default for it.
    pub(crate) fn budget(&self, bounds: Bounds, unbounded: bool) -> Option<usize> {
        bounds.effective_budget(
            self.audience,
            unbounded,
            self.settings().budget.unwrap_or(DEFAULT_BUDGET),
        )
    }

    /// Whoever started kg has been told of a fault in them.
    pub(crate) fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| self.project.settings().unwrap_or_default())
    }

    pub(crate) fn asked_at(&self) -> Instant {
        self.asked_at
    }

    /// Counts the wait for the index as part of the question's time.
    pub(crate) fn asked_since(self, asked_at: Instant) -> Self {
        Self { asked_at, ..self }
    }

    /// Runs `work`, and if that is wanted also gives the shipped queries that it ran.
    pub(crate) fn traced<T>(
        &self,
        is_wanted: bool,
        work: impl FnOnce() -> T,
    ) -> (T, Option<Trace>) {
        *self.trace() = is_wanted.then(Trace::default);
        (work(), self.trace().take())
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.index.snapshot
    }

    pub(crate) fn summary(&self) -> &Summary {
        &self.index.summary
    }

    pub(crate) fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub(crate) fn with_patience(self, patience: Duration) -> Self {
        Self { patience: Some(patience), ..self }
    }

    pub(crate) fn allowing_writes(self, may_write: bool) -> Self {
        Self { may_write, ..self }
    }

    /// Whether a question may change files of the checkout.
    pub(crate) fn may_write(&self) -> bool {
        self.may_write
    }

    pub(crate) fn patience(&self) -> Option<Duration> {
        self.patience
    }

    pub(crate) fn audience(&self) -> Audience {
        self.audience
    }

    pub(crate) fn root(&self) -> &Path {
        self.project.root()
    }

    pub(crate) fn index_folder(&self) -> &Path {
        self.project.index_folder()
    }

    /// The paths that have changed since the snapshot, sorted. Only a server ever has any.
    pub(crate) fn changed(&self) -> &[String] {
        &self.index.changed
    }

    pub(crate) fn has_changed(&self, file: &RepoPath) -> bool {
        self.changed().binary_search_by(|path| path.as_str().cmp(file.as_str())).is_ok()
    }

    /// Where relative paths start. A server's own folder means nothing to its client.
    pub(crate) fn current_folder(&self) -> PathBuf {
        let own = std::env::current_dir().and_then(|folder| folder.canonicalize()).ok();
        own.filter(|_| self.audience == Audience::CommandLine).unwrap_or_else(|| self.root().into())
    }

    /// Runs two independent pieces of work side by side, unless their queries are to be listed in order.
    pub(crate) fn both<A, B: Send>(
        &self,
        first: impl FnOnce() -> A,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.trace().is_some() {
            return (first(), second());
        }
        std::thread::scope(|scope| {
            let second = scope.spawn(second);
            (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// The rows of a shipped query. `parameters` is an object.
    pub(crate) fn rows<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        self.rows_in(self.snapshot(), query, parameters)
    }

    pub(crate) fn rows_in<T: DeserializeOwned>(
        &self,
        snapshot: &Snapshot,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        let Value::Object(parameters) = parameters else {
            unreachable!("parameters are an object")
        };
        // Each list says what to start from, so an empty one has no rows.
        if parameters.values().any(|value| value.as_array().is_some_and(Vec::is_empty)) {
            return Ok(Vec::new());
        }
        self.trace().iter_mut().for_each(|trace| trace.note(query, &parameters));
        self.decode(query, self.run(snapshot, query, &parameters)?.into_objects())
    }

    /// The rows of a query without parameters, whose columns are the fields of `T` in order.
    /// Much cheaper than [`Self::rows`] for a large result.
    pub(crate) fn tuples<T: DeserializeOwned>(&self, query: ShippedQuery) -> Result<Vec<T>, Error> {
        let rows = self.run(self.snapshot(), query, &Params::new())?.rows;
        self.decode(query, rows.into_iter().map(Value::Array))
    }

    /// What `derive` makes of the tuples of `queries`. A server keeps it while the snapshot lasts.
    pub(crate) fn once_per_snapshot<T: Send + Sync + 'static>(
        &self,
        queries: &[ShippedQuery],
        derive: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        if let Some(trace) = self.trace().as_mut() {
            queries.iter().for_each(|&query| trace.note(query, &Params::new()));
        }
        self.snapshot().derived(derive)
    }

    fn run(
        &self,
        snapshot: &Snapshot,
        query: ShippedQuery,
        parameters: &Params,
    ) -> Result<Rows, Error> {
        let limits = Limits { cancel: Some(self.cancel.clone()), ..Limits::default() };
        let clock = Instant::now();
        let rows = snapshot.query(query.text, parameters, &limits)?;
        tracing::debug!("{}.cypher gave {} rows in {:?}", query.name, rows.total, clock.elapsed());
        Ok(rows)
    }

    fn decode<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        rows: impl Iterator<Item = Value>,
    ) -> Result<Vec<T>, Error> {
        rows.map(serde_json::from_value).collect::<Result<_, _>>().map_err(|cause| {
            Error::new(ErrorKind::Failed, format!("{}.cypher gave a bad row: {cause}", query.name))
                .with_advice(format!("delete {} to rebuild it", self.index_folder().display()))
        })
    }

    /// Sorted by path.
    pub(crate) fn files(&self) -> Result<&[IndexedFile], Error> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self.once_per_snapshot(&[], || {
            let mut files: Vec<IndexedFile> = self.rows(shipped::FILES, json!({}))?;
            files.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(files)
        })?;
        Ok(self.files.get_or_init(|| files))
    }

    pub(crate) fn file(&self, path: &RepoPath) -> Result<Option<&IndexedFile>, Error> {
        let files = self.files()?;
        Ok(files.binary_search_by(|file| file.path.cmp(path)).ok().map(|at| &files[at]))
    }

    pub(crate) fn symbol_index(&self) -> Result<Arc<SymbolIndex>, Error> {
        Ok(self.project.symbol_index(self.snapshot())?)
    }

    /// The text of an indexed file as it is now.
    pub(crate) fn source(&self, file: &RepoPath) -> Result<String, Error> {
        self.check_still_listed(file)?;
        self.project.read(file).map_err(|cause| unreadable(file, &cause))
    }

    pub(crate) fn source_and_facts(&self, file: &RepoPath) -> Result<(String, FileFacts), Error> {
        self.check_still_listed(file)?;
        self.project.extract(file).map_err(|cause| unreadable(file, &cause))
    }

    pub(crate) fn facts(&self, file: &RepoPath) -> Result<FileFacts, Error> {
        self.source_and_facts(file).map(|(_, facts)| facts)
    }

    /// The line of each symbol by id, if `file` has changed since the snapshot.
    pub(crate) fn lines_now(&self, file: &RepoPath) -> Option<HashMap<String, u32>> {
        self.has_changed(file).then_some(())?;
        let lines = self.facts(file).map(|facts| {
            let lines = facts.symbols.iter().map(|symbol| symbol.position.line);
            symbol_ids(file, &facts).into_iter().zip(lines).collect()
        });
        Some(lines.unwrap_or_default())
    }

    pub(crate) fn note_reading(&self, reading: String) {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner).insert(reading);
    }

    /// An older snapshot may hold a file that has been ignored since.
    fn check_still_listed(&self, file: &RepoPath) -> Result<(), Error> {
        match self.has_changed(file) && !self.project.is_listed(file) {
            true => Err(unreadable(file, &ReadError::Missing)),
            false => Ok(()),
        }
    }

    fn framed<'a>(&self, answer: &'a dyn Answer, format: Format) -> Reply<'a> {
        let mut readings = self.readings.lock().unwrap_or_else(PoisonError::into_inner);
        let readings = Vec::from_iter(std::mem::take(&mut *readings));
        Reply { answer, format, audience: self.audience, staleness: self.staleness(), readings }
    }

    fn trace(&self) -> MutexGuard<'_, Option<Trace>> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn staleness(&self) -> Option<String> {
        let behind = (!self.changed().is_empty()).then(|| {
            format!(
                "indexing is under way, so this comes from the last snapshot; {} changed since: {}",
                counted(self.changed().len(), "file"),
                some_of(self.changed(), MAX_CHANGED_NAMED)
            )
        });
        behind.or_else(|| self.summary().unused_evidence.clone())
    }
}

fn unreadable(file: &RepoPath, cause: &ReadError) -> Error {
    Error::new(ErrorKind::Failed, format!("cannot read {file}: {cause}"))
        .with_advice("it has changed since it was indexed; ask again")
}
