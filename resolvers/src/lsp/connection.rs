//! Speaks the protocol with one process: the handshake, requests with a time-out, and the shutdown.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use async_lsp::{Error, ErrorCode, MainLoop, ServerSocket};
use futures::executor::block_on;
use futures::future::{Either, join, select};
use futures_timer::Delay;
use kg_languages::tools::LanguageServer;
use lsp_types::notification::{DidChangeConfiguration, Exit, Initialized, Notification};
use lsp_types::request::{Request, Shutdown};
use lsp_types::{DidChangeConfigurationParams, InitializedParams, Url};
use serde_json::{Value, json};

use super::fault::quoted;
use super::inbox::Inbox;
use super::lines::Encoding;
use super::process::Process;
use super::wait_limit::{POLL, within};
use super::{Fault, pipes};

/// The pauses before a request is repeated because the server's state changed under it.
const RETRY_PAUSES_MS: [u64; 5] = [20, 100, 400, 1000, 3000];
const SHUTDOWN_WAIT: Duration = Duration::from_millis(750);

pub(super) struct Connection {
    pub inbox: Inbox,
    socket: ServerSocket,
    process: Process,
    milestones: Arc<Milestones>,
}

#[derive(Default)]
struct Milestones {
    handshake: OnceLock<Result<Encoding, Error>>,
    end: OnceLock<Error>,
}

pub(super) enum Reply<T> {
    Answer(T),
    /// The server replied with an error, which is how some servers say that nothing is there.
    Declined,
    /// The server's state kept changing, so a later request may succeed.
    Unsettled,
}

/// The `initialize` request with untyped JSON, so that one malformed capability does not rule out a
/// server.
enum Initialize {}

impl Request for Initialize {
    type Params = Value;
    type Result = Value;
    const METHOD: &'static str = "initialize";
}

impl Connection {
    /// Starts the server and returns at once. The handshake continues in the background.
    pub fn open(
        command: Command,
        root: &Path,
        known: Option<&LanguageServer>,
        manifests: &[PathBuf],
    ) -> Result<Self, Fault> {
        let uri = Url::from_file_path(root)
            .map_err(|()| Fault::Absent(format!("{} has no URI", root.display())))?;
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let folders = json!([{"uri": uri, "name": name}]);
        let initialize_params = json!({
            "processId": std::process::id(),
            "clientInfo": {"name": "kg", "version": env!("CARGO_PKG_VERSION")},
            "rootUri": uri,
            "workspaceFolders": folders,
            "initializationOptions": known.map(|known| (known.options)(manifests)),
            "capabilities": capabilities(),
        });
        let (process, input, output) =
            Process::spawn(command).map_err(|cause| Fault::Absent(cause.to_string()))?;
        let (inbox, milestones) = (Inbox::default(), Arc::<Milestones>::default());
        inbox.status().is_loading = known.is_some_and(|known| known.reports_status);
        let (main_loop, socket) = MainLoop::new_client(|_| inbox.router(folders));
        let (reached, own_socket) = (Arc::clone(&milestones), socket.clone());
        thread::spawn(move || {
            let talk = async {
                let ended = main_loop.run(pipes::incoming(output), pipes::outgoing(input)).await;
                reached.end.get_or_init(|| ended.err().unwrap_or(Error::Eof));
            };
            let greet =
                async { reached.handshake.set(handshake(&own_socket, initialize_params).await) };
            let _ = block_on(join(talk, greet));
        });
        Ok(Self { inbox, socket, process, milestones })
    }

    /// Waits for the handshake, which settles how columns are counted.
    pub async fn encoding(&self, timeout: Duration) -> Result<Encoding, Fault> {
        let handshake = async {
            loop {
                match self.milestones.handshake.get() {
                    Some(Ok(encoding)) => return Ok(*encoding),
                    Some(Err(error)) => return Err(self.fault(error)),
                    None => Delay::new(POLL).await,
                }
            }
        };
        self.bounded(timeout, handshake).await?
    }

    pub async fn request<R: Request<Params: Clone>>(
        &self,
        params: R::Params,
        timeout: Duration,
    ) -> Result<Reply<R::Result>, Fault> {
        for pause in RETRY_PAUSES_MS {
            match self.bounded(timeout, self.socket.request::<R>(params.clone())).await? {
                Ok(answer) => return Ok(Reply::Answer(answer)),
                Err(Error::Response(error)) if is_passing(error.code) => {
                    Delay::new(Duration::from_millis(pause)).await;
                }
                Err(Error::Response(error)) => {
                    tracing::debug!("{} was declined: {error}", R::METHOD);
                    self.inbox.status().last_error.get_or_insert_with(|| quoted(&error.message));
                    return Ok(Reply::Declined);
                }
                Err(error) => return Err(self.fault(&error)),
            }
        }
        Ok(Reply::Unsettled)
    }

