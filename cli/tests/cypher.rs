//! `kg cypher` as a command.

use std::fs;

use kg_queries::questions::cypher::{EXAMPLES, description};
use serde_json::{Value, json};

use crate::repo::Repo;

pub const SHOP: &str = r#"
=== cart.py
import flask

def parse(text):
    """Reads "a, b".

    Then stops."""

@app.get
def total(source):
    source.parse()
    unknown.thing.parse()
    return parse("")
=== other.py
class A:
    def parse(self): ...
=== tests/test_cart.py
from cart import total

def test_total():
    total(None)
"#;

/// Would take hours, in little memory.
pub const ENDLESS: &str = "UNWIND range(1, 9000) AS a UNWIND range(1, 9000) AS b \
                           UNWIND range(1, 9000) AS c RETURN sum(a * b + c)";

/// Runs `action` while each Cypher worker of `repo` gets `signal`. No known query crashes the engine.
#[cfg(target_os = "linux")]
pub fn with_workers_signalled<T>(repo: &Repo, signal: &str, action: impl FnOnce() -> T) -> T {
    use std::sync::mpsc::{RecvTimeoutError::Timeout, channel};

    let home = format!("KG_HOME={}\0", repo.kg_home().display());
    let is_worker = |process: &std::path::Path| {
        let has = |file, text: &str| {
            fs::read(process.join(file)).is_ok_and(|it| String::from_utf8_lossy(&it).contains(text))
        };
        has("cmdline", "\0cypher-worker\0") && has("environ", &home)
    };
    std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(std::time::Duration::from_millis(20)) == Err(Timeout) {
                for process in fs::read_dir("/proc").unwrap().flatten() {
                    if is_worker(&process.path()) {
                        let mut kill = std::process::Command::new("kill");
                        kill.args(["-s", signal]).arg(process.file_name()).output().unwrap();
                    }
                }
            }
        });
        action()
    })
}

const PARSE: &str = "MATCH (s:Symbol {name: 'parse', kind: 'function'})";

