//! `clean` removes what it was asked to, and disturbs no process.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use serde_json::json;

use super::*;
use crate::mcp::client::Client;

#[test]
fn no_clean_elsewhere_takes_the_evidence_of_a_moved_checkout() {
    for repo in stored_both_ways() {
        shell(&repo, "mv checkout moved; mkdir other");
        for flags in [&["--evidence"][..], &["--gone", "--evidence"], &["--all"]] {
            let said = run_in(&repo, "other", &[&["clean"], flags].concat()).ok();
            assert!(said.contains("kept the evidence of 1 checkout"), "{said}");
        }
        assert_eq!(rungs_in(&repo, "moved"), BOTH);
    }
}

#[test]
fn the_evidence_of_a_deleted_checkout_goes_only_by_name_or_with_all() {
    let repo = with_evidence();
    for name in ["first", "second"] {
        shell(&repo, &format!("cp -R checkout {name}"));
        run_in(&repo, name, &["evidence", "import", EXPORT]).ok();
    }
    shell(&repo, "rm -r first second");
    let gone = || column(&repo.json(&["projects"])["results"], "gone");
    let error = repo.fails(&["clean", "--deleted", "../first", "--deleted", "."]);
    assert!(error.contains("nothing was removed"), "{error}");
    repo.ok(&["clean", "--deleted", "../first", "--dry-run"]);
    assert_eq!(gone(), ["false", "true", "true"]);
    let removed = repo.json(&["clean", "--deleted", "../first"]);
    assert_eq!(column(&removed["results"], "what"), ["index", "evidence"]);
    assert_eq!(gone(), ["false", "true"]);
    assert_eq!(rungs_in(&repo, "checkout"), BOTH);
    repo.ok(&["clean", "--all", "--evidence"]);
    assert_eq!(gone(), NONE);
}

#[test]
fn evidence_that_was_cleaned_after_a_move_does_not_come_back() {
    let repo = with_evidence();
    shell(&repo, "cp -R checkout moved; rm -r checkout");
    run_in(&repo, "moved", &["clean", "--evidence"]).ok();
    assert_eq!(rungs_in(&repo, "moved"), NONE);
}

#[test]
fn questions_and_cleans_at_the_same_time_all_succeed() {
    let repo = &with_evidence();
    repo.init().commit();
    let mut server = Client::start(repo, &["--wait", "3600"]);
    let is_over = &AtomicBool::new(false);
    thread::scope(|scope| {
        let clean = move |args: &[&str]| {
            while !is_over.load(SeqCst) {
                assert_eq!(repo.json(args)["warnings"], json!([]));
            }
        };
        scope.spawn(move || clean(&["clean"]));
        scope.spawn(move || clean(&["clean", "--all"]));
        let askers = [
            scope.spawn(|| (0..6).for_each(|_| assert_eq!(rungs_in(repo, "checkout"), BOTH))),
            scope.spawn(|| {
                for _ in 0..4 {
                    let commits = repo.json(&["cypher", "MATCH (c:Commit) RETURN c.author"]);
                    assert_eq!(commits["total"], 1);
                }
            }),
            scope.spawn(|| {
                for _ in 0..6 {
                    let answer = server.json("relations", json!({"target": "Disc.area"}));
                    assert_eq!(column(&answer["results"], "resolver"), ["scip"]);
                }
            }),
        ];
        let outcomes = askers.map(|asker| asker.join());
        is_over.store(true, SeqCst);
        assert!(outcomes.iter().all(Result::is_ok));
    });
}
