use expect_test::expect;
use serde_json::json;

use super::{SHOP, found};
use crate::repo::{Repo, column};

#[test]
fn a_symbol_is_found_by_any_form_of_any_of_its_words() {
    let repo = Repo::new(SHOP);
    for (query, first) in [
        ("parsing http header", "parseHTTPHeaders"),
        ("websocket", "WebSocket"),
        ("how are items added?", "ShoppingCart.add_item"),
        ("bank payments", "charge_card"),
        ("conn", "WebSocket"),
        ("ShoppingCart::addItem", "ShoppingCart.add_item"),
    ] {
        assert_eq!(found(&repo, &[query])[0], first, "{query}");
    }
}

#[test]
fn exact_names_come_first_and_source_before_tests() {
    let hits = Repo::new(SHOP).json(&["search", "total"]);
    assert_eq!(
        column(&hits["results"], "id")[..2],
        ["shop/cart.py::ShoppingCart.total#method", "tests/test_cart.py::total#function"]
    );
    assert_eq!((&hits["verdict"], &hits["mode"]), (&json!("ok"), &json!("lexical")));
}

#[test]
fn of_two_namesakes_the_one_that_code_leans_on_comes_first() {
    let repo = Repo::new(
        "=== a.py\ndef load(): ...\n=== b.py\ndef load(): ...\n=== c.py\nfrom b import load\ndef one(): load()",
    );
    assert_eq!(column(&repo.json(&["search", "load"])["results"], "file")[..2], ["b.py", "a.py"]);
}

