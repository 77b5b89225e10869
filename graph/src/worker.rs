//! Runs the user's Cypher in a child process, since some statements crash the engine and others
//! ignore an interrupt.
//!
//! Parent and child exchange one line of JSON each way per statement.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Cancel, Error, Limits, Params, QueryError, Rows, Snapshot};

/// The running program must call [`serve`] when it gets this as its only argument.
pub const SUBCOMMAND: &str = "cypher-worker";

/// Answers requests on standard input. Ends the process when that closes, even in mid-query.
pub fn serve() -> io::Result<()> {
    // If a query uses up the memory, Linux should end this process, and not its parent.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        std::process::exit(0);
    });
    let mut open = None;
    loop {
        match requests.recv_timeout(IDLE_TIME) {
            Ok(line) => {
                let response = answer(serde_json::from_str(&line)?, &mut open);
                write_line(&mut io::stdout().lock(), &response)?;
            }
            Err(RecvTimeoutError::Timeout) => open = None,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

/// Ends the child that waits for the next statement, so that it does not outlive this process.
pub fn stop() {
    swap_idle(None);
}

/// After this long, a worker lets go of its snapshot and of the memory that queries took.
const IDLE_TIME: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);
/// A worker gets this long past its time-out to stop by itself, so that it can be reused instead of
/// killed.
const GRACE: Duration = Duration::from_secs(1);

/// One worker is kept, with its database open. Statements that overlap each start their own.
static IDLE: Mutex<Option<Worker>> = Mutex::new(None);

#[derive(Serialize, Deserialize)]
struct Request {
    snapshot: PathBuf,
    query: String,
    params: Params,
    timeout: Option<Duration>,
    offset: usize,
    max_rows: Option<usize>,
}

type Response = Result<Rows, QueryError>;

/// Like [`Snapshot::query`], but in a child process.
pub fn query(snapshot: &Snapshot, query: &str, params: &Params, limits: &Limits) -> Response {
    if limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
        return Err(QueryError::cancelled());
    }
    let request = Request {
        snapshot: snapshot.path().to_owned(),
        query: query.to_owned(),
        params: params.clone(),
        timeout: limits.timeout,
        offset: limits.offset,
        max_rows: limits.max_rows,
    };
    let mut idle = swap_idle(None);
    let mut worker = match idle.take_if(|worker| matches!(worker.child.try_wait(), Ok(None))) {
        Some(worker) => worker,
        None => Worker::start().map_err(|error| {
            QueryError::stopped(format!("cannot start the query's process: {error}"), "restart kg")
        })?,
    };
    let response = worker.exchange(&request, limits.cancel.as_ref())?;
    swap_idle(Some(worker));
    response
}

fn swap_idle(worker: Option<Worker>) -> Option<Worker> {
    std::mem::replace(&mut IDLE.lock().unwrap_or_else(PoisonError::into_inner), worker)
}

struct Worker {
    child: Child,
    requests: ChildStdin,
    responses: Receiver<String>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(own_program()?);
        command.arg(SUBCOMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C then reaches only the parent, which decides what it ends.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, responses) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, requests, responses })
    }

    /// After an `Err`, the worker must be dropped.
    fn exchange(
        &mut self,
        request: &Request,
        cancel: Option<&Cancel>,
    ) -> Result<Response, QueryError> {
        let started = Instant::now();
        write_line(&mut self.requests, request).map_err(|_| self.crashed())?;
        loop {
            match self.responses.recv_timeout(POLL) {
                Ok(line) => return serde_json::from_str(&line).map_err(unreadable),
                Err(RecvTimeoutError::Disconnected) => return Err(self.crashed()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if cancel.is_some_and(Cancel::is_cancelled) {
                return Err(QueryError::cancelled());
            }
            let overrun = started.elapsed().saturating_sub(GRACE);
            if let Some(limit) = request.timeout.filter(|&limit| overrun > limit) {
                return Err(QueryError::timed_out(limit));
            }
        }
    }

    fn crashed(&mut self) -> QueryError {
        let _ = self.child.kill();
        let cause = self.child.wait().map_or_else(|error| error.to_string(), |end| end.to_string());
        QueryError::stopped(
            format!("the engine crashed on this query ({cause})"),
            "the index is unharmed; simplify the query, or write it another way",
        )
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The path of this program. On Linux it still gives the running version after an upgrade has
/// replaced the file.
fn own_program() -> io::Result<PathBuf> {
    let running = PathBuf::from("/proc/self/exe");
    let replaced = |path: &PathBuf| !path.exists() && running.exists();
    std::env::current_exe().map(|path| if replaced(&path) { running.clone() } else { path })
}

fn unreadable(error: serde_json::Error) -> QueryError {
    QueryError::stopped(
        format!("cannot read the result: {error}"),
        "return fewer or flatter values",
    )
}

fn answer(request: Request, open: &mut Option<Snapshot>) -> Response {
    let Request { snapshot: path, query, params, timeout, offset, max_rows } = request;
    let failed = |error| match error {
        Error::Query(error) => error,
        other => QueryError::stopped(other.to_string(), "ask again; if it stays, run `kg index`"),
    };
    let snapshot = match open.take().filter(|snapshot| snapshot.path() == path) {
        Some(snapshot) => snapshot,
        None => Snapshot::open(&path).map_err(failed)?,
    };
    let limits = Limits { timeout, offset, max_rows, cancel: None };
    open.insert(snapshot).query(&query, &params, &limits).map_err(failed)
}

fn write_line(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line)?;
    output.flush()
}
