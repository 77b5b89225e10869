//! Indexing on threads of its own, so that a server can stop waiting for it.
//!
//! One thread links each edit, and another folds it into the graph. So a question that the overlay
//! answers never waits for a fold.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kg_graph::Cancel;
use kg_project::{Fresh, LastIndex, Options, Progress};
use kg_queries::questions::status::{FirstIndex, StatusRequest};
use kg_queries::{Context, Index, Question, describe_progress};
use kg_reply::{Audience, Error, ErrorKind, Format, Reply};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::WarmServers;
use crate::language_servers::ask_verified;
use crate::worker::Worker;

/// `status` waits long enough to include a small edit, and briefly enough to be polled.
const MAX_STATUS_WAIT: Duration = Duration::from_secs(2);
const MIN_WAIT_FOR_OTHERS: Duration = Duration::from_millis(200);
/// Edits are folded into the graph once this long has passed without one, and without a question
/// that reads the overlay.
const FOLD_DELAY: Duration = Duration::from_millis(200);

/// The index of one checkout, for a caller that waits for it only so long.
#[derive(Debug)]
pub struct BackgroundIndex {
    shared: Arc<Shared>,
    wait: Duration,
    may_write: bool,
}

/// Bring the index up to date, wait for that however long it takes, and report what it holds
///
/// Every other tool refreshes the index too, but waits only so long.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct IndexRequest {}

#[derive(Debug)]
struct Shared {
    root: Option<PathBuf>,
    options: Options,
    servers: Option<Arc<WarmServers>>,
    /// It is kept for as long as its refreshes succeed, since it holds the checkout in memory.
    index: Mutex<Option<Index>>,
    progress: Mutex<Option<Progress>>,
    linker: Worker<(Index, Option<Fresh>)>,
    folder: Worker<(Index, LastIndex)>,
}

impl BackgroundIndex {
    /// Starts indexing, and returns at once. A bad root fails each question until it is mended.
    pub fn start(
        root: Option<PathBuf>,
        options: Options,
        wait: Duration,
        servers: Option<Arc<WarmServers>>,
    ) -> Self {
        let shared = Arc::new(Shared {
            root,
            options: Options { stays_running: true, ..options },
            servers,
            index: Mutex::default(),
            progress: Mutex::default(),
            linker: Worker::new(),
            folder: Worker::new(),
        });
        let [linking, folding] = [(); 2].map(|()| Arc::clone(&shared));
        std::thread::spawn(move || linking.linker.serve(|| linking.run(Shared::relink)));
        std::thread::spawn(move || folding.folder.serve(|| folding.run(Shared::refresh)));
        shared.folder.take_ticket();
        Self { shared, wait, may_write: false }
    }

