use expect_test::expect;
use serde_json::json;

use super::SHOP;
use crate::repo::{Repo, column};

#[test]
fn each_line_is_labelled_with_its_symbol_and_source_comes_first() {
    let repo = Repo::new(SHOP);
    repo.write("NOTES", "the Total(\n").write("logo.png", b"\0\x01total(");
    expect![[r#"
        5 hits in 4 of 4 files
        NOTES
         1 the Total(
        shop/cart.py
         ShoppingCart.total
          9 def total(self):
         checkout
          15 charge_card(cart.total(), retries=3)
        shop/socket.go
         subtotal
          8 func subtotal(total, totals int) int { return total + totals }
        tests/test_cart.py
         total
          3 def total(): ...
    "#]]
    .assert_eq(&repo.ok(&["search", "--mode=text", "total("]));
    let hits = |args: &[&str]| {
        column(&repo.json(&[&["search", "--mode=regex"], args].concat())["results"], "id")
    };
    assert_eq!(hits(&[r"Total\("]), ["NOTES"]);
    assert_eq!(
        hits(&[r"^\s+charge_\w+", "--decorator=app.get"]),
        ["shop/cart.py::checkout#function"]
    );
    assert_eq!(hits(&["total", "--kind=method"]), ["shop/cart.py::ShoppingCart.total#method"]);
    assert_eq!(repo.json(&["search", "--mode=text", "to.al"])["verdict"], "absent");
}

#[test]
fn a_long_line_is_cut_around_its_match() {
    let repo = Repo::new(&format!("=== data.txt\n{}needle{}", "é".repeat(5000), "é".repeat(5000)));
    let hit = &repo.json(&["search", "--mode=text", "needle"])["results"][0];
    let text = hit["text"].as_str().unwrap();
    assert!(text.contains("éneedleé") && text.len() < 400 && hit["col"] == 5001, "{hit}");
}

#[test]
fn ignored_files_secrets_and_links_are_never_searched() {
    let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{}\nhunter2", "Ab1".repeat(20));
    let repo = Repo::new(&format!(
        "=== .gitignore\nlocal/\n=== local/a.md\nhunter2\n=== .env\nhunter2\n=== .env.js\nlet hunter2\n\
         === tls/a.pem\nhunter2\n=== deploy.md\n{key}\n=== .env.example\nhunter2"
    ));
    std::fs::write(repo.user_home().join("outside.md"), "hunter2").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(repo.user_home().join("outside.md"), repo.path("link.md")).unwrap();
    assert_eq!(
        column(&repo.json(&["search", "--mode=text", "hunter2"])["results"], "file"),
        [".env.example"]
    );
    for scope in ["--scope=docs", "--scope=symbols"] {
        assert_eq!(repo.json(&["search", scope, "hunter2"])["total"], 0);
    }
    for target in [
        "local/a.md",
        ".env",
        ".env:1-1",
        ".env.js",
        "tls/a.pem",
        "link.md",
        "../home/outside.md",
        ".git/config",
    ] {
        assert!(!repo.fails(&["read", target]).contains("hunter2"), "{target}");
    }
}

#[test]
fn a_pattern_matches_code_and_not_its_look_alikes_in_every_language() {
    let repo = Repo::new(
        "=== a.go\npackage a\nfunc f() { log.Info(\n1) } // log.Info(2)\n\
         === A.java\nclass A { void f() { log.Info(1); log.Info(2, 3); } }\n\
         === a.py\ndef f(): log.Info(1); 'log.Info(2)'\n\
         === a.rs\nfn f() { log.Info(1); }\n\
         === a.ts\nfunction f() { log.Info(1) }\n\
         === b.js\nfunction f() { $el.on(log.Info(1)) }\n\
         === c.tsx\nconst f = () => <a b={log.Info(1)} />",
    );
    let hits = repo.json(&["search", "--mode=ast", "log.Info($ONE)"]);
    assert_eq!(
        column(&hits["results"], "file"),
        ["A.java", "a.go", "a.py", "a.rs", "a.ts", "b.js", "c.tsx"]
    );
    for hit in hits["results"].as_array().unwrap() {
        assert!(
            hit["captures"] == json!({"ONE": "1"})
                && hit["symbol"].as_str().unwrap().ends_with('f'),
            "{hit}"
        );
    }
    for (pattern, file) in [
        ("func $F() { $$$ }", "a.go"),
        ("void $F() { $$$BODY }", "A.java"),
        ("def $F(): $$$", "a.py"),
        ("fn $F() { $$$ }", "a.rs"),
        ("$el.on($_)", "b.js"),
        ("log.Info($A, $B)", "A.java"),
    ] {
        assert_eq!(
            column(&repo.json(&["search", "--mode=ast", pattern])["results"], "file"),
            [file],
            "{pattern}"
        );
    }
}

#[test]
fn a_bad_regex_or_pattern_is_an_error() {
    let repo = Repo::new(SHOP);
    let deep = format!("{}a{}", "(".repeat(2000), ")".repeat(2000));
    for (mode, query, message) in [
        ("regex", "a(", "unclosed group at character 2"),
        ("regex", ")(", "unopened group"),
        ("regex", r"(\w{999}){999}", "size limit"),
        ("regex", r"(a)\1", "backreferences"),
        ("text", "a\nb", "cannot span lines"),
        ("ast", "print($A", "not one whole expression, statement or declaration in go or python"),
        ("ast", "a(); b()", "not one whole"),
        ("ast", &deep, "not one whole"),
        ("ast", "$A", "only a hole"),
    ] {
        let error = repo.fails(&["search", "--mode", mode, query]);
        assert!(error.contains(message), "{error}");
    }
}
