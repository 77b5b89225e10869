use serde_json::json;

use super::client::Client;
use crate::repo::{Repo, column};

#[test]
fn one_tool_serves_diffs_changes_and_tests_and_follows_edits() {
    let repo =
        Repo::committed("=== a.py\ndef f(): ...\n=== test_a.py\nimport a\ndef test_f(): a.f()");
    let mut client = Client::start(&repo, &["--wait", "600"]);
    assert_eq!(client.json("blast_radius", json!({"targets": ["f"]}))["total"], 1);
    repo.write("a.py", "def f(x): ...\n").write("b.py", "import a\ndef g(): a.f(1)\n");
    for (arguments, command, names) in [
        (json!({"targets": ["f"]}), &["impact", "f"][..], &["g", "test_f"][..]),
        (json!({"diff": "HEAD"}), &["impact", "--diff"], &["test_f"]),
        (json!({"diff": "HEAD", "tests": true}), &["impact", "--diff", "--tests"], &["test_f"]),
        (json!({"changes": true}), &["changes"], &["f", "<module>", "g"]),
    ] {
        let reply = client.json("blast_radius", arguments);
        assert_eq!(column(&reply["results"], "name"), names);
        assert_eq!(reply, repo.json(command));
    }
    assert!(client.call("blast_radius", json!({})).unwrap_err().contains("diff=HEAD"));
    assert!(client.call("blast_radius", json!({"changes": true, "targets": ["f"]})).is_err());
}