    /// Also refreshes whenever the checkout changes, ahead of the next question.
    pub fn watching(self) -> Self {
        let shared = Arc::clone(&self.shared);
        let look = move |shared: &Shared, warning: Option<String>| {
            warning.inspect(|warning| tracing::warn!("{warning}"));
            shared.linker.take_ticket();
            if shared.linker.is_closed() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        // With a bad root, questions say what is wrong and refresh by themselves once it is mended.
        std::thread::spawn(move || {
            shared.open().map(|index| index.watch(false, |warning| look(&shared, warning)))
        });
        self
    }

    /// Lets a rewrite change the checkout's files.
    pub fn allowing_writes(mut self, may_write: bool) -> Self {
        self.may_write = may_write;
        self
    }

    /// What a refresh is busy with, if there is one that has found work to do.
    pub fn activity(&self) -> Option<String> {
        let is_busy = self.shared.linker.is_busy() || self.shared.folder.is_busy();
        let progress =
            lock(&self.shared.progress).filter(|it| is_busy && *it != Progress::Scanning);
        progress.map(describe_progress)
    }

    /// Waits for a fresh graph however long that takes, and gives its status.
    pub fn index(
        &self,
        _: &IndexRequest,
        format: Format,
        cancel: &Cancel,
    ) -> Result<String, Error> {
        self.context(Duration::MAX, cancel)?.ask(&StatusRequest::default(), format)
    }

    pub(crate) fn servers(&self) -> Option<Arc<WarmServers>> {
        self.shared.servers.clone()
    }

    pub(crate) fn named_root(&self) -> Option<PathBuf> {
        self.shared.root.clone()
    }

    pub(crate) fn default_budget(&self) -> Option<usize> {
        self.shared.open().ok()?.settings().ok()?.budget
    }

    /// Waits for a fresh graph. Past the limit, answers from the last one and names what has changed.
    pub fn ask(
        &self,
        question: &impl Question,
        format: Format,
        cancel: &Cancel,
    ) -> Result<String, Error> {
        if let Some(servers) = &self.shared.servers {
            return ask_verified(servers, question, format, &|| self.context(self.wait, cancel));
        }
        let asked_at = Instant::now();
        let relinked = question.reads_overlay().then(|| self.shared.linker.wait(self.wait, cancel));
        if let Some((index, Some(fresh))) = relinked.flatten().transpose()? {
            let context = self.framed(&index, fresh, cancel).asked_since(asked_at);
            let reply = context.ask(question, format);
            if !context.needs_graph() {
                return reply;
            }
        }
        let context = self.context(self.wait.saturating_sub(asked_at.elapsed()), cancel)?;
        context.asked_since(asked_at).ask(question, format)
    }

    /// Like [`Self::ask`], with other checkouts. They share one wait.
    pub fn ask_across(
        &self,
        question: &impl Question,
        others: Vec<(String, Result<Arc<Self>, Error>)>,
        format: Format,
        cancel: &Cancel,
    ) -> Result<String, Error> {
        let (asked_at, own) = (Instant::now(), self.context(self.wait, cancel)?);
        // Even after the wait is used up, a check for changes gets the time that it usually needs.
        let wait =
            || self.wait.saturating_sub(asked_at.elapsed()).max(self.wait.min(MIN_WAIT_FOR_OTHERS));
        let others = others
            .into_iter()
            .map(|(name, index)| (name, index.and_then(|it| it.context(wait(), cancel))));
        kg_queries::across::ask(question, own, others.collect(), format)
    }

    /// Waits only briefly, and has an answer even before the first graph is built.
    pub fn status(
        &self,
        request: &StatusRequest,
        format: Format,
        cancel: &Cancel,
    ) -> Result<String, Error> {
        match self.context(self.wait.min(MAX_STATUS_WAIT), cancel) {
            Err(error) if error.kind() == ErrorKind::Indexing => {
                let root = self.shared.open()?.root().to_owned();
                let answer = &FirstIndex { root, progress: self.progress() };
                Reply::plain(answer, format, Audience::Server).whole()
            }
            context => context?.ask(request, format),
        }
    }

    fn context(&self, wait: Duration, cancel: &Cancel) -> Result<Context, Error> {
        let asked_at = Instant::now();
        let (index, last) = match self.shared.folder.wait(wait, cancel) {
            Some(outcome) => outcome?,
            None => {
                let index = self.shared.open()?;
                let last = index.project().last()?.ok_or_else(|| self.still_indexing())?;
                (index, last)
            }
        };
        let context = self.framed(&index, Fresh::Published(last.into()), cancel);
        if context.holds_ignored_file()? {
            return Err(self.still_indexing());
        }
        Ok(context.asked_since(asked_at).with_history_timeout(wait))
    }

    fn framed(&self, index: &Index, fresh: Fresh, cancel: &Cancel) -> Context {
        let context = Context::of(Arc::clone(index.project()), fresh, Audience::Server);
        context.with_cancel(cancel.clone()).allowing_writes(self.may_write)
    }

    fn progress(&self) -> String {
        describe_progress(lock(&self.shared.progress).unwrap_or(Progress::Scanning))
    }

    fn still_indexing(&self) -> Error {
        let message = format!("kg is still indexing this checkout: {}", self.progress());
        Error::new(ErrorKind::Indexing, message)
            .with_advice("ask again shortly; `status` shows how far it is")
    }
}

impl Drop for BackgroundIndex {
    fn drop(&mut self) {
        self.shared.linker.close();
        self.shared.folder.close();
    }
}

impl Shared {
    fn run<T>(&self, work: fn(&Self, &Index) -> Result<T, Error>) -> Result<(Index, T), Error> {
        let run = || self.open().and_then(|index| work(self, &index).map(|it| (index, it)));
        let outcome = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            Err(Error::new(ErrorKind::Failed, "indexing stopped on an internal error")
                .with_advice("run `kg index` in the checkout to see it"))
        });
        lock(&self.index).take_if(|_| outcome.is_err());
        outcome
    }

    fn relink(&self, index: &Index) -> Result<Option<Fresh>, Error> {
        // While both threads work, the fold is the one to wait for.
        let report = |progress| {
            if !self.folder.is_busy() {
                *lock(&self.progress) = Some(progress);
            }
        };
        self.folder.postpone();
        let fresh = index.project().relink(&report)?;
        // Where another process has folded, a run lets go of the snapshot before.
        let is_held = |it: &LastIndex| {
            self.folder.has_given(|(_, held)| held.snapshot.path() == it.snapshot.path())
        };
        if !matches!(&fresh, Some(Fresh::Published(last)) if is_held(last)) {
            self.folder.run_after(FOLD_DELAY);
        }
        Ok(fresh)
    }

    fn refresh(&self, index: &Index) -> Result<LastIndex, Error> {
        let fresh = index.fresh(&|progress| *lock(&self.progress) = Some(progress));
        *lock(&self.progress) = None;
        let fresh = fresh?;
        if let Some(servers) = self.servers.as_ref().filter(|_| !self.folder.has_run()) {
            servers.warm(&Context::new(
                Arc::clone(index.project()),
                fresh.clone(),
                Audience::Server,
            ));
        }
        Ok(fresh)
    }

    fn open(&self) -> Result<Index, Error> {
        let mut index = lock(&self.index);
        let opened =
            index.clone().map_or_else(|| Index::open(self.root.as_deref(), &self.options), Ok)?;
        Ok(index.insert(opened).clone())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
