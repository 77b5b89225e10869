//! The work of a question grows no faster than its answer, and one that is too large fails alone.

use serde_json::{Value, json};

use crate::repo::{Repo, column};

const LENGTH: usize = 700;
/// Far fewer than one for each step.
const MAX_RUNS: u64 = 100;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// The whole answer, and the most that `--explain` counts of `what` for any one query.
fn explained(repo: &Repo, command: &[&str], what: &str) -> (Value, u64) {
    let answer = repo.json(&[command, &["--explain", "--budget=0"]].concat());
    let queries = answer["cypher"].as_array().unwrap().iter();
    let most = queries.map(|it| it[what].as_u64().unwrap()).max().unwrap();
    (answer, most)
}

#[track_caller]
fn walk(repo: &Repo, command: &[&str], total: usize, last: &str) -> Value {
    let (answer, runs) = explained(repo, command, "runs");
    assert_eq!(answer["total"], total, "{command:?}");
    assert_eq!(answer["results"][total - 1]["id"], last, "{command:?}");
    assert!(runs <= MAX_RUNS, "{command:?} ran a query {runs} times");
    answer
}

/// `count` overrides of `Base.run` that call `super`, and as many functions that call `Base.run`.
fn overrides(count: usize) -> Repo {
    let repo = Repo::new("=== base.py\nclass Base:\n    def run(self): ...");
    let class = |at| format!("class C{at}(Base):\n    def run(self): super().run()\n");
    let user = |at| format!("def use{at}(it: Base): it.run()\n");
    repo.write("classes.py", format!("from base import Base\n{}", lines(count, class)));
    repo.write("users.py", format!("from base import Base\n{}", lines(count, user)));
    repo
}

#[test]
fn a_long_chain_of_calls_takes_few_queries() {
    let repo = Repo::new("=== test_a.py\nfrom a import _f0\ndef test_all(): _f0()");
    let calls = lines(LENGTH, |at| format!("def _f{at}(): _f{}()\n", at + 1));
    repo.write("a.py", format!("{calls}def _f{LENGTH}(): ...\n"));
    let id = |at: usize| format!("a.py::_f{at}#function");
    let (end, test) = (&format!("_f{LENGTH}"), "test_a.py::test_all#function");

    walk(&repo, &["callers", end, "--depth=0"], LENGTH + 1, test);
    walk(&repo, &["callees", "_f0", "--depth=0"], LENGTH, &id(LENGTH));
    walk(&repo, &["path", "_f0", end], LENGTH, &id(LENGTH - 1));
    walk(&repo, &["dead-code", "--why", end], LENGTH + 2, &id(LENGTH));
    let near = walk(&repo, &["impact", end], 3, &id(LENGTH - 3));
    assert_eq!(column(&near["tests"], "id"), [test]);

    let all = walk(&repo, &["impact", end, "--depth=0"], LENGTH + 2, test);
    let chain = |depth: usize| column(&all["results"][depth - 1]["chain"], "id");
    assert_eq!(chain(100), Vec::from_iter((LENGTH - 99..=LENGTH).map(id)));
    assert_eq!(chain(LENGTH), Vec::from_iter((1..100).chain([LENGTH]).map(id)));
    assert!(all["warnings"].to_string().contains("more than 100 hops"), "{}", all["warnings"]);
    assert!(!near["warnings"].to_string().contains("hops"));
}

#[test]
fn long_chains_of_classes_and_of_imports_take_few_queries() {
    let repo = Repo::new("");
    let classes = lines(LENGTH, |at| format!("class C{}(C{at}): ...\n", at + 1));
    repo.write("a.py", format!("class C0: ...\n{classes}"));
    for at in 0..LENGTH {
        repo.write(format!("m{at}.py"), format!("import m{}\n", at + 1));
    }
    let last = &format!("m{LENGTH}.py");
    repo.write(last, "");

    walk(&repo, &["hierarchy", "C0"], LENGTH, &format!("a.py::C{LENGTH}#class"));
    walk(&repo, &["hierarchy", &format!("C{LENGTH}")], LENGTH, "a.py::C0#class");
    walk(&repo, &["deps", "m0.py", "--depth=0"], LENGTH, last);
    walk(&repo, &["deps", last, "--depth=0"], LENGTH, "m0.py");
}

