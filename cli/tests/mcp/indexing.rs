//! Answers while the index is being built.

use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};

use expect_test::expect;
use serde_json::{Value, json};

use super::SHOP;
use super::client::Client;
use crate::repo::{Repo, column, masked};

/// Indexes `repo`, then holds the writer's lock as a slow `kg index` would.
pub fn index_and_block_writers(repo: &Repo) -> File {
    let status = repo.json(&["index"]);
    let folder = status["results"][0]["index_folder"].as_str().unwrap();
    let lock = File::open(format!("{folder}/writer.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// Asks until the reply comes from a current graph.
fn once_current(client: &mut Client, tool: &str, arguments: Value) -> String {
    let replies = std::iter::repeat_with(|| client.call(tool, arguments.clone()));
    replies.take(10_000).flatten().find(|reply| !reply.contains("indexing")).unwrap()
}

#[test]
fn the_handshake_and_status_do_not_wait_for_the_first_index() {
    let repo = Repo::new(SHOP);
    let lock = index_and_block_writers(&repo);
    fs::remove_dir_all(repo.build_folder().join("snapshots")).unwrap();

    let mut patient = Client::start(&repo, &["--wait", "3600"]);
    assert_eq!(patient.act("info", Value::Null).unwrap()["server"]["name"], "kg");
    assert!(
        column(&patient.act("list", Value::Null).unwrap()["tools"], "name")
            .contains(&"read".into())
    );
    let status = patient.json("status", json!({}));
    assert_eq!(
        (&status["verdict"], &status["results"][0]["state"]),
        (&json!("degraded"), &json!("indexing"))
    );

    let mut hasty = Client::start(&repo, &["--wait", "0"]);
    let error = hasty.call("relations", json!({"target": "rate"})).unwrap_err();
    assert!(error.contains("still indexing") && error.contains("ask again"), "{error}");

    lock.unlock().unwrap();
    assert_eq!(patient.json("relations", json!({"target": "rate"}))["total"], 1);
}

#[test]
fn an_older_snapshot_gives_neither_stale_lines_nor_a_file_that_is_now_ignored() {
    let repo = Repo::new(SHOP);
    let _lock = index_and_block_writers(&repo);
    repo.write("tax.py", "def other(): ...\n\ndef rate():\n    return 3\n").remove("cart.py");
    let mut client = Client::start(&repo, &["--wait", "0"]);
    let hits = client.json("search", json!({"query": "rate"}));
    assert_eq!(
        (column(&hits["results"], "line"), &hits["verdict"]),
        (vec!["3".into()], &json!("degraded"))
    );
    assert_eq!(
        client.json("search", json!({"query": "...", "mode": "text"}))["results"][0]["symbol"],
        "other"
    );
    assert_eq!(
        column(&client.json("explore", json!({"task": "rate"}))["results"], "source"),
        ["def rate():\n    return 3"]
    );
    repo.write(".kgignore", "cart.py");
    let refusal = client.call("cypher", json!({"query": "MATCH (s:Symbol) RETURN s.signature"}));
    assert!(refusal.unwrap_err().contains("still indexing"), "the snapshot has an ignored file");
}

#[test]
fn past_the_wait_the_last_snapshot_answers_with_the_source_as_it_is_now() {
    let repo = Repo::new(SHOP);
    let lock = index_and_block_writers(&repo);
    repo.write("tax.py", "# moved\n\ndef rate():\n    return 3\n");
    repo.write(
        "cart.py",
        "from tax import rate\n\ndef new():\n    rate()\n\ndef total():\n    return rate()\n",
    );
    let mut client = Client::start(&repo, &["--wait", "0"]);

    expect![[r#"
        callers of rate  tax.py:3
        cart.py
          7 total  return rate()  syntax .__
        unresolved calls named rate: 0
        warning: indexing is under way, so this comes from the last snapshot; 2 files changed since: cart.py, tax.py
    "#]].assert_eq(&masked(&client.call("relations", json!({"target": "rate"})).unwrap()));
    let source = client.json("read", json!({"targets": ["rate"]}));
    assert_eq!(source["verdict"], "degraded");
    assert_eq!(column(&source["results"], "source"), ["def rate():\n    return 3"]);
    let outline = client.json("outline", json!({"paths": ["cart.py"]}));
    assert_eq!(column(&outline["results"], "name"), ["new", "total"]);
    let unknown = client.call("relations", json!({"target": "new"})).unwrap_err();
    assert!(unknown.contains("changed since: cart.py"), "{unknown}");

    lock.unlock().unwrap();
    expect![[r#"
        callers of rate  tax.py:3
        cart.py
          4 new    rate()         syntax .__
          7 total  return rate()  syntax .__
        unresolved calls named rate: 0
    "#]]
    .assert_eq(&masked(&once_current(&mut client, "relations", json!({"target": "rate"}))));
}

#[test]
fn three_servers_and_a_console_answer_while_kg_index_runs() {
    const EDITS: usize = 6;
    const CALLS: &str =
        "MATCH (:Symbol)-[c:CALLS]->(:Symbol {name: 'rate'}) RETURN count(c) AS calls;";
    let repo = Repo::new(SHOP);
    let (edits_ended, started) = (AtomicBool::new(false), std::sync::Barrier::new(5));

    // Each edit adds a caller, so every reader must see a count that only rises, up to the last.
    let watch = |count_callers: &mut dyn FnMut() -> u64| {
        started.wait();
        let mut seen = 1;
        loop {
            let is_last = edits_ended.load(Ordering::SeqCst);
            let count = count_callers();
            assert!(count >= seen, "{count} after {seen}");
            seen = count;
            if is_last {
                return assert_eq!(seen, 1 + EDITS as u64);
            }
        }
    };
    std::thread::scope(|scope| {
        for mut client in [(); 3].map(|()| Client::start(&repo, &["--wait", "600"])) {
            client.act("info", Value::Null).unwrap();
            scope.spawn(move || {
                watch(&mut || {
                    client.json("relations", json!({"target": "rate"}))["total"].as_u64().unwrap()
                })
            });
        }
        scope.spawn(|| {
            watch(&mut || {
                let csv = repo.run_with_input(&["cypher", "--format", "csv"], CALLS).ok();
                csv.lines().nth(1).unwrap().parse().unwrap()
            })
        });
        started.wait();
        let runs = (0..EDITS).map(|edit| {
            repo.write(format!("user_{edit}.py"), "from tax import rate\nrate()\n");
            repo.run(&["index"])
        });
        let runs: Vec<_> = runs.collect();
        edits_ended.store(true, Ordering::SeqCst);
        runs.into_iter().for_each(|run| drop(run.ok()));
    });
}

#[test]
fn a_client_that_asks_hears_what_the_index_is_busy_with() {
    let repo = Repo::new(SHOP);
    let lock = index_and_block_writers(&repo);
    repo.write("new.py", "def fresh(): ...");
    let mut client = Client::start(&repo, &["--tools=all", "--wait=0"]);
    let heard = client.act("progress", json!({"name": "index", "arguments": {}})).unwrap();
    assert_eq!(heard["message"], "waiting for another kg that is indexing this checkout");
    lock.unlock().unwrap();
    let status = client.json("index", json!({}));
    assert_eq!((&status["verdict"], &status["results"][0]["files"]), (&json!("ok"), &json!(3)));
}
