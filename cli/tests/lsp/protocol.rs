//! Awkward things that a sound server may do.

use serde_json::{Value, json};

use super::fake::{Act, Fake, frame};
use super::{UNTYPED, assert_degraded, callers};
use crate::repo::Repo;

const CONTENT_MODIFIED: i32 = -32801;

#[test]
fn each_request_of_the_server_gets_a_reply_and_no_notification_ends_the_session() {
    let repo = Repo::new(UNTYPED);
    let traffic = [
        json!({"id": "config", "method": "workspace/configuration", "params": {"items": [{}, {}]}}),
        json!({"id": "register", "method": "client/registerCapability", "params": 7}),
        json!({"id": "progress", "method": "window/workDoneProgress/create", "params": {}}),
        json!({"id": "edit", "method": "workspace/applyEdit", "params": {"edit": {}}}),
        json!({"id": "odd", "method": "vendor/question"}),
        json!({"method": "vendor/news"}),
        json!({"method": "window/showMessage", "params": "not an object"}),
        json!({"method": "$/progress", "params": []}),
        json!({"id": 999, "result": "nobody asked"}),
    ];
    let traffic = traffic.map(frame).concat();
    let fake = Fake::start(&repo, move |request, _| match request["method"] == "initialize" {
        true => Act::Preface(traffic.clone()),
        false => Act::Serve,
    });
    assert_eq!(repo.json(&["verify", "--lsp", &fake.command])["verdict"], "ok");
    assert_eq!(callers(&repo, "save"), ["keep lsp"]);

    let heard = fake.heard();
    let reply = |id: &str| heard.iter().find(|message| message["id"] == id).unwrap();
    assert_eq!(reply("config")["result"], json!([null, null]));
    assert_eq!(reply("register").get("result"), Some(&Value::Null));
    assert_eq!(reply("progress").get("result"), Some(&Value::Null));
    assert_eq!(reply("edit")["result"]["applied"], false);
    assert_eq!(reply("odd")["error"]["code"], -32601);
    assert!(heard[0]["params"]["processId"].is_u64());
    let goodbye: Vec<_> = heard[heard.len() - 2..].iter().map(|it| &it["method"]).collect();
    assert_eq!(goodbye, ["shutdown", "exit"]);
}

#[test]
fn modified_content_is_retried_but_not_for_ever() {
    let repo = Repo::new(UNTYPED);
    let mut refusals = 0..2;
    let fake = Fake::start(&repo, move |_, name| match name {
        "save" if refusals.next().is_some() => Act::Fail(CONTENT_MODIFIED),
        "rollback" => Act::Fail(CONTENT_MODIFIED),
        _ => Act::Serve,
    });
    assert_degraded(
        &repo.json(&["verify", "--lsp", &fake.command]),
        "1 site unverified (app.py:5)",
    );
    assert_eq!(callers(&repo, "save"), ["keep lsp"]);
    assert_eq!(callers(&repo, "rollback"), ["undo syntax?"]);
}

#[test]
fn the_first_empty_answers_of_a_server_are_waited_out() {
    let repo = Repo::new(UNTYPED);
    let mut early = 0..3;
    let fake =
        Fake::start(&repo, move |_, name| match !name.is_empty() && early.next().is_some() {
            true => Act::Reply(Value::Null),
            false => Act::Serve,
        });
    assert_eq!(repo.json(&["verify", "--lsp", &fake.command])["verification"]["confirmed"], 2);
}

#[test]
fn an_import_binding_is_followed_to_what_it_imports() {
    let repo = Repo::new(UNTYPED);
    let uri = format!("file://{}", repo.path("app.py").display());
    let fake = Fake::start(&repo, move |request, name| {
        if name != "connect" || request["params"]["position"]["line"] == 0 {
            return Act::Serve;
        }
        let [start, end] = [18, 25].map(|character| json!({"line": 0, "character": character}));
        Act::Reply(json!([{"uri": uri, "range": {"start": start, "end": end}}]))
    });
    repo.ok(&["verify", "connect", "--lsp", &fake.command]);
    assert_eq!(callers(&repo, "connect"), ["start lsp"]);
}