#[test]
fn a_long_chain_through_overrides_takes_few_queries() {
    let step = |at: usize| {
        format!(
            "class B{at}:\n    def run(self): ...\nclass C{at}(B{at}):\n    \
             def run(self, next: 'B{}'): next.run()\n",
            at + 1
        )
    };
    let repo = Repo::new("");
    repo.write("a.py", lines(301, step));
    let answer = walk(&repo, &["callers", "C300.run", "--depth=0"], 300, "a.py::C0.run#method");
    assert_eq!(answer["results"][299]["via"], "a.py::B1.run#method");
}

#[test]
fn the_calls_of_a_base_are_not_read_once_for_each_override() {
    let (answer, rows) = explained(&overrides(50), &["callers", "Base.run", "--depth=2"], "rows");
    assert_eq!((&answer["total"], rows), (&json!(150), 100));
    let results = answer["results"].as_array().unwrap().iter();
    let deeper = Vec::from_iter(results.filter(|it| it["depth"] == 2));
    assert_eq!(deeper.len(), 50);
    for call in deeper {
        assert_eq!(
            [&call["file"], &call["callee"], &call["via"]],
            ["users.py", "classes.py::C0.run#method", "base.py::Base.run#method"]
        );
    }
}

#[cfg(target_os = "linux")]
mod memory {
    use super::*;
    use crate::mcp::client::Client;
    use crate::repo::KG;

    fn server_in_four_gigabytes(repo: &Repo) -> Client {
        repo.ok(&["index"]);
        let mut shell = repo.program("sh");
        shell.args(["-c", r#"ulimit -v 4000000 && exec "$0" "$@""#, KG]);
        Client::start_through(repo, shell, &[])
    }

    #[track_caller]
    fn refusal(client: &mut Client, tool: &str, arguments: Value) -> String {
        let error = client.call(tool, arguments).unwrap_err();
        assert!(error.contains("not enough memory for this question"), "{error}");
        error
    }

    #[test]
    fn too_many_rows_end_the_question_and_not_the_server() {
        // Each call of the base may run each override.
        for (count, cause) in [(1000, "answers may take 976 MiB"), (4000, "the database has used")]
        {
            let repo = overrides(count);
            let mut client = server_in_four_gigabytes(&repo);
            let pairs = json!({"target": "users.py", "relation": "callees", "depth": 2});
            let error = refusal(&mut client, "relations", pairs);
            assert!(error.contains(cause) && error.contains("a smaller depth"), "{error}");
            let callers = client.json("relations", json!({"target": "Base.run", "depth": 2}));
            assert_eq!(callers["total"], 3 * count);
        }
    }

    #[test]
    fn too_much_text_ends_the_question_and_not_the_server() {
        let repo = Repo::new("=== a.py\ndef f(): ...");
        repo.write("short.txt", "x\n".repeat(300_000));
        repo.write("long.txt", format!("{}\n", "x ".repeat(500)).repeat(900));
        let mut client = server_in_four_gigabytes(&repo);

        let error = refusal(&mut client, "read", json!({"targets": ["short.txt"], "budget": 0}));
        assert!(error.contains("300000 entries in pages"), "{error}");
        let page = json!({"targets": ["short.txt"], "budget": 0, "limit": 2});
        assert_eq!(client.json("read", page)["results"][0]["source"], "x\nx");

        let ranges = Vec::from_iter((1..=450).map(|first| format!("long.txt:{first}-900")));
        refusal(&mut client, "read", json!({"targets": ranges}));
        let rows = "UNWIND range(1, 4000) AS a UNWIND range(1, 4000) AS b RETURN a, b";
        let error = refusal(&mut client, "cypher", json!({"query": rows, "budget": 0}));
        assert!(error.contains("needs too much memory"), "{error}");
        assert_eq!(client.json("read", json!({"targets": ranges[..100]}))["total"], 100);
    }
}