#[test]
fn rows_print_as_a_table_as_json_and_as_csv() {
    let repo = Repo::new(SHOP);
    let query = format!("{PARSE} RETURN s.name AS name, s.line, s.decorators AS tags, null AS gap");
    let table = expect_test::expect![[r#"
        ┌───────┬────────┬──────┬──────┐
        │ name  ┆ s.line ┆ tags ┆ gap  │
        ╞═══════╪════════╪══════╪══════╡
        │ parse ┆      3 ┆ []   ┆ null │
        └───────┴────────┴──────┴──────┘
        1 row
    "#]];
    table.assert_eq(&repo.ok(&["cypher", &query]));
    table.assert_eq(&repo.ok(&["cypher", &query, "--format", "table"]));

    let envelope = repo.json(&["cypher", &query]);
    assert_eq!(
        envelope["results"],
        json!([{"name": "parse", "s.line": 3, "tags": [], "gap": null}])
    );
    assert_eq!((&envelope["schema"], &envelope["total"]), (&json!("kg.v1"), &json!(1)));

    let csv = repo.ok(&[
        "cypher",
        "--format=csv",
        "RETURN $text AS a, [1] AS b, null AS c",
        "-p",
        "text=x,\"y\"\r\nz",
    ]);
    assert_eq!(csv, "a,b,c\n\"x,\"\"y\"\"\\u000d\nz\",[1],\n");
}

#[test]
fn there_is_no_bound_until_one_is_given() {
    let repo = Repo::new(SHOP);
    let query = "UNWIND range(1, 20000) AS n RETURN n";
    assert_eq!(repo.json(&["cypher", query])["results"].as_array().unwrap().len(), 20_000);

    let page = repo.json(&["cypher", query, "--limit=2", "--offset=5"]);
    assert_eq!(page["results"], json!([{"n": 6}, {"n": 7}]));
    assert_eq!((&page["total"], &page["truncated"]), (&json!(20_000), &json!(true)));

    let cut = repo.json(&["cypher", query, "--budget=200"]);
    assert!(cut["tokens"].as_u64().unwrap() <= 200, "{cut}");
    assert_eq!(cut["next_offset"], cut["results"].as_array().unwrap().len());

    let csv = repo.run(&["cypher", query, "--format=csv", "--limit=1"]);
    assert!(csv.stderr.contains("1 of 20000 rows; continue with --offset 1"), "{csv:?}");
    assert_eq!(csv.ok(), "n\n1\n");
}

#[test]
fn a_script_runs_in_order_and_stops_at_what_is_refused() {
    let repo = Repo::new(SHOP);
    let script = "\u{feff}RETURN ';' AS a; // one\n:param n=2\nRETURN $n AS b";
    repo.write("report.cypher", script);
    let expected = "a\n;\n\nb\n2\n";
    assert_eq!(repo.run_with_input(&["cypher", "--format=csv"], script).ok(), expected);
    assert_eq!(repo.ok(&["cypher", "--format=csv", "--file", "report.cypher"]), expected);
    assert_eq!(repo.ok(&["cypher", "--format=csv", "report.cypher"]), expected);

    let run = repo.run_with_input(
        &["cypher", "--format=csv"],
        "RETURN 1;\nCOPY (RETURN 2) TO 'out.csv'; RETURN 3",
    );
    assert_eq!(run.stdout, "1\n1\n");
    let error = run.failed();
    assert!(error.contains("line 2") && error.contains("cannot start with `COPY`"), "{error}");
    assert!(!repo.path("out.csv").exists());
}

#[test]
fn a_query_sees_the_files_as_they_are_now() {
    let repo = Repo::new(SHOP);
    let count = || {
        repo.json(&["cypher", "MATCH (f:File) RETURN count(*)"])["results"][0]["count(*)"].clone()
    };
    assert_eq!(count(), 3);
    repo.remove("other.py");
    assert_eq!(count(), 2);
}

#[test]
fn bad_input_names_the_next_step() {
    let repo = Repo::new(SHOP);
    let cases: &[(&[&str], &str)] = &[
        (&["WITH [1, 2] AS list RETURN list[1]"], "[0]"),
        (&["RETURN $who"], "--param who=VALUE"),
        (&["RETURN 1", "--param", "who"], "NAME=VALUE"),
        (&["--file", "gone.cypher"], "gone.cypher"),
        (&[""], "MATCH (s:Symbol)"),
        (&[], "MATCH (s:Symbol)"),
        (&[":shcema"], ":help"),
        (&[":show nothing"], ":queries"),
        (&[ENDLESS, "--timeout=0.05"], "--timeout SECONDS"),
        (&["RETURN 1", "--timeout=-1"], "0 for none"),
    ];
    for (args, advice) in cases {
        let error = repo.fails(&[&["cypher"], *args].concat());
        assert!(error.contains(advice), "{args:?}: {error}");
    }
    let run = repo.run(&["cypher", "RETURN 1; MATCH", "--format=json"]);
    let last: Value = serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(last["error"]["kind"], "bad_request");
}

#[test]
#[cfg(target_os = "linux")]
fn a_crash_of_the_engine_is_an_error() {
    let repo = Repo::new(SHOP);
    let error = with_workers_signalled(&repo, "ABRT", || repo.fails(&["cypher", ENDLESS]));
    assert!(error.contains("the engine crashed"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_time_out_also_ends_what_the_engine_cannot_interrupt() {
    let repo = Repo::new(SHOP);
    let ask = || repo.fails(&["cypher", ENDLESS, "--timeout=1"]);
    let error = with_workers_signalled(&repo, "STOP", ask);
    assert!(error.contains("ran past its time-out"), "{error}");
}

#[test]
fn control_characters_are_spelled_out_in_tables_and_errors() {
    let repo = Repo::new(SHOP);
    let table = repo.ok(&["cypher", "RETURN '\u{1b}[2J'"]);
    let error = repo.fails(&["cypher", "RETURN '\u{1b}[2J' oops"]);
    for text in [table, error] {
        assert!(text.contains("\\u001b[2J") && !text.contains('\u{1b}'), "{text:?}");
    }
}

#[test]
fn every_example_in_the_tool_description_and_the_manual_finds_rows() {
    let repo = Repo::new(SHOP);
    let manual =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/graph.md")).unwrap();
    let documented =
        manual.split("```cypher").skip(1).map(|rest| rest.split("```").next().unwrap());
    let queries: Vec<_> = EXAMPLES.iter().map(|example| example.query).chain(documented).collect();
    assert!(queries.len() > EXAMPLES.len() && description().contains(queries[0]));
    for query in queries {
        assert_ne!(repo.json(&["cypher", query])["total"], 0, "{query}");
    }
}

#[test]
fn the_manual_names_every_table_and_property() {
    let manual =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/graph.md")).unwrap();
    for table in kg_queries::questions::cypher::schema::TABLES {
        let properties = table.properties().map(|property| property.name);
        for name in properties.chain([table.name]) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
