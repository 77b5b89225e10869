//! Work that one thread does again and again, for callers that wait for it only so long.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kg_graph::{Cancel, QueryError};
use kg_reply::Error;

const CANCEL_POLL: Duration = Duration::from_millis(50);

/// A caller takes a ticket, and is served by the first run that starts after that.
#[derive(Debug)]
pub(crate) struct Worker<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

#[derive(Debug)]
struct State<T> {
    tickets: u64,
    served: u64,
    /// When a run is due although nobody has asked for it.
    due: Option<Instant>,
    is_closed: bool,
    /// That of the last run. Keeping a snapshot keeps its graph open for the next question.
    outcome: Option<Result<T, Error>>,
}

impl<T: Clone> Worker<T> {
    pub fn new() -> Self {
        let state = State { tickets: 0, served: 0, due: None, is_closed: false, outcome: None };
        Self { state: state.into(), changed: Condvar::new() }
    }

    /// Runs `work` whenever a ticket has been taken, until the worker is closed.
    pub fn serve(&self, work: impl Fn() -> Result<T, Error>) {
        while let Some(tickets) = self.next_run() {
            let outcome = work();
            let mut state = self.state();
            state.served = tickets;
            let replaced = state.outcome.replace(outcome);
            drop(state);
            self.changed.notify_all();
            // Closing a graph takes a while, so it happens outside the lock.
            drop(replaced);
        }
    }

    pub fn take_ticket(&self) {
        self.issue_ticket(&mut self.state());
    }

    /// Has it run after `delay`, unless it runs sooner or this is called again.
    pub fn run_after(&self, delay: Duration) {
        self.state().due = Some(Instant::now() + delay);
        self.changed.notify_all();
    }

    /// Takes back [`Self::run_after`].
    pub fn postpone(&self) {
        self.state().due = None;
    }

    /// The outcome of a run that starts after this call. `None` when the time is up.
    pub fn wait(&self, wait: Duration, cancel: &Cancel) -> Option<Result<T, Error>> {
        let (mut state, started) = (self.state(), Instant::now());
        let ticket = self.issue_ticket(&mut state);
        while state.served < ticket {
            if cancel.is_cancelled() {
                return Some(Err(QueryError::cancelled().into()));
            }
            state = self.sleep(state, wait.checked_sub(started.elapsed())?.min(CANCEL_POLL));
        }
        state.outcome.clone()
    }

    pub fn is_busy(&self) -> bool {
        let state = self.state();
        state.served < state.tickets
    }

    pub fn has_run(&self) -> bool {
        self.state().served > 0
    }

    /// Whether the last run succeeded with such a value.
    pub fn has_given(&self, test: impl FnOnce(&T) -> bool) -> bool {
        self.state().outcome.as_ref().is_some_and(|it| it.as_ref().is_ok_and(test))
    }

    pub fn close(&self) {
        self.state().is_closed = true;
        self.changed.notify_all();
    }

    pub fn is_closed(&self) -> bool {
        self.state().is_closed
    }

    fn issue_ticket(&self, state: &mut State<T>) -> u64 {
        state.tickets += 1;
        self.changed.notify_all();
        state.tickets
    }

    /// Waits until there is something to do, and returns the last ticket that has been taken.
    fn next_run(&self) -> Option<u64> {
        let mut state = self.state();
        while state.served == state.tickets && !state.is_closed {
            state = match state.due.map(|due| due.checked_duration_since(Instant::now())) {
                Some(Some(left)) => self.sleep(state, left),
                Some(None) => {
                    state.tickets += 1;
                    state
                }
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        state.due = None;
        (!state.is_closed).then_some(state.tickets)
    }

    fn sleep<'s>(
        &self,
        state: MutexGuard<'s, State<T>>,
        at_most: Duration,
    ) -> MutexGuard<'s, State<T>> {
        self.changed.wait_timeout(state, at_most).unwrap_or_else(PoisonError::into_inner).0
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
