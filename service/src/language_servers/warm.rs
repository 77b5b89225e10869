//! Language servers that stay up between questions, on a thread of their own, so that a question
//! can stop waiting for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, QueryError};
use kg_project::{Analysis, Project};
use kg_queries::Context;
use kg_reply::{Error, ErrorKind};
use kg_resolvers::lsp::{Sources, WaitLimit};

use super::LspOptions;
use super::servers::Servers;

const POLL: Duration = Duration::from_millis(50);
/// The time that a job gets after its deadline, to store what it has found.
const WIND_UP: Duration = Duration::from_secs(3);
/// Warming up waits this long for handshakes, which then continue in the background.
const WARM_UP: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct WarmServers {
    /// How long the servers may take for one question. `None` means no limit.
    budget: Option<Duration>,
    jobs: mpsc::Sender<Option<Job>>,
    closing: Cancel,
    worker: Mutex<Option<JoinHandle<()>>>,
}

type Job = Box<dyn FnOnce(&mut WorkerState) + Send>;

/// What the thread keeps between jobs.
struct WorkerState {
    options: LspOptions,
    servers: Option<Servers>,
    /// The last analysis, with the path of the snapshot that was current when it was made.
    analysis: Option<(Option<PathBuf>, Analysis)>,
}

/// What a job works with.
pub(super) struct JobInputs<'a> {
    pub project: &'a Project,
    pub analysis: &'a Analysis,
    pub servers: &'a mut Servers,
    pub wait_limit: WaitLimit<'a>,
}

impl WarmServers {
    /// Starts no server yet. `None` if the user has allowed none.
    pub fn new(options: &LspOptions, budget: Option<Duration>) -> Option<Arc<Self>> {
        (!options.is_empty()).then(|| {
            let (jobs, queue) = mpsc::channel::<Option<Job>>();
            let options = options.clone();
            let worker = thread::spawn(move || {
                let mut state = WorkerState { options, servers: None, analysis: None };
                for job in queue.into_iter().map_while(|job| job) {
                    if catch_unwind(AssertUnwindSafe(|| job(&mut state))).is_err() {
                        state.servers = None;
                    }
                }
            });
            let worker = Mutex::new(Some(worker));
            Arc::new(Self { budget, jobs, closing: Cancel::default(), worker })
        })
    }

    /// Asks the servers to exit, and waits a moment for that. They would not outlive kg anyway.
    pub fn shut_down(&self) {
        self.closing.cancel();
        let _ = self.jobs.send(None);
        let worker = self.worker.lock().unwrap_or_else(PoisonError::into_inner).take();
        let started = Instant::now();
        while worker.as_ref().is_some_and(|it| !it.is_finished()) && started.elapsed() < WIND_UP {
            thread::sleep(POLL / 5);
        }
    }

    /// Sets the servers loading, and returns at once.
    pub(crate) fn warm(&self, context: &Context) {
        self.send(context, None, |JobInputs { project, analysis, servers, wait_limit }| {
            let wait_limit = WaitLimit { deadline: Some(Instant::now() + WARM_UP), ..wait_limit };
            let (ladder, text) = (analysis.ladder(), |file| analysis.text(file));
            servers
                .warm(Sources { root: project.root(), ladder: &ladder, text: &text }, wait_limit);
            Ok(())
        });
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.budget.map(|budget| Instant::now() + budget)
    }

    /// `None` if the thread did not get through it in time.
    pub(super) fn run<T: Send + 'static>(
        &self,
        context: &Context,
        deadline: Option<Instant>,
        work: impl FnOnce(JobInputs<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let outcome = self.send(context, deadline, work);
        while deadline.is_none_or(|deadline| Instant::now() < deadline + WIND_UP) {
            match outcome.recv_timeout(POLL) {
                Ok(outcome) => return outcome.map(Some),
                Err(RecvTimeoutError::Disconnected) => {
                    let message = "asking the language servers stopped on an internal error";
                    return Err(Error::new(ErrorKind::Failed, message));
                }
                Err(_) if context.cancel().is_cancelled() => {
                    return Err(QueryError::cancelled().into());
                }
                Err(_) => {}
            }
        }
        Ok(None)
    }

    fn send<T: Send + 'static>(
        &self,
        context: &Context,
        deadline: Option<Instant>,
        work: impl FnOnce(JobInputs<'_>) -> Result<T, Error> + Send + 'static,
    ) -> mpsc::Receiver<Result<T, Error>> {
        let (reply, outcome) = mpsc::channel();
        let (project, snapshot) =
            (Arc::clone(context.project()), context.snapshot().ok().map(|it| it.path().to_owned()));
        let (is_stale, cancels) =
            (!context.changed().is_empty(), [context.cancel().clone(), self.closing.clone()]);
        let job = move |state: &mut WorkerState| {
            let known = state.analysis.take().filter(|(of, _)| *of == snapshot && !is_stale);
            let analysis = match known {
                Some((_, analysis)) => analysis,
                None => project.analyse(&|_| {})?,
            };
            let (_, analysis) = state.analysis.insert((snapshot, analysis));
            let servers =
                state.servers.get_or_insert_with(|| Servers::new(&project, &state.options));
            let is_cancelled = &|| cancels.iter().any(Cancel::is_cancelled);
            let wait_limit = WaitLimit { deadline, is_cancelled };
            work(JobInputs { project: &project, analysis, servers, wait_limit })
        };
        // Both errors can be ignored: if the thread has gone the receiver sees that, and if the
        // receiver has gone nobody wants the result.
        let _ = self.jobs.send(Some(Box::new(move |state| drop(reply.send(job(state))))));
        outcome
    }
}
