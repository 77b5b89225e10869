//! `kg mcp --lsp`: servers that stay warm.

use serde_json::{Value, json};

use super::fake::{Act, Fake};
use super::servers::{GO, PYTHON, RUST, Shop, TYPESCRIPT};
use super::{UNTYPED, assert_degraded, callers_in, is_installed};
use crate::mcp::client::Client;
use crate::repo::{Repo, column};

/// Waits that a busy machine cannot exhaust.
const LONG_WAITS: [&str; 4] = ["--wait", "300", "--lsp-wait", "300"];

fn callers(client: &mut Client, target: &str) -> Vec<String> {
    callers_in(&client.json("relations", json!({"target": target})))
}

/// The method moves to another line, then to a new file while the old one goes.
fn follows_edits(shop: &Shop, mut move_store: impl FnMut(&Repo)) {
    if !is_installed(shop.server) {
        return;
    }
    let repo = Repo::new(shop.files);
    let mut client = Client::start(&repo, &[&LONG_WAITS[..], &["--lsp", "auto"]].concat());
    assert_eq!(callers(&mut client, shop.found), ["keep lsp"]);

    let read = |path| std::fs::read_to_string(repo.path(path)).unwrap();
    repo.write(shop.store, format!("\n\n{}", read(shop.store)));
    repo.write(shop.app, format!("\n{}", read(shop.app).replace("keep", "hold")));
    assert_eq!(callers(&mut client, shop.found), ["hold lsp"]);

    move_store(&repo);
    repo.write(shop.app, read(shop.app).replace("hold", "own"));
    assert_eq!(callers(&mut client, shop.found), ["own lsp"]);

    let line = read(shop.app).lines().position(|line| line.contains(shop.refuted)).unwrap() + 1;
    let target = format!("{}:{line}:{}", shop.app, shop.refuted);
    let hover = client.json("relations", json!({"relation": "hover", "target": target}));
    assert!(hover["hover"].as_str().unwrap().contains(shop.refuted), "{hover:#}");
    assert_eq!(hover["results"][0]["external"], true, "{hover:#}");
    let declared = std::fs::read_to_string(hover["results"][0]["file"].as_str().unwrap()).unwrap();
    let line = hover["results"][0]["line"].as_u64().unwrap() as usize;
    assert!(declared.lines().nth(line - 1).unwrap().contains(shop.refuted), "{hover:#}");
}

/// Renames the file `store` to `depot`, and what imports it.
fn rename_store(shop: &Shop) -> impl FnMut(&Repo) {
    |repo| {
        let moved = repo.path(shop.store.replace("store", "depot"));
        std::fs::rename(repo.path(shop.store), moved).unwrap();
        let app = std::fs::read_to_string(repo.path(shop.app)).unwrap();
        repo.write(shop.app, app.replace("store", "depot"));
    }
}

#[test]
fn pyright_follows_edits() {
    follows_edits(&PYTHON, rename_store(&PYTHON));
}

#[test]
fn typescript_language_server_follows_edits() {
    follows_edits(&TYPESCRIPT, rename_store(&TYPESCRIPT));
}

#[test]
fn gopls_follows_edits() {
    follows_edits(&GO, rename_store(&GO));
}

#[test]
fn rust_analyzer_follows_edits() {
    follows_edits(&RUST, rename_store(&RUST));
}

#[test]
fn blast_radius_verifies_each_depth_that_it_opens_up() {
    let repo = Repo::new(UNTYPED);
    let store = "class Store:\n    def save(self): ...\n    def rollback(self, it): it.save()\n";
    repo.write("store.py", format!("{store}def connect(): ...\n"));
    let fake = Fake::start(&repo, |_, _| Act::Serve);
    let mut client = Client::start(&repo, &[&LONG_WAITS[..], &["--lsp", &fake.command]].concat());
    let answer = client.json("blast_radius", json!({"targets": ["Store.save"]}));
    assert_eq!(column(&answer["results"], "name"), ["keep", "Store.rollback", "undo"]);
    assert_eq!((&answer["verdict"], &answer["verification"]["asked"]), (&json!("ok"), &json!(3)));

    // A changed manifest takes a new server; nothing else so far has.
    repo.write("pyproject.toml", "[project]\nname = 'shop'\n");
    repo.write("more.py", "def more(it): it.save()\n");
    let callees = client.call("relations", json!({"target": "more", "relation": "callees"}));
    assert!(callees.unwrap().contains("asked sh about 1 site: 1 confirmed"));
    let starts = fake.heard().into_iter().filter(|it| it["method"] == "initialize");
    assert_eq!(starts.count(), 2);
    drop(client);
    assert_eq!(fake.survivors(), [""; 0]);
}

#[test]
fn a_hung_server_holds_up_neither_the_handshake_nor_an_answer() {
    let repo = Repo::new(UNTYPED);
    let fake = Fake::start(&repo, |_, _| Act::Ignore);
    let flags =
        ["--wait", "300", "--lsp", &fake.command, "--lsp-wait", "3", "--lsp-timeout", "9999"];
    let mut client = Client::start(&repo, &flags);
    // It is started before any question needs it.
    fake.wait_for(|message| message["method"] == "initialize");
    let answer = client.json("relations", json!({"target": "save"}));
    assert_degraded(&answer, "1 site unverified (app.py:4): sh is still loading");
    assert_eq!(callers_in(&answer), ["keep syntax?"]);
    assert_eq!(client.json("relations", json!({"target": "connect"}))["verdict"], "ok");

    let hover = client.json("relations", json!({"relation": "hover", "target": "app.py:3:23"}));
    assert_degraded(&hover, "this comes from the graph alone");
    assert_eq!(column(&hover["results"], "id"), ["store.py::connect#function"]);
}

#[test]
fn a_crashed_server_is_started_again_but_not_for_ever() {
    let repo = Repo::new(UNTYPED);
    let mut crashes = 0..1;
    let fake = Fake::start(&repo, move |_, name| match name {
        "save" if crashes.next().is_some() => Act::Exit,
        "rollback" => Act::Exit,
        _ => Act::Serve,
    });
    let mut client = Client::start(&repo, &[&LONG_WAITS[..], &["--lsp", &fake.command]].concat());
    assert_degraded(&client.json("relations", json!({"target": "save"})), "sh stopped");
    assert_eq!(callers(&mut client, "save"), ["keep lsp"]);
    fake.heard();
    for _ in 0..5 {
        assert_degraded(&client.json("relations", json!({"target": "rollback"})), "sh stopped");
    }
    assert_eq!(fake.heard().iter().filter(|it| it["method"] == "initialize").count(), 2);
}

#[test]
fn no_argument_can_name_a_server() {
    let repo = Repo::new(UNTYPED);
    let mut client = Client::start(&repo, &[]);
    let error = client.call("relations", json!({"target": "save", "lsp": "auto"})).unwrap_err();
    assert!(error.contains("there is no argument `lsp`"), "{error}");
    let error = client.call("relations", json!({"target": "save", "relation": "hover"}));
    assert!(error.unwrap_err().contains("start kg with --lsp"));
    assert_eq!(client.json("relations", json!({"target": "save"}))["verification"], Value::Null);
}
