//! `stats`, the log file and OpenTelemetry.

use serde_json::json;

use crate::mcp::client::Client;
use crate::repo::{Repo, Run, column};
use crate::service::serve;

const FILES: &str = "=== a.py\ndef secret_name(): ...\ndef user(): secret_name()";

#[test]
fn stats_count_the_questions_of_commands_and_servers() {
    let repo = Repo::new(FILES);
    let tokens = repo.json(&["callers", "secret_name"])["tokens"].take();
    repo.fails(&["callers", "nothing"]);
    Run::of(repo.command(&["callers", "user"]).env("KG_STATS", "false")).ok();
    Client::start(&repo, &[]).call("dead_code", json!({})).unwrap();
    let stats = repo.json(&["stats"])["results"].take();
    assert_eq!(column(&stats, "tool"), ["callers", "dead_code"]);
    let expected = json!([2, 1, tokens, repo.read("a.py").len() / 3]);
    assert_eq!(
        json!(["calls", "errors", "tokens", "file_tokens"].map(|it| &stats[0][it])),
        expected
    );
}

#[test]
fn the_log_file_and_the_collector_hear_of_phases_and_tools_and_of_no_name() {
    let (address, requests) = serve(|_| (200, json!("")));
    let repo = Repo::new(FILES);
    let run =
        repo.run(&["callers", "secret_name", "--log-file=../kg.log", "--otlp-endpoint", &address]);
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    let sent: String = requests.try_iter().collect();
    assert!(
        sent.starts_with("POST /v1/traces ") && sent.contains("application/x-protobuf"),
        "{sent}"
    );
    for told in [sent, repo.read("../kg.log")] {
        assert!(
            ["refresh", "link", "question", "callers"].iter().all(|it| told.contains(it)),
            "{told}"
        );
        assert!(!told.contains("secret_name"));
    }
    assert!(repo.fails(&["status", "--log-file=missing/kg.log"]).contains("cannot write the log"));
}

#[test]
fn a_collector_that_fails_costs_no_answer() {
    let (address, _) = serve(|_| (400, json!("")));
    let run = Repo::new(FILES).run(&["status", "--otlp-endpoint", &address]);
    assert!(run.stderr.contains("the spans were not exported"), "{run:?}");
    assert!(run.ok().contains("1 file"));
}
