//! Git's history and the metrics, through a server that stays up.

use std::fs::File;

use serde_json::json;

use super::SHOP;
use super::client::Client;
use crate::history::Tracked;
use crate::repo::column;

#[test]
fn a_server_sees_each_new_commit() {
    let repo = Tracked::new(SHOP);
    let mut client = Client::start(&repo, &["--wait", "3600"]);
    let commits = json!({"query": "MATCH (c:Commit) RETURN count(*) AS n"});
    assert_eq!(client.json("cypher", commits.clone())["results"][0]["n"], 1);

    repo.edit("tax.py", "2", "3").record("raise");
    let hotspots = client.json("hotspots", json!({"days": 7, "by": "file", "path": "*.py"}));
    assert_eq!(column(&hotspots["results"], "commits"), ["2", "1"]);
    assert_eq!(hotspots["history"]["newly_read"], 1);
    assert_eq!(client.json("cypher", commits)["results"][0]["n"], 2);

    let related = client.json("metrics", json!({"target": "rate"}));
    assert_eq!(column(&related["results"], "name"), ["total"]);
    assert_eq!(related, repo.json(&["metrics", "related", "rate"]));
}

#[test]
fn a_slow_history_holds_up_neither_other_questions_nor_a_server() {
    let repo = Tracked::new(SHOP);
    repo.ok(&["hotspots"]);
    let lock = File::open(repo.build_folder().join("history/writer.lock")).unwrap();
    lock.lock().unwrap();
    repo.edit("tax.py", "2", "3").record("raise");
    assert_eq!(repo.json(&["callers", "rate"])["total"], 1);

    let mut client = Client::start(&repo, &["--wait", "0"]);
    let waiting = client.json("hotspots", json!({}));
    assert_eq!([&waiting["verdict"], &waiting["history"]["state"]], ["degraded", "reading"]);

    lock.unlock().unwrap();
    let answers = std::iter::repeat_with(|| client.json("hotspots", json!({})));
    let ready = answers.take(10_000).find(|answer| answer["verdict"] == "ok").unwrap();
    assert_eq!(column(&ready["results"], "commits"), ["2", "1"]);
}
