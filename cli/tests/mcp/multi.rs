//! `kg mcp --multi`.

use std::time::Duration;

use serde_json::json;

use super::client::Client;
use crate::repo::{Repo, column};

fn repositories() -> Repo {
    let repo = Repo::new(
        "=== a/app/one.py\ndef run(): ...\n=== b/app/two.py\ndef run(): ...\n=== lib/three.py\ndef run(): ...\n=== loose/four.py",
    );
    for folder in ["a/app", "b/app", "lib"] {
        repo.git(&["init", "--quiet", folder]);
    }
    repo
}

#[test]
fn a_project_is_opened_when_it_is_named_and_only_a_listed_one() {
    let repo = repositories();
    let mut client = Client::start(&repo, &["--multi", "."]);
    assert_eq!(client.identity()["open_projects"], json!([]));
    for (project, file) in [("b/app", "two.py"), ("lib", "three.py")] {
        let read = client.json("read", json!({"project": project, "targets": ["run"]}));
        assert_eq!(column(&read["results"], "file"), [file]);
    }
    for project in [
        json!(null),
        json!("app"),
        json!("loose"),
        json!(".."),
        json!("lib/.."),
        json!(repo.path("lib")),
    ] {
        let error = client.call("status", json!({"project": project})).unwrap_err();
        assert!(error.ends_with("the projects are a/app, b/app, lib"), "{error}");
    }
    assert_eq!(client.identity()["open_projects"], json!(["b/app", "lib"]));
    repo.git(&["init", "--quiet", "loose"]);
    assert!(client.call("outline", json!({"project": "loose"})).unwrap().contains("four.py"));
}

#[test]
fn an_idle_project_is_closed_and_opens_again() {
    let repo = repositories();
    let mut client = Client::start(&repo, &["--multi", ".", "--idle", "0.1"]);
    for _ in 0..2 {
        assert_eq!(client.json("search", json!({"project": "lib", "query": "run"}))["total"], 1);
        let mut is_closed = || {
            std::thread::sleep(Duration::from_millis(100));
            client.identity()["open_projects"] == json!([])
        };
        assert!((0..600).any(|_| is_closed()));
    }
}
