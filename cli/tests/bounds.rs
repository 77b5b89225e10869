//! The envelope, and `--limit`, `--budget` and `--offset`.

use serde_json::{Value, json};

use crate::repo::{Repo, column};

/// `Tax.rate` has `count` callers, and as many calls of its name stay unresolved.
fn crowded(count: usize) -> Repo {
    let repo = Repo::new(
        "=== tax.py\nclass Tax:\n    def rate(self): ...\nclass Fee:\n    def rate(self): ...",
    );
    let users =
        (0..count).map(|n| format!("def a{n}(it: Tax): it.rate()\ndef b{n}(it): it.rate()\n"));
    repo.write("users.py", format!("from tax import Tax\n{}", users.collect::<String>()));
    repo
}

const QUESTIONS: [[&str; 2]; 5] = [
    ["callers", "Tax.rate"],
    ["callees", "users.py"],
    ["impact", "Tax.rate"],
    ["outline", "users.py"],
    ["read", "users.py"],
];

/// Every entry of a reply, over all of its lists.
fn entries(reply: &Value) -> Vec<String> {
    if reply.get("total_lines").is_some() {
        return column(&reply["results"], "source").concat().lines().map(str::to_owned).collect();
    }
    let lists = ["results", "possible", "unresolved"].map(|list| reply[list].as_array());
    lists.into_iter().flatten().flatten().map(Value::to_string).collect()
}

#[test]
fn pages_within_a_budget_add_up_to_the_whole_answer() {
    let repo = crowded(20);
    for question in QUESTIONS {
        let whole = repo.json(&[&question[..], &["--budget", "0"]].concat());
        assert_eq!((&whole["schema"], &whole["truncated"]), (&json!("kg.v1"), &json!(false)));
        let budget = whole["tokens"].as_u64().unwrap() * 2 / 3;
        let (mut paged, mut offset, mut pages) = (Vec::new(), json!(0), 0);
        while !offset.is_null() {
            let bounds = ["--budget", &budget.to_string(), "--offset", &offset.to_string()];
            let page = repo.json(&[&question[..], &bounds].concat());
            assert!(page.to_string().len() as u64 <= budget * 3, "{question:?}");
            assert_eq!((&page["total"], &page["verdict"]), (&whole["total"], &whole["verdict"]));
            assert_eq!(page["truncated"], !page["next_offset"].is_null());
            assert_ne!(page["next_offset"], offset);
            paged.extend(entries(&page));
            (offset, pages) = (page["next_offset"].clone(), pages + 1);
        }
        assert!(pages > 1, "{question:?}");
        assert_eq!(paged, entries(&whole), "{question:?}");
    }
}

#[test]
fn cut_text_gives_true_totals_and_the_way_on() {
    let repo = crowded(20);
    let callers = |bounds: &[&str]| repo.ok(&[&["callers", "Tax.rate"], bounds].concat());
    let text = callers(&["--limit", "2", "--offset", "1"]);
    assert!(text.contains(" a1 ") && text.contains(" a2 ") && !text.contains(" a0 "), "{text}");
    assert!(
        text.ends_with("named rate: 20\nshown: 2-3 of 40; continue with --offset 3\n"),
        "{text}"
    );
    assert!(callers(&["--budget", "100"]).len() <= 300);
    assert!(repo.fails(&["callers", "Tax.rate", "--budget=1"]).contains("lift it with --budget 0"));
    assert!(callers(&["--offset", "99"]).contains("past the last of 40"));
}

#[test]
fn the_default_budget_holds_until_a_bound_is_given() {
    let repo = crowded(200);
    let bounded = repo.json(&["callers", "Tax.rate"]);
    assert_eq!((&bounded["truncated"], &bounded["total"]), (&json!(true), &json!(200)));
    assert!(bounded["tokens"].as_u64().unwrap() <= 8000);
    for lifted in ["--limit", "--budget"] {
        assert_eq!(entries(&repo.json(&["callers", "Tax.rate", lifted, "0"])).len(), 400);
    }
}
