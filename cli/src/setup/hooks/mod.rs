//! Where each client keeps its hooks, and how it describes one.

mod command;
mod json;

use std::path::{Path, PathBuf};
use std::{env, fs};

use kg_reply::{Error, ErrorKind};
use serde_json::{Value, json};

use super::clients::{Client, Scope, program};

/// Three times what `kg hook` allows itself, so that the client never has to end it.
const TIMEOUT_SECONDS: u64 = 30;
const SCRIPT_START: &str = "#!/bin/sh\n# `kg setup cline --remove` removes this file.\n";

/// One file of hooks.
pub(super) struct HookFile {
    pub path: PathBuf,
    pub scope: Scope,
    client: Client,
    command: String,
}

/// Empty for a client that runs no commands as hooks.
pub(super) fn files(client: Client, scope: Option<Scope>, root: &Path) -> Vec<HookFile> {
    let scope = scope.unwrap_or(Scope::Project);
    let base = match scope {
        Scope::Project => Some(root.to_owned()),
        Scope::User => env::home_dir(),
    };
    let Some(base) = base else { return Vec::new() };
    let moved = |name, usual: PathBuf| {
        let value = env::var_os(name).filter(|it| !it.is_empty() && scope == Scope::User);
        value.map_or(usual, PathBuf::from)
    };
    let scripts = |folder| ["UserPromptSubmit", "PostToolUse"].map(|it| base.join(folder).join(it));
    let paths = match (client, scope) {
        (Client::ClaudeCode, _) => {
            vec![moved("CLAUDE_CONFIG_DIR", base.join(".claude")).join("settings.json")]
        }
        (Client::Codex, _) => vec![moved("CODEX_HOME", base.join(".codex")).join("hooks.json")],
        (Client::Cursor, _) => vec![base.join(".cursor/hooks.json")],
        (Client::Gemini, _) => vec![moved("GEMINI_CLI_HOME", base).join(".gemini/settings.json")],
        (Client::Vscode, Scope::Project) => vec![base.join(".github/hooks/kg.json")],
        (Client::Vscode, Scope::User) => vec![base.join(".copilot/hooks/kg.json")],
        (Client::Cline, _) if cfg!(windows) => Vec::new(),
        (Client::Cline, Scope::Project) => scripts(".clinerules/hooks").into(),
        (Client::Cline, Scope::User) => scripts("Documents/Cline/Hooks").into(),
        (Client::ClaudeDesktop | Client::Opencode, _) => Vec::new(),
    };
    // As for the server, kg would otherwise take the whole repository.
    let is_subfolder = scope == Scope::Project && kg_queries::root_around(root) != root;
    let command = command::of(&program(scope), is_subfolder);
    let file = |path| HookFile { path, scope, client, command: command.clone() };
    paths.into_iter().map(file).collect()
}

pub(super) fn unsupported() -> Error {
    Error::new(ErrorKind::BadRequest, "this client cannot run kg as a hook").with_advice(
        "leave --hooks out; claude-code, codex, cursor, gemini, vscode and, except on Windows, cline can",
    )
}

pub(super) fn next_step(client: Client) -> Option<&'static str> {
    match client {
        Client::Codex => Some("Codex runs the hooks once you approve them in `/hooks`"),
        Client::Cline => Some(
            "turn hooks on in Cline's settings; it has none that could name the tests at the end of a turn",
        ),
        _ => None,
    }
}

impl HookFile {
    pub fn is_script(&self) -> bool {
        self.client == Client::Cline
    }

    /// A file without kg's hooks is none of its business, even if it cannot be parsed.
    pub fn mentions_kg(&self) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|text| command::is_in(&text))
    }

    /// Empty if nothing is left but what kg wrote.
    pub fn changed(&self, text: &str, is_wanted: bool) -> Result<String, String> {
        if !self.is_script() {
            let has_version = matches!(self.client, Client::Cursor | Client::Vscode);
            return match is_wanted {
                true => json::with_hooks(text, &self.entries(), &self.command, has_version),
                // Removing the file would leave the link dangling.
                false => json::without_hooks(text, !self.path.is_symlink()),
            };
        }
        let own = text.strip_prefix(SCRIPT_START).filter(|it| command::is_own(it.trim_end()));
        match (own, is_wanted) {
            (Some(_), false) => Ok(String::new()),
            (Some(present), true) if command::is_customised(present) => Ok(text.to_owned()),
            (None, _) if !is_wanted || command::is_in(text) => Ok(text.to_owned()),
            (None, _) if !text.is_empty() => {
                Err("it is a script of your own, which would have to run `kg hook`".into())
            }
            _ => Ok(format!("{SCRIPT_START}{}\n", self.command)),
        }
    }

    /// For the prompt, an edit and the end of a turn: the event, and what its list gains.
    fn entries(&self) -> [(&'static str, Value); 3] {
        let (command, timeout) = (&self.command, TIMEOUT_SECONDS);
        let usual = ["UserPromptSubmit", "PostToolUse", "Stop"];
        let hook = json!({"type": "command", "command": command, "timeout": timeout});
        let ([prompt, edit, finish], matcher, entry) = match self.client {
            Client::Cursor => (
                ["beforeSubmitPrompt", "postToolUse", "stop"],
                Some("Write|Delete"),
                json!({"command": command, "timeout": timeout}),
            ),
            Client::Vscode => (
                usual,
                None,
                json!({"type": "command", "command": command, "cwd": ".", "timeout": timeout}),
            ),
            Client::Gemini => (
                ["BeforeAgent", "AfterTool", "AfterAgent"],
                Some("write_file|replace"),
                json!({"hooks": [
                    {"name": "kg", "type": "command", "command": command, "timeout": timeout * 1000}
                ]}),
            ),
            Client::Codex => (usual, Some("apply_patch"), json!({"hooks": [hook]})),
            _ => (usual, Some("Edit|Write|MultiEdit|NotebookEdit"), json!({"hooks": [hook]})),
        };
        let matcher = matcher.map(|it| ("matcher".to_owned(), it.into()));
        let matched = matcher.into_iter().chain(entry.as_object().cloned().unwrap_or_default());
        [(prompt, entry.clone()), (edit, Value::Object(matched.collect())), (finish, entry)]
    }
}
