//! What is said when the agent is about to finish.

use expect_test::expect;
use serde_json::json;

use super::{SHOP, edit, event, indexed, prompted, replace, told};

#[test]
fn the_tests_are_named_once_for_each_state_of_the_code() {
    let repo = prompted(SHOP);
    assert_eq!(event(&repo, "Stop"), "");
    edit(&repo, "tax.py", "2", "3");
    expect![[r#"
        kg: the changes reach tests in 1 file. Unless you have run them since your last edit, run them before you finish.
        - tests/test_cart.py
        From the top of the checkout: pytest tests/test_cart.py"#]].assert_eq(&event(&repo, "Stop"));
    assert_eq!(event(&repo, "Stop"), "");

    // No hook sees an edit that is made through the shell.
    replace(&repo, "tax.py", "3", "4");
    assert!(event(&repo, "Stop").contains("test_cart.py"));
}

#[test]
fn an_agent_that_was_sent_back_once_may_finish() {
    let repo = prompted(SHOP);
    edit(&repo, "tax.py", "2", "3");
    let again = json!({"session_id": "one", "hook_event_name": "Stop", "stop_hook_active": true});
    assert_eq!(told(&repo, &again), "");
}

#[test]
fn a_turn_that_changes_no_code_or_reaches_no_test_is_silent() {
    let repo = indexed(&format!("{SHOP}=== README.md\nShop\n=== alone.py\ndef f(): return 1"));
    event(&repo, "UserPromptSubmit");
    edit(&repo, "alone.py", "1", "2");
    assert_eq!(event(&repo, "Stop"), "");

    replace(&repo, "tax.py", "2", "3");
    event(&repo, "UserPromptSubmit");
    edit(&repo, "README.md", "Shop", "Store");
    assert_eq!(event(&repo, "Stop"), "");
}

#[test]
fn what_the_agent_has_committed_counts() {
    let repo = prompted(SHOP);
    edit(&repo, "tax.py", "2", "3");
    repo.commit();
    assert!(event(&repo, "Stop").contains("test_cart.py"));
}

#[test]
fn many_test_files_are_cut_and_the_command_stays_whole() {
    let test = |n| format!("=== tests/test_{n}.py\nfrom tax import rate\ndef test_it(): rate(1)\n");
    let repo = prompted(&format!("{SHOP}{}", String::from_iter((0..60).map(test))));
    edit(&repo, "tax.py", "2", "3");
    let told = event(&repo, "Stop");
    assert!(kg_reply::estimate_tokens(&told) <= 400, "{told}");
    assert!(told.contains("pytest") && told.ends_with("--tests` lists all 61."), "{told}");
}
