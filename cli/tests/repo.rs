//! A scratch checkout, and the real binary run on it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const KG: &str = env!("CARGO_BIN_EXE_kg");

/// These say where MCP clients keep their files and projects.
const OF_CLIENTS: [&str; 7] = [
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PROJECT_DIR",
    "CLINE_DATA_DIR",
    "CLINE_DIR",
    "CLINE_MCP_SETTINGS_PATH",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
];

pub struct Repo {
    /// Holds the checkout, `KG_HOME` and the user's home folder, side by side.
    scratch: PathBuf,
    _remove_on_drop: TempDir,
}

/// A finished run of `kg`.
#[derive(Debug)]
pub struct Run {
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Repo {
    /// In `files`, each line `=== path` starts a file.
    pub fn new(files: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let repo = Self { scratch: folder.path().canonicalize().unwrap(), _remove_on_drop: folder };
        fs::create_dir(repo.root()).unwrap();
        fs::create_dir(repo.user_home()).unwrap();
        for file in format!("\n{files}").split("\n=== ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            repo.write(path, format!("{}\n", text.trim_end_matches('\n')));
        }
        repo
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.join("checkout")
    }

    /// Holds the graphs and the caches that this build has made of the one checkout that is indexed.
    pub fn build_folder(&self) -> PathBuf {
        let only = |folder: PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
        only(only(self.kg_home().join("cache/indexes")).join("builds"))
    }

    pub fn kg_home(&self) -> PathBuf {
        self.scratch.join("kg-home")
    }

    /// What `kg` takes for the user's home folder.
    pub fn user_home(&self) -> PathBuf {
        self.scratch.join("home")
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn remove(&self, relative: impl AsRef<Path>) -> &Self {
        fs::remove_file(self.path(relative)).unwrap();
        self
    }

    /// `kg ARGS`, set to run in the checkout with no input.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(KG);
        command.args(args);
        command
    }

    /// Any program, with the folder and the environment that `kg` gets.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env("KG_HOME", self.kg_home());
        command.env("HOME", self.user_home()).env_remove("XDG_CONFIG_HOME");
        for (name, _) in std::env::vars_os() {
            let is_own = name.to_str().is_some_and(|it| it.starts_with("KG_") && it != "KG_HOME");
            if is_own || OF_CLIENTS.iter().any(|it| name == *it) {
                command.env_remove(name);
            }
        }
        // Set when the tests run from a git hook, where they name the developer's own repository.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Run {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // `kg` may exit before it has read everything.
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap().into()
        })
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).ok()
    }

    /// The envelope of a run that must succeed. Adds `--format json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--format", "json"], args].concat())).unwrap()
    }

    /// The standard error of a run that must exit with status 2.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        self.run(args).failed()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn failed(self) -> String {
        assert_eq!(self.code, Some(2), "{self:#?}");
        self.stderr
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// The field `name` of each object in `list`, as text.
pub fn column(list: &Value, name: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[name])).collect()
}

/// `text` without the digits of its confidences, which move whenever the rules are scored again.
pub fn masked(text: &str) -> String {
    let mut parts = text.split("syntax .");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| format!("{text}syntax .__{}", &part[2..]))
}
