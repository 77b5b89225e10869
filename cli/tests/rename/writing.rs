//! The diff, and the files that a rename writes.

use std::fs;

use serde_json::json;

use crate::mcp::client::Client;
use crate::repo::{Repo, Run};

const JAVA: &str =
    "=== Cart.java\npublic class Cart {\n  int size;\n}\n=== App.java\nclass App { Cart cart; }";

#[test]
fn git_applies_the_diff_to_the_same_files_as_write_gives() {
    let [previewed, written] = [(); 2].map(|()| Repo::committed(JAVA));
    let patch = previewed.user_home().with_extension("diff");
    fs::write(&patch, previewed.ok(&["rename", "Cart", "Basket"])).unwrap();
    assert!(previewed.path("Cart.java").exists());
    Run::of(previewed.program("git").arg("apply").arg(patch)).ok();
    written.ok(&["rename", "Cart", "Basket", "--write"]);
    for file in ["Basket.java", "App.java"] {
        assert_eq!(previewed.read(file), written.read(file));
    }
    assert!(!previewed.path("Cart.java").exists() && !written.path("Cart.java").exists());
}

#[test]
fn a_file_keeps_its_encoding_its_line_ends_and_its_secrets() {
    let text =
        "def rate(): ...\nTOKEN = 'ghp_0123456789abcdefghijABCDEFGHIJ012345'; é = '😀', rate()\n";
    let utf16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |it| format!("\u{feff}{}", it.replace('\n', "\r\n")).into(),
        |it| it.replace('\n', "\r").into(),
        utf16,
    ];
    for save in forms {
        let repo = Repo::new("=== tax.py");
        repo.write("tax.py", save(text)).ok(&["rename", "rate", "levy", "--write"]);
        assert_eq!(fs::read(repo.path("tax.py")).unwrap(), save(&text.replace("rate", "levy")));
    }
}

#[test]
fn one_file_that_cannot_be_written_leaves_all_as_they_were() {
    let repo = Repo::new(JAVA);
    let mut permissions = fs::metadata(repo.path("Cart.java")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(repo.path("Cart.java"), permissions).unwrap();
    assert!(
        repo.fails(&["rename", "Cart", "Basket", "--write"]).contains("Cart.java: it is read-only")
    );
    assert!(repo.read("App.java").contains("Cart cart"));
}

#[test]
fn a_server_writes_only_if_it_may() {
    let (repo, call) =
        (Repo::new(JAVA), json!({"target": "size", "new_name": "count", "write": true}));
    let mut client = Client::start(&repo, &[]);
    assert!(client.call("rename", call.clone()).unwrap_err().contains("--allow-write"));
    let diff = client.call("rename", json!({"target": "size", "new_name": "count"})).unwrap();
    assert!(diff.contains("+  int count;") && repo.read("Cart.java").contains("size"));
    Client::start(&repo, &["--allow-write"]).call("rename", call).unwrap();
    assert!(repo.read("Cart.java").contains("int count;"));
}
