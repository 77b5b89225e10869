//! Times warm questions, as an agent meets them: over MCP, with the check for changes.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::kg::Kg;
use crate::report::{cells, columns};

/// Each question is asked about this many functions, spread evenly over those that have callers.
const SAMPLES: usize = 100;

#[derive(clap::Args)]
pub struct Latency {
    /// The checkout to ask about
    folder: PathBuf,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
}

struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Latency {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let kg = Kg::new(&self.kg)?;
        let mut command = kg.command(&self.folder);
        command.args(["mcp", "--wait", "3600"]);
        let mut server =
            Server::start(&mut command).context("cannot start kg; name it with --kg")?;
        let query = "MATCH (s:Symbol)<-[e:CALLS]-() RETURN s.id AS id, count(e) AS calls ORDER BY calls DESC, id";
        let called =
            server.ask("cypher", json!({"query": query, "format": "json", "budget": 0}))?;
        let called: Value = serde_json::from_str(&called)?;
        let ids: Vec<_> =
            called["results"].as_array().into_iter().flatten().map(|row| &row["id"]).collect();
        ensure!(ids.len() >= SAMPLES, "{} has too few calls to time", self.folder.display());

        let spread =
            || ids.iter().skip(ids.len() / SAMPLES / 2).step_by(ids.len() / SAMPLES).take(SAMPLES);
        let same = |arguments: Value| vec![arguments; SAMPLES / 10];
        let questions = [
            ("callers", "relations", spread().map(|id| json!({"target": id})).collect()),
            ("callers of the hub", "relations", same(json!({"target": ids[0]}))),
            (
                "impact, depth 3",
                "blast_radius",
                spread().map(|id| json!({"targets": [id]})).collect(),
            ),
            ("cycles among files", "cycles", same(json!({}))),
            ("cycles among functions", "cycles", same(json!({"among": "functions"}))),
            ("dead code", "dead_code", same(json!({}))),
        ];
        // An empty target is refused right after the check for changes.
        let only_a_check = json!({"name": "relations", "arguments": {"target": ""}});
        let mut lines =
            vec![cells(&["question", "median ms", "worst ms", "check ms", "median - check"])];
        for (name, tool, calls) in questions {
            server.ask(tool, calls[0].clone())?;
            let (mut wholes, mut checks) = (Vec::new(), Vec::new());
            for arguments in calls {
                checks.push(milliseconds(|| server.request("tools/call", only_a_check.clone()))?);
                wholes.push(milliseconds(|| server.ask(tool, arguments))?);
            }
            let [whole, check] = [&mut wholes, &mut checks].map(|times| {
                times.sort_by(f64::total_cmp);
                times[times.len() / 2]
            });
            let figures = [whole, wholes[wholes.len() - 1], check, whole - check];
            lines.push([&[name.to_owned()], &figures.map(|it| format!("{it:.1}"))[..]].concat());
        }
        columns(&lines, out)?;
        Ok(())
    }
}

impl Server {
    fn start(command: &mut Command) -> Result<Self> {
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

    fn ask(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(result["isError"] != true, "{tool} failed: {text}");
        Ok(text.to_owned())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        let mut reply: Value = serde_json::from_str(&line).context("kg gave no reply")?;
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

fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let clock = Instant::now();
    work().map(|_| clock.elapsed().as_secs_f64() * 1e3)
}
