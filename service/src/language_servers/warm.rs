//! Language servers that stay up between questions, on a thread of their own, so that a question
//! can stop waiting for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, QueryError};
use kg_project::{Project, Survey};
use kg_queries::Context;
use kg_reply::{Error, ErrorKind};
use kg_resolvers::lsp::{Patience, Sources};

use super::LspOptions;
use super::servers::Servers;

const POLL: Duration = Duration::from_millis(50);
/// What a job gets after its deadline, to store what it has found.
const WIND_UP: Duration = Duration::from_secs(3);
/// How long questions may be held up by servers' handshakes. Those go on in the background.
const WARM_UP: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct WarmServers {
    /// How long one question may take them. `None` for no bound.
    budget: Option<Duration>,
    jobs: mpsc::Sender<Option<Job>>,
    closing: Cancel,
    worker: Mutex<Option<JoinHandle<()>>>,
}

type Job = Box<dyn FnOnce(&mut Bench) + Send>;

/// What the thread keeps between jobs.
struct Bench {
    options: LspOptions,
    servers: Option<Servers>,
    /// With the snapshot that was current when it was made.
    survey: Option<(PathBuf, Survey)>,
}

/// What a job works with.
pub(super) struct Workplace<'a> {
    pub project: &'a Project,
    pub survey: &'a Survey,
    pub servers: &'a mut Servers,
    pub patience: Patience<'a>,
}

impl WarmServers {
    /// Starts no server yet. `None` if the user has allowed none.
    pub fn new(options: &LspOptions, budget: Option<Duration>) -> Option<Arc<Self>> {
        (!options.is_empty()).then(|| {
            let (jobs, queue) = mpsc::channel::<Option<Job>>();
            let options = options.clone();
            let worker = thread::spawn(move || {
                let mut bench = Bench { options, servers: None, survey: None };
                for job in queue.into_iter().map_while(|job| job) {
                    if catch_unwind(AssertUnwindSafe(|| job(&mut bench))).is_err() {
                        bench.servers = None;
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
        self.send(context, None, |Workplace { project, survey, servers, patience }| {
            let patience = Patience { deadline: Some(Instant::now() + WARM_UP), ..patience };
            let (ladder, text) = (survey.ladder(), |file| survey.text(file));
            servers.warm(Sources { root: project.root(), ladder: &ladder, text: &text }, patience);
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
        work: impl FnOnce(Workplace<'_>) -> Result<T, Error> + Send + 'static,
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
        work: impl FnOnce(Workplace<'_>) -> Result<T, Error> + Send + 'static,
    ) -> mpsc::Receiver<Result<T, Error>> {
        let (reply, outcome) = mpsc::channel();
        let (project, snapshot) = (Arc::clone(context.project()), context.snapshot().path().into());
        let (is_stale, cancels) =
            (!context.changed().is_empty(), [context.cancel().clone(), self.closing.clone()]);
        let job = move |bench: &mut Bench| {
            let known = bench.survey.take().filter(|(of, _)| *of == snapshot && !is_stale);
            let survey = match known {
                Some((_, survey)) => survey,
                None => project.survey(&|_| {})?,
            };
            let (_, survey) = bench.survey.insert((snapshot, survey));
            let servers =
                bench.servers.get_or_insert_with(|| Servers::new(&project, &bench.options));
            let is_cancelled = &|| cancels.iter().any(Cancel::is_cancelled);
            let patience = Patience { deadline, is_cancelled };
            work(Workplace { project: &project, survey, servers, patience })
        };
        // If either end has gone, the receiver is disconnected or unwanted.
        let _ = self.jobs.send(Some(Box::new(move |bench| drop(reply.send(job(bench))))));
        outcome
    }
}
