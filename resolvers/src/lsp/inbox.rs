//! Handles the requests and notifications that a server sends. Each request gets a reply, and no
//! notification ends the session.

use std::collections::HashSet;
use std::future::ready;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_lsp::router::Router;
use async_lsp::{ErrorCode, ResponseError};
use serde_json::{Value, json};

use super::fault::quoted;

/// Progress that has been silent this long is ignored, because gopls reports an error as progress
/// that never ends.
const MAX_PROGRESS_SILENCE: Duration = Duration::from_secs(10);
const ERROR_MESSAGE_TYPE: u8 = 1;

#[derive(Clone, Default)]
pub(super) struct Inbox(Arc<Mutex<ServerStatus>>);

#[derive(Default)]
pub(super) struct ServerStatus {
    /// Whether the server says that it is loading. Most servers never report that.
    pub is_loading: bool,
    /// How often it has said that it is loading.
    pub loads: u64,
    /// The last error that it wanted the user to see.
    pub last_error: Option<String>,
    tasks: HashSet<String>,
    last_progress: Option<Instant>,
}

impl Inbox {
    pub fn status(&self) -> MutexGuard<'_, ServerStatus> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `folders` is the reply to a request for the workspace's folders.
    pub fn router(&self, folders: Value) -> Router<Self> {
        let mut router = Router::new(self.clone());
        router.unhandled_request(move |_, request| {
            ready(reply(&request.method, &request.params, &folders))
        });
        router.unhandled_notification(|inbox, notification| {
            inbox.status().take_in(&notification.method, &notification.params);
            ControlFlow::Continue(())
        });
        router
    }
}

impl ServerStatus {
    pub fn is_busy(&self) -> bool {
        let is_recent = self.last_progress.is_some_and(|at| at.elapsed() < MAX_PROGRESS_SILENCE);
        self.is_loading || (is_recent && !self.tasks.is_empty())
    }

    fn take_in(&mut self, method: &str, params: &Value) {
        let message = params["message"].as_str().map(quoted);
        match method {
            "$/progress" => {
                self.last_progress = Some(Instant::now());
                match params["value"]["kind"].as_str() {
                    Some("begin") => self.tasks.insert(params["token"].to_string()),
                    Some("end") => self.tasks.remove(&params["token"].to_string()),
                    _ => false,
                };
            }
            "experimental/serverStatus" => {
                self.is_loading = params["quiescent"] == false;
                self.loads += u64::from(self.is_loading);
                self.last_error = message;
            }
            "language/status" if params["type"] == "ServiceReady" => self.is_loading = false,
            "language/status" if params["type"] == "Error" => {
                (self.is_loading, self.last_error) = (false, message);
            }
            "window/showMessage" if params["type"] == ERROR_MESSAGE_TYPE => {
                self.last_error = message;
            }
            _ => {}
        }
    }
}

fn reply(method: &str, params: &Value, folders: &Value) -> Result<Value, ResponseError> {
    Ok(match method {
        "workspace/configuration" => {
            vec![Value::Null; params["items"].as_array().map_or(0, Vec::len)].into()
        }
        "workspace/workspaceFolders" => folders.clone(),
        "workspace/applyEdit" => json!({"applied": false, "failureReason": "kg changes no file"}),
        "window/showDocument" => json!({"success": false}),
        "client/registerCapability"
        | "client/unregisterCapability"
        | "window/workDoneProgress/create"
        | "window/showMessageRequest" => Value::Null,
        _ if method.ends_with("/refresh") => Value::Null,
        _ => return Err(ResponseError::new(ErrorCode::METHOD_NOT_FOUND, method)),
    })
}