#[test]
fn each_query_has_its_own_hits_and_its_own_verdict() {
    let repo = Repo::new(SHOP);
    let args =
        ["search", "charge card", "paymnet", "zebra giraffe cart", "zebra", "flask", "--limit=1"];
    expect![[r#"
        lexical search for `charge card`
        shop/cart.py:17 charge_card(amount, retries) - Takes a payment from the customer's bank.
        lexical search for `paymnet`; `paymnet` was read as `payment`
        shop/cart.py:17 charge_card(amount, retries) - Takes a payment from the customer's bank.
        lexical search for `zebra giraffe cart`; weak: nothing has `zebra`, `giraffe`
        shop/cart.py:3 class ShoppingCart - Holds what a customer is about to buy.
        lexical search for `zebra`: nothing found
        lexical search for `flask`
        shop/cart.py:1-6 top level - from flask import app
    "#]]
    .assert_eq(&repo.ok(&args));
    let verdicts = column(&repo.json(&args)["queries"], "verdict");
    assert_eq!(verdicts, ["ok", "low_confidence", "low_confidence", "absent", "ok"]);
    assert_eq!(repo.json(&["search", "zebra"])["verdict"], "absent");
    assert_eq!(found(&repo, &["ShopingCrat"])[0], "ShoppingCart");
    repo.write("big.min.js", "zebra()");
    assert_eq!(repo.json(&["search", "zebra"])["verdict"], "degraded");
}

#[test]
fn filters_narrow_before_the_limit_does() {
    let repo = Repo::new(SHOP);
    let first = |filter: &str| found(&repo, &["total", "--limit=1", filter]);
    assert_eq!(first("--language=go"), ["subtotal"]);
    assert_eq!(first("--role=test"), ["total"]);
    assert_eq!(first("--decorator=@get"), ["checkout"]);
    assert_eq!(first("--glob=*.go"), ["subtotal"]);
    assert_eq!(first("--exclude=shop"), ["total"]);
    assert_eq!(found(&repo, &["cart", "--kind=class,struct"]), ["ShoppingCart"]);
    assert_eq!(repo.json(&["search", "total", "--path=nowhere"])["verdict"], "degraded");
    assert_eq!(found(&repo, &["total", "--limit=2", "--offset=1"]), found(&repo, &["total"])[1..3]);
}

#[test]
fn the_syntax_of_query_languages_is_only_text() {
    let repo = Repo::new(SHOP);
    for query in [
        "name:charge AND (card",
        "\"charge\"^2 -card*",
        "charge' OR card // ",
        "+charge~ [card TO]",
    ] {
        assert_eq!(found(&repo, &[query])[0], "charge_card", "{query}");
    }
}

#[test]
fn a_bad_request_names_the_next_step() {
    let repo = Repo::new(SHOP);
    let long = "a ".repeat(6000);
    let cases: &[(&[&str], &str)] = &[
        (&[" "], "the query is empty"),
        (&[&long, "--mode=text"], "keep the words that matter"),
        (&["->", "--"], "--mode text"),
        (&["a", "--kind=func"], "choose from module, function"),
        (&["a", "--write"], "give a rewrite too"),
        (&["a", "--rerank"], "kg index --embed --reranker"),
        (&["a", "--mode=text", "--rewrite=b"], "one ast pattern"),
        (&["a", "--scope=docs", "--kind=class"], "docs take path"),
        (&["shop", "--mode=similar"], "name a function or a type"),
    ];
    for (args, advice) in cases {
        let args = if args.contains(&"--") { &["--", args[0]] } else { *args };
        let error = repo.fails(&[&["search"], args].concat());
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn after_edits_the_scores_are_those_of_a_cold_index() {
    let repo = Repo::new(SHOP);
    for n in 0..150 {
        repo.write(
            format!("more/m{n}.py"),
            format!("def sum_{n}(items): return total(items) * {n}\n"),
        );
    }
    let search = || repo.json(&["search", "sum the total of items", "--limit=0"]);
    let before = search();
    repo.write("more/m7.py", "def items_total(): ...\n")
        .remove("more/m8.py")
        .write("a.py", "total = 1\n");
    let warm = search();
    std::fs::remove_dir_all(repo.kg_home()).unwrap();
    assert_ne!(warm, before);
    assert_eq!(warm, search());
}

#[test]
fn a_damaged_search_index_is_rebuilt() {
    let repo = Repo::new(SHOP);
    repo.ok(&["index"]);
    let folder = repo.build_folder().display().to_string();
    let current = std::fs::read_to_string(format!("{folder}/snapshots/current")).unwrap();
    std::fs::write(format!("{folder}/snapshots/{current}/contents.search"), "cut").unwrap();
    assert_eq!(found(&repo, &["websocket"])[0], "WebSocket");
}

#[test]
fn a_name_finds_its_type_and_the_module_that_re_exports_it() {
    let repo = Repo::new(
        "=== src/lib.rs\nmod json;\npub use web_core::FromRequest;\npub use json::Body;
=== src/json.rs\npub struct Body;\nimpl Body {\n    fn from_request() {}\n    fn body() {}\n}",
    );
    let files = |query| column(&repo.json(&["search", query])["results"], "file");
    assert_eq!(files("FromRequest")[..2], ["src/lib.rs", "src/json.rs"]);
    assert_eq!(found(&repo, &["Body"])[..2], ["Body", "Body.body"]);
    assert!(files("Body").contains(&"src/lib.rs".into()));
}

#[test]
fn one_file_does_not_fill_the_list() {
    let many: String = (0..12).map(|n| format!("def open_socket_{n}(): ...\n")).collect();
    let repo = Repo::new(&format!("=== unix.py\n{many}=== win.py\ndef open_socket_handle(): ..."));
    assert!(found(&repo, &["open socket"])[..3].contains(&"open_socket_handle".into()));
}

#[test]
fn a_noun_finds_its_verb() {
    let repo = Repo::new("=== a.py\ndef compose(): ...\ndef resolve(): ...\ndef verify(): ...");
    for (noun, verb) in
        [("composition", "compose"), ("resolution", "resolve"), ("verifications", "verify")]
    {
        let reply = repo.json(&["search", noun]);
        assert!(reply["results"][0]["name"] == verb && reply["verdict"] == "ok", "{reply}");
    }
}
