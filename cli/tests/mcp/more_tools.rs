//! The resources, and the tools of `--tools all`.

use expect_test::expect;
use serde_json::{Value, json};

use super::SHOP;
use super::client::Client;
use crate::repo::{Repo, column};

#[test]
fn resources_give_the_schema_and_tell_one_process_from_another() {
    let repo = Repo::new(SHOP);
    let [mut first, mut second] = [(); 2].map(|()| Client::start(&repo, &[]));
    let listed = first.act("resources", Value::Null).unwrap();
    assert_eq!(column(&listed["resources"], "uri"), ["kg://schema", "kg://identity"]);
    let schema = first.act("resource", json!("kg://schema")).unwrap();
    assert!(schema["contents"][0]["text"].as_str().unwrap().contains("[:CALLS]"));
    assert!(first.act("resource", json!("kg://other")).is_err());
    assert_eq!(first.identity()["pid"], first.act("info", Value::Null).unwrap()["pid"]);
    assert_eq!(first.identity()["version"], env!("CARGO_PKG_VERSION"));
    assert_ne!(first.identity()["instance"], second.identity()["instance"]);
    assert!(first.act("call", json!({"name": "batch", "arguments": {}})).is_err());
}

#[test]
fn a_batch_shares_one_budget_and_goes_on_after_an_error() {
    let repo = Repo::new(SHOP);
    repo.write("long.py", "def long():\n".to_owned() + &"    print('some words')\n".repeat(400));
    let mut client = Client::start(&repo, &["--tools=all"]);
    let calls = json!([
        {"tool": "read", "targets": ["long"], "budget": 0},
        {"tool": "read", "targets": ["nothing"]},
        {"tool": "batch", "calls": []},
        {"tool": "relations", "arguments": {"target": "rate"}},
    ]);
    let batch = client.json("batch", json!({"calls": calls, "budget": 1500}));
    assert!(batch["tokens"].as_u64().unwrap() <= 1500, "{batch}");
    let answer = |at: usize| &batch["results"][at]["answer"];
    assert_eq!(answer(0)["truncated"], true);
    assert_eq!(
        [&answer(1)["error"]["kind"], &answer(2)["error"]["kind"]],
        ["unknown_target", "bad_request"]
    );
    assert_eq!(answer(3)["results"][0]["name"], "total");
    let text = client.call("batch", json!({"calls": calls, "budget": 600})).unwrap();
    assert!(text.len() <= 600 * 3 && text.contains("[4] relations\ncallers of rate"), "{text}");
}

#[test]
fn a_recap_has_what_was_read_searched_and_changed() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &["--tools=all"]);
    for target in ["rate", "total", "nothing", "rate"] {
        let _ = client.call("read", json!({"target": target}));
    }
    client.call("batch", json!({"calls": [{"tool": "search", "query": "tax rate"}]})).unwrap();
    client.call("relations", json!({"target": "total", "relation": "callees"})).unwrap();
    repo.write("tax.py", "def rate(): ...");
    expect![[r#"
        changed: tax.py
        read: rate; total
        searched: tax rate
        asked: callees total
    "#]]
    .assert_eq(&client.call("recap", json!({})).unwrap());
}
