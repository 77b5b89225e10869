//! What `docs/limits.md` promises, on both sides of each limit.

use serde_json::json;

use crate::freshness::{SHOP, index};
use crate::mcp::client::Client;
use crate::repo::Repo;

#[test]
fn a_source_file_of_several_megabytes_is_indexed() {
    let repo = Repo::new("");
    let comment =
        "    // What this step is for, told at some length, as a compiler's comments are.\n";
    let step = |number| format!("{}    function f{number}() {{ f0(); }}\n", comment.repeat(24));
    let text =
        format!("export function check() {{\n{}}}\n", String::from_iter((0..2000).map(step)));
    assert!(text.len() > 3_500_000);
    let report = index(repo.write("checker.ts", text));
    assert_eq!((&report["symbols"], &report["calls"]["internal"]), (&json!(2002), &json!(2000)));
}

#[test]
fn an_oversized_request_is_refused_and_the_server_goes_on() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let mut refusal =
        |bytes| client.call("read", json!({"targets": ["a".repeat(bytes)]})).unwrap_err();
    assert!(!refusal(8192).contains("at most"));
    assert!(refusal(8193).contains("a target can have at most 8192 bytes"));
    assert!(refusal(1 << 20).contains("the limit is 1048576"));
    assert_eq!(client.json("relations", json!({"target": "rate"}))["total"], 1);
}

#[test]
#[cfg(target_os = "linux")]
fn indexing_questions_and_a_server_fit_in_four_gigabytes_of_addresses() {
    use crate::repo::{KG, Run};

    let repo = Repo::committed(SHOP);
    let limited = |program| {
        let mut shell = repo.program("sh");
        shell.args(["-c", r#"ulimit -v 4000000 && exec "$0" "$@""#, program]);
        shell
    };
    let indexed = Run::of(limited(KG).arg("index").env("KG_LOG", "debug"));
    assert!(indexed.stderr.contains("the engine gets a pool of 390 MiB"), "{indexed:?}");
    assert!(Run::of(limited(KG).args(["callers", "rate"])).ok().contains("cart.py"));

    let mut client = Client::start_through(&repo, limited(KG), &[]);
    for round in 0..3 {
        repo.write(format!("new{round}.py"), "from tax import rate\nrate()\n");
        assert_eq!(client.json("relations", json!({"target": "rate"}))["total"], round + 2);
        assert_eq!(client.json("hotspots", json!({}))["verdict"], "ok");
        assert_eq!(
            client.json("cypher", json!({"query": "MATCH (c:Commit) RETURN c"}))["total"],
            1
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_engine_takes_half_of_what_a_container_allows() {
    use crate::repo::{KG, Run};
    use crate::resilience::in_own_namespace;

    // Only root can make a group. So the limit is only declared, for either version of cgroups.
    let script = r#"mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory &&
        echo 268435456 | tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes &&
        exec "$0" callers rate"#;
    let repo = Repo::new(SHOP);
    let Some(mut command) = in_own_namespace(&repo, script) else { return };
    let run = Run::of(command.arg(KG).env("KG_LOG", "debug"));
    assert!(run.stderr.contains("the engine gets a pool of 128 MiB"), "{run:?}");
    assert!(run.ok().contains("cart.py"));
}
