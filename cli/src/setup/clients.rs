//! Where each client keeps its MCP servers, and how it describes one.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use kg_queries::root_around;
use kg_reply::{Error, ErrorKind};
use serde_json::{Value, json};

/// Cursor and VS Code put the open folder in its place.
const WORKSPACE: &str = "${workspaceFolder}";
/// Codex hides all but a few variables from a server. Without these, it would not find the evidence
/// and the settings that kg has in a shell.
const VARIABLES: [&str; 5] =
    ["KG_HOME", "KG_EMBED_API_KEY", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
    Cline,
    Opencode,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Scope {
    Project,
    User,
}

pub(super) struct Place {
    client: Client,
    pub scope: Scope,
    pub file: PathBuf,
    /// The key that holds the servers.
    pub section: &'static str,
}

impl Client {
    pub fn place(self, scope: Option<Scope>, root: &Path) -> Result<Place, Error> {
        let (scope, file) = match (scope, self.project_file(root)) {
            (None | Some(Scope::Project), Some(file)) => (Scope::Project, file),
            (Some(Scope::Project), None) => {
                return Err(Error::new(
                    ErrorKind::BadRequest,
                    "this client has no file in a checkout",
                )
                .with_advice("leave --scope out"));
            }
            _ => (
                Scope::User,
                self.user_file().ok_or_else(|| {
                    Error::new(ErrorKind::Failed, "there is no home folder").with_advice("set HOME")
                })?,
            ),
        };
        let section = match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            Self::Opencode => "mcp",
            _ => "mcpServers",
        };
        Ok(Place { client: self, scope, file, section })
    }

    /// The file of instructions that it reads.
    pub fn note_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => "CLAUDE.md",
            Self::Gemini => "GEMINI.md",
            _ => "AGENTS.md",
        }
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::ClaudeCode => "start Claude Code here, and approve the server if it asks",
            Self::ClaudeDesktop => "quit Claude Desktop and start it again",
            Self::Codex => {
                "start Codex here; it reads a checkout's file once you trust the checkout"
            }
            Self::Cursor => "turn kg on in Cursor's MCP settings",
            Self::Vscode => "in VS Code, run `MCP: List Servers` and start kg",
            Self::Gemini => "start Gemini CLI here; `/mcp` lists the tools",
            Self::Cline => "Cline's MCP panel now lists kg",
            Self::Opencode => "start OpenCode here; `opencode mcp list` shows the server",
        }
    }

    fn project_file(self, root: &Path) -> Option<PathBuf> {
        Some(match self {
            Self::ClaudeCode => root.join(".mcp.json"),
            Self::Codex => root.join(".codex/config.toml"),
            Self::Cursor => root.join(".cursor/mcp.json"),
            Self::Vscode => root.join(".vscode/mcp.json"),
            Self::Gemini => root.join(".gemini/settings.json"),
            Self::Opencode => opencode_file(root),
            Self::ClaudeDesktop | Self::Cline => return None,
        })
    }

    fn user_file(self) -> Option<PathBuf> {
        let (home, native) =
            (env::home_dir()?, etcetera::base_strategy::choose_native_strategy().ok()?);
        // On macOS, desktop apps keep their settings in Application Support.
        let apps = if cfg!(target_os = "macos") { native.data_dir() } else { native.config_dir() };
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        Some(match self {
            Self::ClaudeCode => variable("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::ClaudeDesktop => apps.join("Claude/claude_desktop_config.json"),
            Self::Codex => {
                variable("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml")
            }
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => apps.join("Code/User/mcp.json"),
            Self::Gemini => {
                variable("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json")
            }
            Self::Opencode => opencode_file(
                &variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config")).join("opencode"),
            ),
            Self::Cline => variable("CLINE_MCP_SETTINGS_PATH").unwrap_or_else(|| {
                let named =
                    variable("CLINE_DATA_DIR").or(variable("CLINE_DIR").map(|it| it.join("data")));
                let [shared, in_editor] = [
                    named.clone().unwrap_or(home.join(".cline/data")),
                    apps.join("Code/User/globalStorage/saoudrizwan.claude-dev"),
                ]
                .map(|folder| folder.join("settings/cline_mcp_settings.json"));
                if named.is_none() && in_editor.exists() && !shared.exists() {
                    in_editor
                } else {
                    shared
                }
            }),
        })
    }
}

impl Place {
    pub fn entry(&self, root: &Path) -> Value {
        let mut command = vec![program(self.scope), "mcp".into()];
        let root = match self.client {
            // It cannot fill that in outside a workspace's own file, and names its folders as roots.
            Client::Vscode if self.scope == Scope::User => None,
            Client::Cursor | Client::Vscode => Some(WORKSPACE.to_owned()),
            // They start a server in a folder of their own.
            Client::ClaudeDesktop | Client::Cline => Some(root.display().to_string()),
            // The client starts kg beside the file, and kg would take the whole repository.
            _ if self.scope == Scope::Project && root_around(root) != root => Some(".".to_owned()),
            _ => None,
        };
        command.extend(root.into_iter().flat_map(|root| ["--root".to_owned(), root]));
        match self.client {
            Client::Opencode => json!({"type": "local", "command": command}),
            Client::ClaudeCode | Client::Cursor | Client::Vscode => {
                json!({"type": "stdio", "command": command[0], "args": command[1..]})
            }
            Client::Codex => {
                json!({"command": command[0], "args": command[1..], "env_vars": VARIABLES})
            }
            _ => json!({"command": command[0], "args": command[1..]}),
        }
    }
}

/// A checkout's file is shared with others, so it gets the bare name if that finds this kg. A
/// desktop app lacks the shell's `PATH`.
pub(super) fn program(scope: Scope) -> String {
    let Ok(own) = env::current_exe() else { return "kg".into() };
    let on_path = kg_on_path().filter(|it| is_this_program(it));
    // `uvx` puts its cache on PATH for one run only.
    let is_cached = own
        .ancestors()
        .any(|it| it.file_name().is_some_and(|it| it.to_string_lossy().starts_with("archive-v")));
    match on_path {
        Some(_) if scope == Scope::Project && !is_cached => "kg".into(),
        found => found.unwrap_or(own).display().to_string(),
    }
}

fn opencode_file(folder: &Path) -> PathBuf {
    Some(folder.join("opencode.jsonc"))
        .filter(|it| it.exists())
        .unwrap_or(folder.join("opencode.json"))
}

pub(super) fn kg_on_path() -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let candidates =
        env::split_paths(&folders).map(|it| it.join(format!("kg{}", env::consts::EXE_SUFFIX)));
    candidates.filter(|it| it.is_absolute()).find(|it| it.is_file())
}

pub(super) fn is_this_program(path: &Path) -> bool {
    let own = env::current_exe().and_then(|it| it.canonicalize());
    own.is_ok_and(|own| path.canonicalize().is_ok_and(|it| it == own))
}
