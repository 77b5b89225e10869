//! A language server for injecting faults. It is a thread of the test, and the process that kg
//! starts only joins its standard streams to two named pipes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::repo::Repo;

/// It fills standard error first, and leaves a child that ignores its input and all polite signals.
const RELAY: &str = r#"
head -c 200000 /dev/zero | tr '\0' ' ' >&2
echo 'out of cheese' >&2
(trap '' HUP INT TERM; exec sleep 600) >/dev/null 2>&1 &
echo $$ $! >>"$1/pids"
exec 3<&0
cat <&3 >"$1/in" 2>/dev/null &
exec cat "$1/out"
"#;

/// Only so that a failing test ends.
pub const NEVER: Duration = Duration::from_secs(120);

pub struct Fake {
    /// The value for `--lsp`.
    pub command: String,
    folder: PathBuf,
    heard: Receiver<Value>,
}

/// What to do about a request.
pub enum Act {
    /// As a sound server would.
    Serve,
    Reply(Value),
    Fail(i32),
    Ignore,
    /// Writes this, and then serves.
    Preface(String),
    Exit,
}

impl Fake {
    /// `script` gets each request, and for one about a position the name there.
    pub fn start(
        repo: &Repo,
        mut script: impl FnMut(&Value, &str) -> Act + Send + 'static,
    ) -> Self {
        let folder = repo.user_home().join("fake");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("relay"), RELAY).unwrap();
        let made = Command::new("mkfifo").args(["in", "out"]).current_dir(&folder).status();
        assert!(made.unwrap().success());
        let ((hear, heard), pipes, root) = (mpsc::channel(), folder.clone(), repo.root());
        std::thread::spawn(move || {
            while let Ok(input) = File::open(pipes.join("in")) {
                let mut output = File::options().write(true).open(pipes.join("out")).unwrap();
                let mut input = BufReader::new(input);
                while let Some(message) = read(&mut input) {
                    let _ = hear.send(message.clone());
                    let act = match (message.get("id"), message["method"].as_str()) {
                        (Some(_), Some(_)) => script(&message, &name_in(&message)),
                        (None, Some("exit")) => Act::Exit,
                        _ => Act::Ignore,
                    };
                    let reply =
                        |key: &str, value: Value| frame(json!({"id": message["id"], key: value}));
                    let served = || reply("result", serve(&message, &root));
                    let bytes = match act {
                        Act::Serve => served(),
                        Act::Reply(result) => reply("result", result),
                        Act::Fail(code) => reply("error", json!({"code": code, "message": "no"})),
                        Act::Ignore => continue,
                        Act::Preface(text) => text + &served(),
                        Act::Exit => break,
                    };
                    let _ = output.write_all(bytes.as_bytes());
                }
                drop(output);
                let _ = input.read_to_end(&mut Vec::new());
            }
        });
        let command = format!("sh '{0}/relay' '{0}'", folder.display());
        Self { command, folder, heard }
    }

    /// What kg has sent since the last call.
    pub fn heard(&self) -> Vec<Value> {
        self.heard.try_iter().collect()
    }

    pub fn wait_for(&self, wanted: impl Fn(&Value) -> bool) {
        while !wanted(&self.heard.recv_timeout(NEVER).unwrap()) {}
    }

    /// Those of its processes, and their children, that have not ended.
    pub fn survivors(&self) -> Vec<String> {
        let is_running = |pid: &&str| {
            let state =
                Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
            state.trim_ascii().first().is_some_and(|&state| state != b'Z')
        };
        // On a busy machine, a short time-out can end it before it has written any.
        let pids = fs::read_to_string(self.folder.join("pids")).unwrap_or_default();
        pids.split_whitespace().filter(is_running).map(str::to_owned).collect()
    }
}

pub fn frame(mut message: Value) -> String {
    message["jsonrpc"] = json!("2.0");
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// The name at the position that a request is about. Empty for any other message.
pub fn name_in(message: &Value) -> String {
    let name = || {
        let (params, position) = (&message["params"], &message["params"]["position"]);
        let path = params["textDocument"]["uri"].as_str()?.strip_prefix("file://")?;
        let text = fs::read_to_string(path).ok()?;
        let line = text.lines().nth(position["line"].as_u64()? as usize)?;
        let rest = line.get(position["character"].as_u64()? as usize..)?;
        rest.split(|it: char| !it.is_alphanumeric()).next().map(str::to_owned)
    };
    name().unwrap_or_default()
}

/// Each name leads to its `def` or `class` in `store.py`, spelled as some servers spell a URI.
fn serve(request: &Value, root: &std::path::Path) -> Value {
    if request["method"] == "initialize" {
        return json!({"capabilities": {"definitionProvider": true}});
    }
    let (name, store) = (name_in(request), fs::read_to_string(root.join("store.py")).unwrap());
    let found = store.lines().enumerate().find_map(|(line, text)| {
        let declared = |word: &&str| text.trim_start().starts_with(&format!("{word} {name}"));
        ["def", "class"].iter().find(|word| !name.is_empty() && declared(word))?;
        let [start, end] = [0, name.len()]
            .map(|past| json!({"line": line, "character": text.find(&name).unwrap() + past}));
        let uri = format!("file://{}/%73tore.py", root.display());
        Some(json!({"uri": uri, "range": {"start": start, "end": end}}))
    });
    found.into()
}

fn read(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    input.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length:")?.trim().parse().ok()?];
    input.read_line(&mut header).ok()?;
    input.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
