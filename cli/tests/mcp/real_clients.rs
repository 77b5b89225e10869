//! What clients and their models really send.

use serde_json::json;

use super::SHOP;
use super::client::Client;
use crate::repo::{Repo, column};

#[test]
fn extra_arguments_empty_values_and_other_spellings_give_the_same_answer() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let refs = json!({"target": "rate", "relation": "refs"});
    let same = [
        ("relations", refs.clone(), json!({"symbol": "rate", "relation": "references"})),
        (
            "relations",
            refs.clone(),
            json!({"target": "rate", "relation": "refs", "to": "", "path": []}),
        ),
        (
            "relations",
            refs,
            json!({"target": "rate", "relation": "refs", "wait_for_previous": true}),
        ),
        ("relations", json!({"target": "rate"}), json!({"symbol": "rate", "file": "tax.py"})),
        ("blast_radius", json!({"targets": ["tax.py"]}), json!({"path": "tax.py"})),
        ("blast_radius", json!({"targets": ["rate"]}), json!({"symbol": "rate", "diff": ""})),
        (
            "explore",
            json!({"task": "total"}),
            json!({"query": "total", "task_progress": "- [ ] look"}),
        ),
    ];
    for (tool, plain, other) in same {
        // A new client each time, since a server does not repeat source that it has shown.
        let ask = |arguments| Client::start(&repo, &[]).json(tool, arguments)["results"].take();
        let expected = ask(plain);
        assert_ne!(expected, json!([]));
        assert_eq!(ask(other.clone()), expected, "{other}");
    }
    let error = client.call("relations", json!({"target": "rate", "colour": "red"})).unwrap_err();
    assert!(error.contains("there is no argument `colour`"), "{error}");
}

#[test]
fn an_argument_of_one_relation_chooses_it_or_is_named_as_unused() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let path =
        client.json("relations", json!({"target": "total", "to": "rate", "relation": "path"}));
    let implied = client.json("relations", json!({"target": "total", "to": "rate"}));
    assert_eq!(implied["results"], path["results"]);
    let mixed = json!({"target": "total", "to": "rate", "relation": "callers"});
    assert!(client.call("relations", mixed).unwrap().contains("`to` does not apply"));
}

#[test]
fn the_root_is_the_one_that_the_client_names_unless_the_user_did() {
    let (started, shop) = (Repo::new("=== own.py\ndef rate(): ..."), Repo::new(SHOP));
    let callers = |client: &mut Client| {
        column(&client.json("relations", json!({"target": "rate"}))["results"], "file")
    };
    let folder = shop.root().display().to_string();
    let uri = format!("file://{folder}");
    assert_eq!(
        callers(&mut Client::start_with(&started, ("CLAUDE_PROJECT_DIR", &folder), &[])),
        ["cart.py"]
    );

    let mut client = Client::start_with(&started, ("CLIENT_ROOT", &uri), &[]);
    assert_eq!(callers(&mut client), ["cart.py"]);
    client.act("move", json!(format!("file://{}", started.root().display()))).unwrap();
    assert!(callers(&mut client).is_empty());

    assert!(
        callers(&mut Client::start_with(&started, ("CLIENT_ROOT", &uri), &["--root", "."]))
            .is_empty()
    );
}
