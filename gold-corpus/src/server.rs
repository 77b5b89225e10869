//! An MCP server on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut server = Self { child, input, output: BufReader::new(output) };
        let client = json!({"name": "gold-corpus", "version": env!("CARGO_PKG_VERSION")});
        server.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        writeln!(
            server.input,
            "{}",
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
        )?;
        Ok(server)
    }

    pub fn ask(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(result["isError"] != true, "{tool} failed: {text}");
        Ok(text.to_owned())
    }

    /// The reply of a tool in JSON.
    pub fn json(&mut self, tool: &str, mut arguments: Value) -> Result<Value> {
        arguments["format"] = json!("json");
        Ok(serde_json::from_str(&self.ask(tool, arguments)?)?)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.input.write_all(format!("{request}\n").as_bytes())?;
        let mut reply = Value::Null;
        // Notifications have no id.
        while reply["id"].is_null() {
            let mut line = String::new();
            self.output.read_line(&mut line)?;
            reply = serde_json::from_str(&line).context("the server gave no reply")?;
        }
        ensure!(reply["error"].is_null(), "{method} failed: {}", reply["error"]);
        Ok(reply["result"].take())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
