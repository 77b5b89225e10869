//! Evidence follows a checkout. A move across file systems is a copy and a delete.

use super::*;

const OTHER_PROJECT: &str =
    "mkdir -p checkout/shop; echo 'def other(): other()' >checkout/shop/app.py";

#[test]
fn evidence_follows_every_kind_of_move() {
    for (script, to) in [
        ("mv checkout moved", "moved"),
        ("git init -q checkout; mkdir a; mv checkout a; mv a b", "b/checkout"),
        ("cp -R checkout moved; rm -r checkout", "moved"),
        ("cp -R checkout moved; rm -r checkout; ln -s moved checkout", "moved"),
        ("mkdir moved; mv checkout/* moved", "moved"),
        ("cp -R checkout new; rm -r checkout; mv new checkout", "checkout"),
    ] {
        for repo in stored_both_ways() {
            shell(&repo, script);
            assert_eq!(rungs_in(&repo, to), BOTH, "{script}");
            run_in(&repo, to, &["evidence", "export", "../moved.kge"]).ok();
            assert!(fs::read(beside(&repo, to).join("../moved.kge")).unwrap() == EVIDENCE);
        }
    }
}

#[test]
fn a_rename_leaves_nothing_behind_and_needs_no_text_in_common() {
    let repo = with_evidence();
    shell(&repo, "mv checkout moved; mv moved/shop moved/web .; echo 'a = 1' >moved/a.py");
    assert_eq!(rungs_in(&repo, "moved"), NONE);
    shell(&repo, "mv shop web moved; mv moved checkout");
    assert_eq!(rungs_in(&repo, "checkout"), BOTH);
    let projects = repo.json(&["projects"]);
    let files = column(&projects["results"], "evidence_file");
    assert_eq!(files.iter().filter(|file| *file != "null").count(), 1, "{projects:#}");
}

#[test]
fn a_copy_takes_nothing_from_the_original_until_that_is_gone() {
    for repo in stored_both_ways() {
        shell(&repo, "cp -R checkout copy");
        assert_eq!(rungs_in(&repo, "copy"), NONE);
        assert_eq!(rungs_in(&repo, "checkout"), BOTH);
        shell(&repo, "rm -r checkout");
        assert_eq!(rungs_in(&repo, "copy"), BOTH);
    }
}

#[test]
fn a_copy_that_comes_first_cannot_spend_the_evidence_of_a_moved_checkout() {
    for copy in ["copy", "checkout"] {
        for repo in stored_both_ways() {
            shell(&repo, &format!("mv checkout moved; cp -R moved {copy}"));
            run_in(&repo, copy, &["import-scip", "--drop"]).ok();
            assert_eq!(rungs_in(&repo, copy), ["lsp"]);
            run_in(&repo, copy, &["clean", "--evidence"]).ok();
            assert_eq!(rungs_in(&repo, copy), NONE);
            assert_eq!(rungs_in(&repo, "moved"), BOTH);
        }
    }
}

#[test]
fn another_project_at_the_old_path_neither_gets_nor_destroys_the_evidence() {
    for moving in ["mv checkout moved", "cp -R checkout moved; rm -r checkout"] {
        for command in [&["--version"][..], &["verify", "--drop"], &["clean", "--evidence"]] {
            for repo in stored_both_ways() {
                shell(&repo, &format!("{moving}; {OTHER_PROJECT}"));
                repo.ok(command);
                assert_eq!(rungs_in(&repo, "moved"), BOTH, "{moving}, then {command:?}");
                assert!(repo.json(&["status"])["results"][0]["evidence_file"].is_null());
            }
        }
    }
}

#[test]
fn two_checkouts_that_swap_paths_keep_their_own() {
    let repo = with_evidence();
    shell(&repo, "cp -R checkout twin");
    run_in(&repo, "twin", &["evidence", "import", EXPORT]).ok();
    run_in(&repo, "twin", &["verify", "--drop"]).ok();
    shell(&repo, "mv checkout between; mv twin checkout; mv between twin");
    assert_eq!(rungs_in(&repo, "checkout"), ["scip"]);
    assert_eq!(rungs_in(&repo, "twin"), BOTH);
}

#[test]
fn evidence_is_found_once_its_text_comes_back() {
    let repo = with_evidence();
    let blank = "for file in moved/*/*.py moved/*/*.ts; do echo >$file; done";
    shell(&repo, &format!("cp -R checkout moved; cp -R checkout/* home; rm -r checkout; {blank}"));
    assert_eq!(rungs_in(&repo, "moved"), NONE);
    shell(&repo, "cp home/shop/*.py moved/shop; cp home/web/*.ts moved/web");
    assert_eq!(rungs_in(&repo, "moved"), BOTH);
}

#[test]
fn a_new_worktree_starts_without_the_evidence_of_a_deleted_one_and_a_moved_one_keeps_its_own() {
    let repo = sample();
    repo.init().commit();
    repo.git(&["worktree", "add", "--quiet", "--detach", "../first"]);
    run_in(&repo, "first", &["evidence", "import", EXPORT]).ok();
    shell(&repo, "cp -R first moved; rm -r first");
    repo.git(&["worktree", "add", "--quiet", "--detach", "../second"]);
    assert_eq!(rungs_in(&repo, "second"), NONE);
    assert_eq!(rungs_in(&repo, "moved"), BOTH);
}

#[test]
fn cloning_to_one_path_again_and_again_piles_nothing_up() {
    let repo = with_evidence();
    for _ in 0..7 {
        shell(&repo, "cp -R checkout new; rm -r checkout; mv new checkout");
        repo.ok(&["evidence", "export", "../latest.kge"]);
    }
    assert!(fs::read(repo.path("../latest.kge")).unwrap() == EVIDENCE);
    assert_eq!(fs::read_dir(repo.kg_home().join("data/evidence")).unwrap().count(), 5);
}
