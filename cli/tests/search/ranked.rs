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
        (&[&long], "keep the words that matter"),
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
