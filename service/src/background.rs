//! Indexing on a thread of its own, so that a server can stop waiting for it.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, QueryError};
use kg_project::{LastIndex, Options, Progress};
use kg_queries::questions::status::{FirstIndex, StatusRequest};
use kg_queries::{Context, Index, Question, describe_progress};
use kg_reply::{Audience, Error, ErrorKind, Format, Reply};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::WarmServers;
use crate::language_servers::ask_verified;

/// `status` waits long enough to include a small edit, and briefly enough to be polled.
const MAX_STATUS_WAIT: Duration = Duration::from_secs(2);
const CANCEL_POLL: Duration = Duration::from_millis(50);

/// The index of one checkout, for a caller that waits for it only so long.
#[derive(Debug)]
pub struct BackgroundIndex {
    shared: Arc<Shared>,
    /// Dropping it ends the threads.
    wake: Arc<mpsc::Sender<()>>,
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
    state: Mutex<State>,
    finished: Condvar,
}

/// A question takes a ticket, and is served by the first refresh that starts after that.
#[derive(Debug, Default)]
struct State {
    tickets: u64,
    served: u64,
    /// The result of the last refresh. Keeping it keeps its graph open for the next question.
    outcome: Option<Result<(Index, LastIndex), Error>>,
    progress: Option<Progress>,
}

impl BackgroundIndex {
    /// Starts indexing, and returns at once. A bad root fails each question until it is mended.
    pub fn start(
        root: Option<PathBuf>,
        options: Options,
        wait: Duration,
        servers: Option<Arc<WarmServers>>,
    ) -> Self {
        let (state, finished) = Default::default();
        let options = Options { stays_running: true, ..options };
        let shared = Arc::new(Shared { root, options, servers, state, finished });
        let (wake, woken) = mpsc::channel();
        let worker = Arc::clone(&shared);
        std::thread::spawn(move || woken.iter().for_each(|()| worker.serve_tickets()));
        let index = Self { shared, wake: Arc::new(wake), wait, may_write: false };
        index.take_ticket();
        index
    }

    /// Also refreshes whenever the checkout changes, ahead of the next question.
    pub fn watching(self) -> Self {
        let (shared, wake) = (Arc::clone(&self.shared), Arc::downgrade(&self.wake));
        let look = move |shared: &Shared, warning: Option<String>| {
            warning.inspect(|warning| tracing::warn!("{warning}"));
            let ticket = wake.upgrade().map(|wake| shared.take_ticket(&wake));
            ticket.map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
        };
        // With a bad root, questions say what is wrong and refresh by themselves once it is mended.
        std::thread::spawn(move || {
            shared.open().map(|index| index.watch(false, |warning| look(&shared, warning)))
        });
        self
    }

    /// Lets a rewrite change the checkout's files.
    pub fn allowing_writes(self, may_write: bool) -> Self {
        Self { may_write, ..self }
    }

    /// What a refresh is busy with, if there is one that has found work to do.
    pub fn activity(&self) -> Option<String> {
        let state = self.shared.state();
        let progress =
            state.progress.filter(|it| state.served < state.tickets && *it != Progress::Scanning);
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
        let refresh = || self.context(self.wait, cancel);
        match &self.shared.servers {
            Some(servers) => ask_verified(servers, question, format, &refresh),
            None => refresh()?.ask(question, format),
        }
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
        let (index, last) = match self.wait_for_refresh(wait, cancel) {
            Some(outcome) => outcome?,
            None => {
                let index = self.shared.open()?;
                let last = index.project().last()?.ok_or_else(|| self.still_indexing())?;
                (index, last)
            }
        };
        let context = Context::new(Arc::clone(index.project()), last, Audience::Server)
            .with_cancel(cancel.clone());
        if context.holds_ignored_file()? {
            return Err(self.still_indexing());
        }
        let context = context.allowing_writes(self.may_write).asked_since(asked_at);
        Ok(context.with_history_timeout(wait))
    }

    /// `None` when the time is up.
    fn wait_for_refresh(
        &self,
        wait: Duration,
        cancel: &Cancel,
    ) -> Option<Result<(Index, LastIndex), Error>> {
        let (ticket, started) = (self.take_ticket(), Instant::now());
        let mut state = self.shared.state();
        while state.served < ticket {
            if cancel.is_cancelled() {
                return Some(Err(QueryError::cancelled().into()));
            }
            let left = wait.checked_sub(started.elapsed())?;
            let woken = self.shared.finished.wait_timeout(state, left.min(CANCEL_POLL));
            (state, _) = woken.unwrap_or_else(PoisonError::into_inner);
        }
        state.outcome.clone()
    }

    fn take_ticket(&self) -> u64 {
        self.shared.take_ticket(&self.wake)
    }

    fn progress(&self) -> String {
        describe_progress(self.shared.state().progress.unwrap_or(Progress::Scanning))
    }

    fn still_indexing(&self) -> Error {
        let message = format!("kg is still indexing this checkout: {}", self.progress());
        Error::new(ErrorKind::Indexing, message)
            .with_advice("ask again shortly; `status` shows how far it is")
    }
}

impl Shared {
    fn take_ticket(&self, wake: &mpsc::Sender<()>) -> u64 {
        let mut state = self.state();
        state.tickets += 1;
        // Sending cannot fail, since the thread runs until every sender is dropped.
        let _ = wake.send(());
        state.tickets
    }

    fn serve_tickets(&self) {
        let State { tickets, served, .. } = *self.state();
        if served == tickets {
            return;
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| self.refresh())).unwrap_or_else(|_| {
            Err(Error::new(ErrorKind::Failed, "indexing stopped on an internal error")
                .with_advice("run `kg index` in the checkout to see it"))
        });
        let mut state = self.state();
        (state.served, state.progress) = (tickets, None);
        let replaced = state.outcome.replace(outcome);
        drop(state);
        self.finished.notify_all();
        // Closing a graph takes a while, so it happens outside the lock.
        drop(replaced);
    }

    fn refresh(&self) -> Result<(Index, LastIndex), Error> {
        let index = self.open()?;
        let fresh = index.fresh(&|progress| self.state().progress = Some(progress))?;
        if let Some(servers) = self.servers.as_ref().filter(|_| self.state().served == 0) {
            servers.warm(&Context::new(
                Arc::clone(index.project()),
                fresh.clone(),
                Audience::Server,
            ));
        }
        Ok((index, fresh))
    }

    /// Reuses the index of the last successful refresh, since that has its graph open.
    fn open(&self) -> Result<Index, Error> {
        if let Some(Ok((index, _))) = &self.state().outcome {
            return Ok(index.clone());
        }
        Index::open(self.root.as_deref(), &self.options)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
