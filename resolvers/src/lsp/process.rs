//! A server's process, which ends with kg however kg ends.

use std::io::{self, Read};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::fault::quoted;
use super::wait_limit::POLL;
use crate::process_group::ProcessGroupGuard;

const KEPT_ERROR_BYTES: usize = 240;
/// How long a process that has closed its output gets to finish exiting.
const EXIT_REPORT_WAIT: Duration = Duration::from_millis(500);

pub(super) struct Process {
    server: Mutex<Child>,
    group: Option<ProcessGroupGuard>,
    error_tail: Arc<Mutex<Vec<u8>>>,
    drain: JoinHandle<()>,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let group = Some(ProcessGroupGuard::over(&mut command)?);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn()?;
        let (Some(input), Some(output), Some(errors)) =
            (server.stdin.take(), server.stdout.take(), server.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let error_tail = Arc::<Mutex<Vec<u8>>>::default();
        let tail = Arc::clone(&error_tail);
        let drain = thread::spawn(move || drain(errors, &tail));
        Ok((Self { server: Mutex::new(server), group, error_tail, drain }, input, output))
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.server.lock().unwrap_or_else(PoisonError::into_inner).try_wait().ok().flatten()
    }

    /// Returns once the process has exited and its standard error has been read, or after `limit`.
    pub fn wait(&self, limit: Duration) {
        let started = Instant::now();
        while !(self.exit_status().is_some() && self.drain.is_finished())
            && started.elapsed() < limit
        {
            thread::sleep(POLL);
        }
    }

    /// How it ended, and the end of its standard error.
    pub fn exit_report(&self) -> String {
        self.wait(EXIT_REPORT_WAIT);
        let status = self.exit_status().map_or("it closed its output".into(), |it| it.to_string());
        let tail = self.error_tail.lock().unwrap_or_else(PoisonError::into_inner);
        match quoted(&String::from_utf8_lossy(&tail)) {
            words if words.is_empty() => status,
            words => format!("{status} (it said: {words})"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.group.take());
        let server = self.server.get_mut().unwrap_or_else(PoisonError::into_inner);
        // These fail only if it has gone already.
        let _ = (server.kill(), server.wait());
    }
}

/// Keeps reading standard error, because a server blocks once that pipe is full.
fn drain(mut errors: ChildStderr, tail: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(count @ 1..) = errors.read(&mut buffer) {
        tracing::debug!("language server: {}", String::from_utf8_lossy(&buffer[..count]).trim());
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&buffer[..count]);
        let surplus = tail.len().saturating_sub(KEPT_ERROR_BYTES);
        tail.drain(..surplus);
    }
}
