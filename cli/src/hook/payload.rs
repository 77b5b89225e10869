//! Reads what each client sends to a hook. Clients also run each other's hook files, so the payload
//! has to show whose it is.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use kg_actions::Moment;
use kg_queries::root_around;
use serde_json::Value;

/// Claude Code, Cursor and Gemini CLI name their project in this.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// VS Code and Cline run a hook after every tool. These are the ones that change a file.
const EDITING_TOOLS: [&str; 15] = [
    "Edit",
    "MultiEdit",
    "Write",
    "apply_patch",
    "create",
    "create_file",
    "edit",
    "edit_notebook_file",
    "editor",
    "insert_edit_into_file",
    "multi_replace_string_in_file",
    "replace_in_file",
    "replace_string_in_file",
    "str_replace_editor",
    "write_to_file",
];

pub(super) struct Payload(Value);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dialect {
    /// Codex has the same.
    ClaudeCode,
    Cline,
    Cursor,
    Gemini,
    Vscode,
}

impl Payload {
    pub fn read(mut input: impl Read) -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(Self(serde_json::from_str(text.trim_start_matches('\u{feff}'))?))
    }

    pub fn dialect(&self) -> Dialect {
        let has = |key| self.0.get(key).is_some();
        match self.event() {
            _ if has("hookName") => Dialect::Cline,
            _ if has("cursor_version") => Dialect::Cursor,
            "beforeSubmitPrompt" | "postToolUse" | "stop" => Dialect::Cursor,
            "BeforeAgent" | "AfterTool" | "AfterAgent" => Dialect::Gemini,
            // Codex refuses a reply with keys that it does not know.
            _ if has("turn_id") => Dialect::ClaudeCode,
            _ if has("timestamp") || has("hookEventName") => Dialect::Vscode,
            _ => Dialect::ClaudeCode,
        }
    }

    /// `None` where kg has nothing to do.
    pub fn moment(&self) -> Option<Moment> {
        match self.event() {
            "UserPromptSubmit" | "beforeSubmitPrompt" | "BeforeAgent" | "prompt_submit"
            | "SessionStart" => Some(Moment::Prompt),
            "PostToolUse" | "postToolUse" | "AfterTool" | "tool_result" => {
                let tool = self.text(&["/tool_name", "/toolName", "/postToolUse/toolName"]);
                let is_edit = !matches!(self.dialect(), Dialect::Vscode | Dialect::Cline)
                    || tool.is_some_and(|tool| EDITING_TOOLS.contains(&tool));
                is_edit.then_some(Moment::Edit)
            }
            "Stop" | "stop" | "AfterAgent" => {
                let is_again = self.0["stop_hook_active"] == true
                    || self.0["loop_count"].as_u64().is_some_and(|count| count > 0);
                let is_completed = self.text(&["/status"]).is_none_or(|it| it == "completed");
                is_completed.then_some(if is_again { Moment::FinishAgain } else { Moment::Finish })
            }
            _ => None,
        }
    }

    /// Where a client names none, its sessions share one record.
    pub fn session(&self) -> &str {
        self.text(&["/conversation_id", "/session_id", "/sessionId", "/taskId"]).unwrap_or_default()
    }

    /// The checkout that the agent works in. A relative `named` starts at the client's project.
    pub fn root(&self, named: Option<&Path>) -> PathBuf {
        let current = self.text(&["/cwd"]).map(PathBuf::from);
        let variable = env::var_os(PROJECT_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let workspace = self.workspace();
        // The agent may have moved into a worktree of its own, while its project stays as it was.
        let worktree = current.as_deref().filter(|_| workspace.is_none()).map(root_around);
        let project = workspace.or(variable).or(current).unwrap_or_else(|| ".".into());
        match named {
            Some(named) => project.join(named),
            None => worktree.filter(|it| is_linked(it)).unwrap_or_else(|| root_around(&project)),
        }
    }

    /// Of several open folders, the one with the edited file, and else the first.
    fn workspace(&self) -> Option<PathBuf> {
        let listed = self.0.get("workspace_roots").or(self.0.get("workspaceRoots"))?.as_array()?;
        let mut folders = listed.iter().filter_map(Value::as_str).map(Path::new);
        let file = self.text(&["/tool_input/file_path", "/postToolUse/parameters/path"]);
        let holds_file = |folder: &&Path| file.is_some_and(|it| Path::new(it).starts_with(folder));
        folders.clone().find(holds_file).or(folders.next()).map(PathBuf::from)
    }

    fn event(&self) -> &str {
        self.text(&["/hook_event_name", "/hookEventName", "/hookName"]).unwrap_or_default()
    }

    /// The first of these fields that holds any text.
    fn text(&self, pointers: &[&str]) -> Option<&str> {
        pointers.iter().find_map(|it| self.0.pointer(it)?.as_str().filter(|it| !it.is_empty()))
    }
}

/// Whether `git worktree add` made it. A submodule has such a file too, with another path.
fn is_linked(top: &Path) -> bool {
    fs::read_to_string(top.join(".git")).is_ok_and(|it| it.contains("/worktrees/"))
}
