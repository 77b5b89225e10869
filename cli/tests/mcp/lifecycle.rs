//! How a server starts, survives and ends.

use serde_json::{Value, json};

use super::SHOP;
use super::client::Client;
use crate::repo::Repo;

#[test]
fn a_missing_root_is_a_tool_error_until_it_exists() {
    let repo = Repo::new("");
    let mut client = Client::start(&repo, &["--root", "later"]);
    for tool in ["status", "outline"] {
        let error = client.call(tool, json!({})).unwrap_err();
        assert!(error.contains("does not exist") && error.contains("--root"), "{error}");
    }
    repo.write("later/a.py", "def first(): pass\n");
    assert!(client.call("read", json!({"targets": ["first"]})).unwrap().contains("def first()"));
}

#[test]
fn the_server_exits_when_its_input_ends() {
    let repo = Repo::new(SHOP);
    assert_eq!(repo.ok(&["mcp"]), "");

    let client = json!({"name": "test", "version": "0"});
    let hello = json!({"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client});
    let frames = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    let output =
        repo.run_with_input(&["mcp"], &frames.map(|frame| format!("{frame}\n")).concat()).ok();
    let replies: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(replies[0]["result"]["protocolVersion"], "2024-11-05");
    assert!(replies[1]["result"]["tools"].is_array());
}

#[cfg(target_os = "linux")]
#[test]
fn cancelling_a_call_stops_its_query() {
    const ENDLESS: &str = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b \
                           UNWIND range(1, 100) AS c WITH a + b + c AS n WHERE n < 0 RETURN count(*)";
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let server = client.act("info", Value::Null).unwrap()["pid"].to_string();
    // A server runs a user's Cypher in a child process.
    let has_child = || {
        let stats = std::fs::read_dir("/proc").unwrap().flatten();
        let mut stats = stats.flat_map(|entry| std::fs::read_to_string(entry.path().join("stat")));
        stats.any(|stat| stat.rsplit(") ").next().unwrap().split(' ').nth(1) == Some(&server))
    };
    let comes_to = |wanted| {
        (0..6000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            has_child() == wanted
        })
    };

    let call = json!({"name": "cypher", "arguments": {"query": ENDLESS, "timeout": 0}});
    client.act("start", call).unwrap();
    assert!(comes_to(true));
    assert!(client.call("outline", json!({})).is_ok() && has_child());
    client.act("cancel", Value::Null).unwrap();
    assert!(comes_to(false));
    assert_eq!(client.json("cypher", json!({"query": "RETURN 1 AS one"}))["total"], 1);
}
