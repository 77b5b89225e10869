//! Whatever a server does, the answer is degraded and the lower rungs' edges stay.

use serde_json::{Value, json};

use super::fake::{Act, Fake, frame};
use super::{UNTYPED, assert_degraded, callers};
use crate::repo::Repo;

/// Runs `verify` with a server that follows `script`.
#[track_caller]
fn check(flags: &[&str], warning: &str, script: impl FnMut(&Value, &str) -> Act + Send + 'static) {
    let repo = Repo::new(UNTYPED);
    let fake = Fake::start(&repo, script);
    let answer = repo.json(&[&["verify", "--lsp", &fake.command], flags].concat());
    assert_degraded(&answer, warning);
    assert_degraded(&answer, "unverified (app.py:");
    assert_eq!(answer["verification"]["silent"], 0, "a fault is no answer: {answer:#}");
    assert_eq!(callers(&repo, "save"), ["keep syntax?"]);
    assert_eq!(callers(&repo, "connect"), ["start syntax"]);
    assert_eq!(fake.survivors(), [""; 0]);
}

fn at_save(act: impl Fn() -> Act + Send) -> impl FnMut(&Value, &str) -> Act + Send {
    move |_, name| if name == "save" { act() } else { Act::Serve }
}

#[test]
fn an_absent_server_is_named() {
    let repo = Repo::new(UNTYPED);
    for (command, warning) in [
        ("no-such-server --stdio", "no-such-server could not be started: it is not on PATH"),
        ("./no/such/file", "file could not be started"),
        ("gopls", "no python server was given; add --lsp pyright-langserver"),
        ("false", "false stopped: exit status: 1"),
    ] {
        assert_degraded(&repo.json(&["verify", "--lsp", command]), warning);
    }
    assert_eq!(callers(&repo, "save"), ["keep syntax?"]);
}

#[test]
fn a_crash_is_reported_with_the_servers_last_words() {
    check(&[], "(it said: out of cheese)", |_, _| Act::Exit);
    check(&[], "sh stopped", at_save(|| Act::Exit));
}

#[test]
fn rubbish_ends_the_session() {
    let not_the_protocol = "not the Language Server Protocol";
    for rubbish in [
        "Welcome!\n",
        "Content-Length: 5\r\n\r\n{{{{{",
        "Content-Length: 18446744073709551615\r\n\r\n",
    ] {
        check(&[], not_the_protocol, at_save(move || Act::Preface(rubbish.to_owned())));
    }
    check(&[], not_the_protocol, at_save(|| Act::Reply(json!({"uri": 7}))));
    check(&[], not_the_protocol, |_, _| Act::Reply(json!("hello")));
    check(&[], "cannot be used: no", |_, _| Act::Fail(-32603));
}

#[test]
fn a_request_that_gets_no_reply_times_out() {
    check(&["--lsp-timeout", "0.2"], "no answer within 0.2 s", |_, _| Act::Ignore);
    check(&["--lsp-timeout", "3"], "no answer within 3 s", at_save(|| Act::Ignore));
}

#[test]
fn empty_answers_do_not_count_until_the_server_finds_something_known() {
    let blind = |request: &Value, _: &str| match request["method"] == "initialize" {
        true => Act::Serve,
        false => Act::Reply(json!([])),
    };
    check(&["--lsp-timeout", "3"], "finds no definitions here", blind);
    check(&["--max-seconds", "1"], "is still loading", blind);
}

#[test]
fn a_server_that_says_it_is_loading_is_not_believed_yet() {
    let status = json!({"method": "experimental/serverStatus", "params": {"quiescent": false}});
    let progress =
        json!({"method": "$/progress", "params": {"token": 1, "value": {"kind": "begin"}}});
    for notice in [status, progress] {
        let script = move |_: &Value, _: &str| Act::Preface(frame(notice.clone()));
        check(&["--max-seconds", "1"], "is still loading", script);
    }
}

#[test]
fn a_location_that_means_nothing_removes_no_edge() {
    let repo = Repo::new(UNTYPED);
    repo.write(".gitignore", "dist\n").write("dist/store.py", "def save(): ...\n");
    repo.write("store.go", "package store\nfunc save() {}\n");
    let at = |path: &str, line: u64, character: u64| {
        let [start, end] = [0, 4].map(|past| json!({"line": line, "character": character + past}));
        json!({"uri": format!("file://{}", repo.path(path).display()), "range": {"start": start, "end": end}})
    };
    let locations = json!([
        at("dist/store.py", 0, 4),
        at("../gone.py", 0, 0),
        at("store.go", 1, 5),
        at("store.py", 4_000_000_000, 4_000_000_000),
    ]);
    let fake = Fake::start(&repo, at_save(move || Act::Reply(locations.clone())));
    let answer = repo.json(&["verify", "Store.save", "--lsp", &fake.command]);
    assert_eq!(answer["verification"]["silent"], 1, "{answer:#}");
    assert_eq!(callers(&repo, "Store.save"), ["keep syntax?"]);
}

#[test]
fn an_installed_copy_of_the_project_is_not_a_dependency() {
    let repo = Repo::new(UNTYPED);
    repo.write("shop/cart.py", "class Cart:\n    def pay(self): ...\ndef buy(it): it.pay()\n");
    repo.write(".venv/shop/cart.py", "def pay(): ...\n")
        .write(".venv/db.py", "def rollback(): ...\n");
    let root = repo.root();
    let fake = Fake::start(&repo, move |_, name| {
        let path = match name {
            "pay" => "shop/cart.py",
            "rollback" => "db.py",
            _ => return Act::Serve,
        };
        let start = json!({"line": 0, "character": 4});
        let uri = format!("file://{}/.venv/{path}", root.display());
        Act::Reply(json!({"uri": uri, "range": {"start": start, "end": start}}))
    });
    repo.ok(&["verify", "--lsp", &fake.command]);
    assert_eq!(callers(&repo, "pay"), ["buy syntax?"]);
    assert_eq!(callers(&repo, "rollback"), [""; 0]);
}
