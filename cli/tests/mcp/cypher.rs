use kg_queries::questions::cypher::EXAMPLES;
use serde_json::{Value, json};

use super::client::Client;
use crate::cypher::{ENDLESS, SHOP};
use crate::repo::Repo;

#[test]
fn a_server_outlives_a_crash_and_a_runaway_query() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let files = json!({"query": "MATCH (f:File) RETURN count(*) AS files, 'a' AS b"});
    assert_eq!(client.call("cypher", files.clone()).unwrap(), "files | b\n3 | a\n1 row\n");

    #[cfg(target_os = "linux")]
    {
        let ask = || client.call("cypher", json!({"query": ENDLESS})).unwrap_err();
        let crash = crate::cypher::with_workers_signalled(&repo, "ABRT", ask);
        assert!(crash.contains("the engine crashed"), "{crash}");
    }
    let runaway = client.call("cypher", json!({"query": ENDLESS, "timeout": 0.05})).unwrap_err();
    assert!(runaway.contains("timeout=SECONDS"), "{runaway}");
    let two = client.call("cypher", json!({"query": "RETURN 1; RETURN 2"})).unwrap_err();
    assert!(two.contains("more than one statement"), "{two}");

    repo.remove("other.py");
    assert_eq!(client.json("cypher", files)["results"][0]["files"], 2);
}

#[test]
fn the_description_has_the_schema_and_an_example_on_a_line_of_its_own() {
    let repo = Repo::new(SHOP);
    let listing = Client::start(&repo, &[]).act("list", Value::Null).unwrap();
    let tools = listing["tools"].as_array().unwrap();
    let tool = tools.iter().find(|tool| tool["name"] == "cypher").unwrap();
    let description = tool["description"].as_str().unwrap();
    assert!(description.contains("(Symbol)-[:CALLS|"), "{description}");
    assert!(description.lines().any(|line| line == EXAMPLES[0].query), "{description}");
}
