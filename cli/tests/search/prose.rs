use expect_test::expect;

use super::SHOP;
use crate::repo::{Repo, column};

#[test]
fn a_markdown_section_is_a_hit_that_read_takes() {
    let repo = Repo::new(SHOP);
    let search = ["search", "--scope=docs", "refunding"];
    assert_eq!(repo.json(&search)["verdict"], "degraded");
    repo.write("docs/pay.md", "# Paying\nCards work. See refunds.\n\n## Refunds\n\nAsk first.\nA refund takes a week.\n# Other\n");
    expect![[r#"
        lexical search
        docs/pay.md:4-7 Refunds - A refund takes a week.
        docs/pay.md:1-2 Paying - Cards work. See refunds.
        docs/pay.md:4-7
        4  ## Refunds
        5
        6  Ask first.
        7  A refund takes a week.
    "#]]
    .assert_eq(&(repo.ok(&search) + &repo.ok(&["read", "docs/pay.md:4-7"])));
}

#[test]
fn commits_are_found_by_subject_and_body_within_the_root() {
    let repo = Repo::new(SHOP);
    let search =
        |root: &str, query: &str| repo.json(&["--root", root, "search", "--scope=commits", query]);
    assert_eq!(search(".", "tax")["verdict"], "degraded");
    repo.init().commit();
    for (file, message) in
        [("shop/a.py", "Round taxes down\n\nThe auditors asked."), ("b.py", "Test the tax")]
    {
        repo.write(file, "").git(&["add", "--all"]);
        repo.git(&["commit", "--quiet", "--message", message]);
    }
    assert_eq!(search(".", "tax")["total"], 2);
    assert_eq!(column(&search("shop", "tax")["results"], "subject"), ["Round taxes down"]);
    let hit = &search(".", "auditor")["results"][0];
    assert_eq!(
        (hit["summary"].as_str(), hit["sha"].as_str()),
        (Some("The auditors asked."), Some(repo.git(&["rev-parse", "HEAD^"]).trim()))
    );
}
