//! `explore`.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column, masked};

const MILL: &str = r#"
=== intake.py
from belt import convey

def weigh(): ...

def receive_grain(sack):
    """Takes a delivery of grain."""
    convey(sack)
=== belt.py
from oven import bake_bread

def convey(load):
    bake_bread(load)
=== oven.py
def clean(): ...

def bake_bread(dough):
    return dough * 2
=== test_intake.py
from intake import receive_grain

def test_it():
    receive_grain(1)
"#;

#[test]
fn the_graph_joins_the_hits_through_code_that_shares_no_word_with_the_task() {
    let repo = Repo::new(MILL);
    let task = ["explore", "How does grain become bread?"];
    expect![[r#"
        path: receive_grain → convey → bake_bread (.__)

        intake.py
        # receive_grain
        5  def receive_grain(sack):
        6      """Takes a delivery of grain."""
        7      convey(sack)

        oven.py
        # bake_bread
        3  def bake_bread(dough):
        4      return dough * 2

        belt.py
        # convey
        3  def convey(load):
        4      bake_bread(load)

        tests: test_intake.py:3 test_it
        next: callers intake.py:5
        found by lexical search
    "#]]
    .assert_eq(&repo.ok(&task).replace("(.95)", "(.__)"));
    let path = &repo.json(&task)["paths"][0];
    assert_eq!(column(path, "name"), ["receive_grain", "convey", "bake_bread"]);
    assert_eq!(path[1]["resolver"], "syntax");
}

#[test]
fn a_named_symbol_is_pinned_ahead_of_better_hits() {
    let repo = Repo::new(MILL);
    let first = |task| repo.json(&["explore", task, "--limit=1"])["results"][0].clone();
    assert_eq!(
        first("receive a delivery of grain, then clean")["id"],
        "intake.py::receive_grain#function"
    );
    for task in
        ["receive a delivery of grain, then `clean`", "receive grain in oven.py::clean#function"]
    {
        let pinned = first(task);
        assert_eq!(
            (&pinned["id"], &pinned["pinned"]),
            (&json!("oven.py::clean#function"), &json!(true))
        );
    }
}

#[test]
fn a_long_function_is_cut_to_the_lines_that_matter_and_no_budget_is_exceeded() {
    let filler = "    count = count + 1234567\n".repeat(200);
    let repo = Repo::new(&format!(
        "{MILL}=== long.py\ndef knead():\n{filler}    add_yeast(bread)\n{filler}"
    ));
    for budget in [150, 400, 1000, 4000] {
        let args = ["explore", "add yeast to bread", "--budget", &budget.to_string()];
        let text = masked(&repo.ok(&args));
        assert!(
            text.len() <= budget * 3 && text.contains("202      add_yeast(bread)"),
            "{budget}: {text}"
        );
        assert!(text.contains("next: read long.py:1"), "{text}");
        assert!(repo.json(&args)["tokens"].as_u64().unwrap() <= budget as u64);
    }
}

#[test]
fn a_task_that_nothing_fits_says_so() {
    let repo = Repo::new(MILL);
    assert_eq!(repo.json(&["explore", "zebra"])["verdict"], "absent");
    assert_eq!(repo.json(&["explore", "zebra giraffe bread"])["verdict"], "low_confidence");
    assert_eq!(
        column(&repo.json(&["explore", "bread", "--path=oven.py"])["results"], "file"),
        ["oven.py"]
    );
    assert!(repo.fails(&["explore", " "]).contains("the task is empty"));
}

#[test]
fn a_long_class_shows_its_own_members_and_none_of_theirs() {
    let repo = Repo::new("");
    let filler = "        total = total + self.price_of_the_next_item(total)\n".repeat(200);
    let method = |name| format!("    def {name}(self, total):\n        def inner(): ...\n{filler}");
    repo.write("cart.py", format!("class Cart:\n{}{}", method("add"), method("pay")));
    let answer = repo.json(&["explore", "Cart"]);
    let class = &answer["results"][0];
    assert_eq!(class["id"], "cart.py::Cart#class");
    assert_eq!(
        class["source"],
        "class Cart:\n    def add(self, total) …\n    def pay(self, total) …"
    );
}
