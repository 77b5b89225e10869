use std::fs;

use expect_test::expect;
use serde_json::json;

use crate::mcp::client::Client;
use crate::repo::Repo;

const FILES: &str = "=== a.py\ndef f():\n    old(1, old(2))  # old(3)\n=== b.py\nold()";
const REWRITE: [&str; 3] = ["search", "old($$$ALL)", "--rewrite=new($$$ALL)"];

fn text(repo: &Repo, file: &str) -> String {
    fs::read_to_string(repo.path(file)).unwrap()
}

#[test]
fn a_rewrite_is_a_diff_that_git_applies_until_it_is_told_to_write() {
    let repo = Repo::committed(FILES);
    let diff = repo.ok(&REWRITE);
    expect![[r#"
        2 replacements in 2 files; --write applies it
        --- a/a.py
        +++ b/a.py
        @@ -1,2 +1,2 @@
         def f():
        -    old(1, old(2))  # old(3)
        +    new(1, old(2))  # old(3)
        --- a/b.py
        +++ b/b.py
        @@ -1 +1 @@
        -old()
        +new()
        warning: left alone inside other matches: 1
    "#]]
    .assert_eq(&diff);
    assert_eq!(repo.git(&["status", "--short"]), "");
    fs::write(repo.user_home().join("diff"), diff).unwrap();
    repo.git(&["apply", "--cached", "../home/diff"]);

    assert!(
        repo.ok(&[&REWRITE[..], &["--write", "--budget=1"]].concat())
            .starts_with("wrote 2 replacements in 2 files")
    );
    assert_eq!(repo.git(&["status", "--short"]), "M  a.py\nM  b.py\n");
}

#[test]
fn a_file_keeps_its_encoding_its_line_ends_and_its_mode() {
    let repo = Repo::new("");
    let saved = |name: &str| -> [Vec<u8>; 3] {
        let text = format!("\u{feff}# é\r\n{name}(1)\r\n");
        [
            text.clone().into(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [b"# \xe9\n", name.as_bytes(), b"(1)"].concat(),
        ]
    };
    for (n, bytes) in saved("old").iter().enumerate() {
        repo.write(format!("f{n}.py"), bytes);
    }
    let mode = || fs::metadata(repo.path("f0.py")).unwrap().permissions();
    let before = mode();
    repo.ok(&[&REWRITE[..], &["--write"]].concat());
    assert_eq!([0, 1, 2].map(|n| fs::read(repo.path(format!("f{n}.py"))).unwrap()), saved("new"));
    assert_eq!(mode(), before);
}

#[test]
fn a_rewrite_that_cannot_be_whole_writes_nothing() {
    let repo = Repo::committed(&format!("{FILES}\n=== mixed.py\nx = 1\r\nold()"));
    for (rewrite, message) in [
        ("new($$$ALL)", "cannot rewrite mixed.py: its line ends are mixed"),
        ("new($$$ALL", "leaves a syntax error in a.py"),
        ("new($OTHER)", "uses $OTHER, which the pattern does not capture"),
    ] {
        let error = repo.fails(&["search", REWRITE[1], "--rewrite", rewrite, "--write"]);
        assert!(error.contains(message), "{error}");
        assert_eq!(repo.git(&["status", "--short"]), "");
    }
}

#[test]
fn a_server_writes_only_if_it_was_started_to() {
    let repo = Repo::new(FILES);
    let call = json!({"query": "old()", "rewrite": "new()", "write": true});
    let is_read_only = |client: &mut Client| {
        client.act("list", json!(null)).unwrap()["tools"][1]["annotations"]["readOnlyHint"] == true
    };

    let mut plain = Client::start(&repo, &[]);
    assert!(plain.call("search", call.clone()).unwrap_err().contains("--allow-write"));
    assert!(is_read_only(&mut plain) && text(&repo, "b.py") == "old()\n");

    let mut allowed = Client::start(&repo, &["--allow-write"]);
    allowed.call("search", call).unwrap();
    assert!(!is_read_only(&mut allowed) && text(&repo, "b.py") == "new()\n");
}