    /// If the server has gone, the next request says so.
    pub fn notify<N: Notification>(&self, params: N::Params) {
        let _ = self.socket.notify::<N>(params);
    }

    /// Checks the exit status as well as the output, since a child of the server may keep that
    /// output open.
    pub fn check_alive(&self) -> Result<(), Fault> {
        if self.milestones.end.get().is_none() && self.process.exit_status().is_none() {
            return Ok(());
        }
        Err(self.fault(&Error::Eof))
    }

    /// Waits for `work` until the time is up or the server has gone.
    async fn bounded<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Result<T, Fault> {
        let death = async {
            loop {
                Delay::new(POLL * 10).await;
                if let Err(fault) = self.check_alive() {
                    return fault;
                }
            }
        };
        match within(limit, select(std::pin::pin!(work), std::pin::pin!(death))).await {
            Some(Either::Left((outcome, _))) => Ok(outcome),
            Some(Either::Right((fault, _))) => Err(fault),
            None => Err(Fault::Slow(limit)),
        }
    }

    fn fault(&self, error: &Error) -> Fault {
        let described = |error: &Error| match error {
            Error::Response(refusal) => Some(Fault::Refused(quoted(&refusal.message))),
            Error::Deserialize(cause) => Some(Fault::Malformed(quoted(&cause.to_string()))),
            Error::Protocol(cause) => Some(Fault::Malformed(quoted(cause))),
            Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => {
                Some(Fault::Malformed(quoted(&cause.to_string())))
            }
            _ => None,
        };
        described(error).unwrap_or_else(|| {
            let (exit_report, clock) = (self.process.exit_report(), Instant::now());
            // Malformed output makes kg close the server's input. The server may then exit before
            // the main loop has reported the real cause, so wait for that.
            while self.milestones.end.get().is_none() && clock.elapsed() < SHUTDOWN_WAIT {
                thread::sleep(POLL);
            }
            self.milestones.end.get().and_then(described).unwrap_or(Fault::Stopped(exit_report))
        })
    }
}

impl Drop for Connection {
    /// Asks the server to shut down. Dropping the process then kills whatever is left.
    fn drop(&mut self) {
        if matches!(self.milestones.handshake.get(), Some(Ok(_)))
            && let Some(Ok(()) | Err(Error::Deserialize(_))) =
                block_on(within(SHUTDOWN_WAIT, self.socket.request::<Shutdown>(())))
        {
            self.notify::<Exit>(());
            self.process.wait(SHUTDOWN_WAIT);
        }
    }
}

async fn handshake(socket: &ServerSocket, initialize_params: Value) -> Result<Encoding, Error> {
    // Some servers wait for a change of configuration before they start. jdtls replaces its initial
    // settings with it, so the same settings are sent again.
    let settings =
        initialize_params["initializationOptions"].get("settings").cloned().unwrap_or(json!({}));
    let reply = socket.request::<Initialize>(initialize_params).await?;
    let Some(capabilities) = reply["capabilities"].as_object() else {
        return Err(Error::Protocol(format!("its reply to `initialize` was {reply}")));
    };
    socket.notify::<Initialized>(InitializedParams {})?;
    socket.notify::<DidChangeConfiguration>(DidChangeConfigurationParams { settings })?;
    Ok(match capabilities.get("positionEncoding").and_then(Value::as_str) {
        Some("utf-8") => Encoding::Utf8,
        _ => Encoding::Utf16,
    })
}

fn capabilities() -> Value {
    json!({
        "general": {"positionEncodings": ["utf-8", "utf-16"]},
        "window": {"workDoneProgress": true},
        "workspace": {
            "workspaceFolders": true,
            "didChangeWatchedFiles": {"dynamicRegistration": true},
        },
        "textDocument": {
            "definition": {"linkSupport": true},
            "hover": {"contentFormat": ["plaintext", "markdown"]},
            // Declaring this stops servers from computing diagnostics that kg never asks for.
            "diagnostic": {"dynamicRegistration": true},
        },
        "experimental": {"serverStatusNotification": true},
    })
}

fn is_passing(code: ErrorCode) -> bool {
    matches!(
        code,
        ErrorCode::CONTENT_MODIFIED
            | ErrorCode::SERVER_CANCELLED
            | ErrorCode::REQUEST_CANCELLED
            | ErrorCode::SERVER_NOT_INITIALIZED
    )
}
