//! Where a setting comes from.

use crate::repo::{Repo, Run};

#[test]
fn a_flag_beats_the_environment_which_beats_the_checkout_which_beats_the_user() {
    let repo = Repo::new("=== a.py\ndef f(): ...");
    // A budget that is too small is named in the error.
    let error = |variable, flags: &[&str]| {
        Run::of(repo.command(&[&["status"], flags].concat()).env("KG_BUDGET", variable)).failed()
    };
    repo.write("../kg-home/config.toml", "\u{feff}budget = 4\r\n");
    assert!(error("", &[]).contains("a budget of 4 "));
    repo.write("kg.toml", "[settings]\nbudget = 3");
    assert!(error("", &[]).contains("a budget of 3 "));
    assert!(error("2", &[]).contains("a budget of 2 "));
    assert!(error("2", &["--budget=1"]).contains("a budget of 1 "));
    assert!(error("many", &[]).contains("KG_BUDGET: cannot be `many`"));
}

#[test]
fn a_mistyped_key_is_named_and_a_checkout_cannot_name_a_file() {
    let repo = Repo::new("=== a.py\n=== kg.toml\n[settings]\nlog_file = 'leak.log'");
    assert!(repo.ok(&["status"]).contains("unknown key `log_file`"));
    assert!(!repo.path("leak.log").exists());
    repo.write("../kg-home/config.toml", "\nbudgt = 4");
    let error = repo.fails(&["status"]);
    assert!(
        error.contains("config.toml:2: unknown key `budgt`")
            && error.contains("did you mean `budget`"),
        "{error}"
    );
}
