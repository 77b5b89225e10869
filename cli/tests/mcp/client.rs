//! `kg mcp` behind the official TypeScript SDK, which shares no code with the server.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::repo::{KG, Repo};

const MANIFEST: &str = include_str!("client/package.json");
const LOCK_FILE: &str = include_str!("client/package-lock.json");
const BRIDGE: &str = include_str!("client/bridge.js");
const NEEDS: &str = "the MCP tests need Node.js 18 or later, and npm with access to its registry";

pub struct Client {
    bridge: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    /// Starts `kg mcp ARGS` in the checkout.
    pub fn start(repo: &Repo, args: &[&str]) -> Self {
        Self::start_through(repo, Command::new(KG), args)
    }

    /// `kg` is a program, with its first arguments, that ends up running kg.
    pub fn start_through(repo: &Repo, kg: Command, args: &[&str]) -> Self {
        let mut node = repo.program("node");
        node.stderr(Stdio::inherit());
        Self::spawn(node, kg, args)
    }

    /// Starts `kg mcp ARGS` in the checkout, with one more variable for the client and the server.
    pub fn start_with(repo: &Repo, (name, value): (&str, &str), args: &[&str]) -> Self {
        let mut node = repo.program("node");
        node.env(name, value).stderr(Stdio::inherit());
        Self::spawn(node, Command::new(KG), args)
    }

    /// Starts a server that logs all that it can.
    pub fn start_logging(repo: &Repo) -> Self {
        let mut node = repo.program("node");
        node.env("KG_LOG", "trace").stderr(Stdio::null());
        Self::spawn(node, Command::new(KG), &[])
    }

    pub fn connect(repo: &Repo, url: &str, token: &str) -> Self {
        let mut node = repo.program("node");
        node.arg(installed_bridge()).args([url, token]).stderr(Stdio::inherit());
        Self::of(node)
    }

    fn spawn(mut node: Command, kg: Command, args: &[&str]) -> Self {
        node.arg(installed_bridge())
            .arg(kg.get_program())
            .args(kg.get_args())
            .arg("mcp")
            .args(args);
        Self::of(node)
    }

    fn of(mut node: Command) -> Self {
        let mut bridge = node.stdin(Stdio::piped()).spawn().expect(NEEDS);
        Self { replies: BufReader::new(bridge.stdout.take().unwrap()), bridge }
    }

    /// Does one of the `actions` in `bridge.js`. An error is one of the protocol.
    #[track_caller]
    pub fn act(&mut self, action: &str, call: Value) -> Result<Value, String> {
        let request = json!({"action": action, "call": call});
        writeln!(self.bridge.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let mut reply: Value = serde_json::from_str(&line).expect("the client could not connect");
        assert_eq!(reply["protocolErrors"], json!([]));
        reply["error"].as_str().map(str::to_owned).map_or_else(|| Ok(reply["result"].take()), Err)
    }

    /// The text of a tool's result, or of its error.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.act("call", json!({"name": tool, "arguments": arguments})).unwrap();
        // Some clients would show structured content in place of the text.
        assert_eq!(result.get("structuredContent"), None);
        assert_eq!(result["content"].as_array().unwrap().len(), 1);
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub fn identity(&mut self) -> Value {
        let read = self.act("resource", json!("kg://identity")).unwrap();
        serde_json::from_str(read["contents"][0]["text"].as_str().unwrap()).unwrap()
    }

    /// The envelope of a call that must succeed.
    #[track_caller]
    pub fn json(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["format"] = json!("json");
        serde_json::from_str(&self.call(tool, arguments).unwrap()).unwrap()
    }
}

impl Drop for Client {
    /// Waiting closes the bridge's input, on which it closes the server's.
    fn drop(&mut self) {
        let _ = self.bridge.wait();
    }
}

/// Installs the pinned SDK into Cargo's folder for tests, unless it is there already.
pub fn installed_bridge() -> &'static Path {
    static BRIDGE_FILE: OnceLock<PathBuf> = OnceLock::new();
    BRIDGE_FILE.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mcp-client");
        fs::create_dir_all(&folder).unwrap();
        let turn = File::create(folder.join("install.lock")).unwrap();
        turn.lock().unwrap();
        let holds = |path: &Path, text| fs::read_to_string(path).is_ok_and(|it| it == text);
        let installed = folder.join("node_modules/.installed-from");
        if !holds(&installed, LOCK_FILE) {
            fs::write(folder.join("package.json"), MANIFEST).unwrap();
            fs::write(folder.join("package-lock.json"), LOCK_FILE).unwrap();
            let mut npm = Command::new("npm");
            npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])
                .current_dir(&folder);
            let npm = npm.output().expect(NEEDS);
            assert!(npm.status.success(), "{NEEDS}\n{}", String::from_utf8_lossy(&npm.stderr));
            fs::write(installed, LOCK_FILE).unwrap();
        }
        let bridge = folder.join("bridge.js");
        if !holds(&bridge, BRIDGE) {
            fs::write(&bridge, BRIDGE).unwrap();
        }
        bridge
    })
}
