//! A Neo4j server of its own on loopback, loaded from `kg export`.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::kg::Kg;

const START_TIMEOUT: Duration = Duration::from_secs(300);
/// Neo4j gives up on a generated query after this long, and a longer reply is not read.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REPLY_BYTES: u64 = 1 << 19;
const SETTINGS: &str = "\
server.default_listen_address=127.0.0.1
server.default_advertised_address=127.0.0.1
server.bolt.enabled=false
server.directories.import=import
server.memory.pagecache.size=256m
dbms.security.auth_enabled=false
dbms.usage_report.enabled=false
db.transaction.monitor.check.interval=500ms
db.memory.transaction.max=512m
";

/// The names of the columns, and the rows.
type Table = (Vec<String>, Vec<Vec<Value>>);

pub struct Neo4j {
    child: Child,
    url: String,
    agent: ureq::Agent,
    home: TempDir,
}

impl Neo4j {
    pub fn loaded(kg: &Kg, root: &Path) -> Result<Self> {
        let mut neo4j = Self::start()?;
        let folder = neo4j.home.path().join("import/export");
        let mut export = kg.command(root);
        let exported = export.args(["export", "--format=neo4j", "--out"]).arg(&folder).output()?;
        ensure!(exported.status.success(), "{}", String::from_utf8_lossy(&exported.stderr));
        neo4j.wait()?;
        let params = Map::from_iter([("folder".to_owned(), json!("file:///export"))]);
        for statement in fs::read_to_string(folder.join("load.cypher"))?.split_terminator(";\n") {
            let loaded = neo4j.run(statement, &params, START_TIMEOUT)?;
            loaded.map_err(|error| anyhow!("cannot load the export: {error}"))?;
        }
        Ok(neo4j)
    }

    /// The inner error is about this query alone.
    pub fn ask(&self, query: &str, params: &Map<String, Value>) -> Result<Result<Table, String>> {
        self.run(query, params, QUERY_TIMEOUT)
    }

    fn run(
        &self,
        query: &str,
        params: &Map<String, Value>,
        timeout: Duration,
    ) -> Result<Result<Table, String>> {
        let body = json!({"statements": [{"statement": query, "parameters": params}]});
        let request = self.agent.post(&self.url).content_type("application/json");
        let request = request.header("max-execution-time", timeout.as_millis().to_string());
        let reply = request.send(body.to_string())?.into_body().into_with_config();
        let mut reply: Value = match reply.limit(MAX_REPLY_BYTES).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => return Ok(Err("too many rows".into())),
            bytes => serde_json::from_slice(&bytes?)?,
        };
        if let Some(error) = reply["errors"][0]["message"].as_str() {
            return Ok(Err(error.lines().next().unwrap_or_default().to_owned()));
        }
        let mut result = reply["results"][0].take();
        let data = result["data"].as_array_mut().into_iter().flatten();
        let rows = data.map(|it| serde_json::from_value(it["row"].take()));
        let rows = rows.collect::<Result<_, _>>()?;
        Ok(Ok((serde_json::from_value(result["columns"].take())?, rows)))
    }

    fn start() -> Result<Self> {
        let home = TempDir::new()?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let settings = format!("{SETTINGS}server.http.listen_address={address}\n");
        fs::write(home.path().join("neo4j.conf"), settings)?;
        let log = File::create(home.path().join("output"))?;
        let mut server = Command::new("neo4j-server");
        server.arg("--home-dir").arg(home.path()).arg("--config-dir").arg(home.path());
        let child = server.stdout(log.try_clone()?).stderr(log).spawn();
        let child = child.context("cannot run neo4j-server; see `scripts/install-tools neo4j`")?;
        let agent = ureq::Agent::config_builder().proxy(None).build().into();
        Ok(Self { child, url: format!("http://{address}/db/neo4j/tx/commit"), agent, home })
    }

    fn wait(&mut self) -> Result<()> {
        let started = Instant::now();
        while !matches!(self.ask("RETURN 1", &Map::new()), Ok(Ok(_))) {
            ensure!(
                self.child.try_wait()?.is_none() && started.elapsed() < START_TIMEOUT,
                "Neo4j did not start:\n{}",
                fs::read_to_string(self.home.path().join("output"))?
            );
            sleep(Duration::from_millis(500));
        }
        Ok(())
    }
}

impl Drop for Neo4j {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
