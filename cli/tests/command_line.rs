//! Flags, streams and exit statuses.

use std::io::pipe;

use kg_queries::SHIPPED;
use serde_json::{Value, json};

use crate::repo::{Repo, Run};

const FILES: &str = "=== app/a.py\ndef one(): two()\ndef two(): ...\n=== b.py\ndef three(): ...";

#[test]
fn global_flags_go_before_or_after_the_command() {
    let repo = Repo::new(FILES);
    let before = repo.ok(&["--root", "app", "--format", "json", "callers", "two"]);
    assert_eq!(before, repo.ok(&["callers", "two", "--format", "json", "--root", "app"]));
    assert!(before.contains("\"a.py::one#function\""), "{before}");
}

#[test]
fn the_last_of_a_repeated_flag_wins_and_parameters_add_up() {
    let repo = Repo::new(FILES);
    let reply = repo.json(&["--format", "json", "outline", "--limit", "2", "--limit", "1"]);
    assert_eq!(reply["next_offset"], 1);
    let reply = repo.json(&["cypher", "RETURN $a + $b AS sum", "-p", "a=1", "-p", "b=2"]);
    assert_eq!(reply["results"], json!([{"sum": 3}]));
}

#[test]
fn a_console_command_keeps_to_the_envelope() {
    let repo = Repo::new(FILES);
    let reply = repo.json(&["cypher", ":param a=1\n:schema"]);
    assert_eq!(reply["schema"], "kg.v1");
    assert_eq!(reply["results"], json!([{"text": repo.ok(&["cypher", ":schema"]).trim_end()}]));
}

#[test]
fn show_without_a_name_lists_the_queries() {
    let repo = Repo::new(FILES);
    assert_eq!(repo.ok(&["cypher", ":show"]).lines().count(), SHIPPED.len());
}

#[test]
fn index_takes_its_root_as_an_argument() {
    let repo = Repo::new(FILES);
    assert_eq!(repo.json(&["index", "app"])["results"][0]["files"], 1);
    assert!(repo.fails(&["index", "app", "--root", "."]).contains("either DIR or --root"));
}

#[test]
fn an_error_in_json_is_an_envelope_with_status_2() {
    let repo = Repo::new(FILES);
    for (args, kind, verdict) in [
        (&["callers", "nothing"][..], "unknown_target", "absent"),
        (&["status", "--root", "nowhere"], "failed", "degraded"),
        (&["callers", "two", "--min-confidence", "7"], "bad_request", "degraded"),
        (&["callers", "two", "--no-such-flag"], "bad_request", "degraded"),
    ] {
        let run = repo.run(&[args, &["--format", "json"]].concat());
        let reply: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!((&reply["error"]["kind"], &reply["verdict"]), (&json!(kind), &json!(verdict)));
        assert!(reply["error"]["advice"].is_string() && reply["results"] == json!([]), "{reply}");
        assert!(run.failed().starts_with("error: "));
    }
    assert_eq!(repo.run(&["callers", "nothing"]).stdout, "");
    assert!(repo.fails(&["status", "--format", "csv"]).contains("only `kg cypher`"));
}

#[test]
fn logs_go_to_standard_error_and_only_when_asked_for() {
    let repo = Repo::new(FILES);
    let quiet = repo.run(&["callers", "two"]);
    assert_eq!(quiet.stderr, "");
    let logged = Run::of(repo.command(&["callers", "two"]).env("KG_LOG", "debug"));
    assert!(logged.stderr.contains("callers.cypher"), "{logged:?}");
    assert_eq!(logged.ok(), quiet.ok());
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let repo = Repo::new(FILES);
    for args in [&["outline"][..], &["--help"]] {
        let (_, writer) = pipe().unwrap();
        let run = Run::of(repo.command(args).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn every_shipped_query_runs_as_pasted() {
    let repo = Repo::new(FILES);
    let row =
        &repo.json(&["cypher", "MATCH (s:Symbol {name: 'two'}) RETURN s.key AS key"])["results"][0];
    let (key, keys) = (format!("key={}", row["key"]), format!("keys=[{}]", row["key"]));
    let parameters = [
        &key,
        &keys,
        "names=[\"two\"]",
        "paths=[\"b.py\"]",
        "prefix=app/",
        "changed=true",
        "others=[]",
        "min_confidence=0.7",
        "without=[\"test\"]",
        "since=0",
        "tests=false",
        "all_roles=false",
        "min_lines=1",
        "min_complexity=1",
        "min_callees=1",
        "depth=3",
        "excluded=[]",
        "model=Story",
        "column=title",
        "by_folder=false",
        "type_only=false",
        "deferred=false",
        "submodules=false",
        "recursion=false",
    ];
    let mut args = vec!["cypher", "--format", "csv"];
    args.extend(parameters.into_iter().flat_map(|parameter| ["--param", parameter]));
    // Harmless on a graph this small, it fills the engine's memory on a real one.
    let pairs_all_rows = |query: &str| {
        repo.run_with_input(&args, &format!("EXPLAIN {query}")).ok().contains("CROSS_PRODUCT")
    };
    assert!(pairs_all_rows("MATCH (a:Symbol), (b:File) RETURN a.id, b.path"));
    for query in SHIPPED {
        assert!(query.question().ends_with(['?', '.']), "{}", query.name);
        let table = repo.run_with_input(&args, query.text).ok();
        let finds_the_caller = ["callers", "impact"].contains(&query.name);
        assert!(!finds_the_caller || table.contains("app/a.py::one#function"), "{table}");
        assert!(!pairs_all_rows(query.text), "{}", query.name);
    }
}
