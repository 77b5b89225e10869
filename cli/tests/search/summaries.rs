//! `index --summaries`, against a local server that speaks the chat API.

use serde_json::json;

use crate::repo::{Repo, Run, column};
use crate::service::serve;

const FILES: &str = r#"
=== a.py
def f1(x):
    return x * 1.19

def f2(x):
    """Halves it."""
    return x / 2
=== test_a.py
def test_it(): ...
"#;

#[test]
fn only_undocumented_source_is_summarised_once_and_is_then_found() {
    let (address, requests) = serve(|request| {
        let is_tax = request["messages"][1]["content"].as_str().unwrap().contains("1.19");
        let said = if is_tax { "Adds sales tax to a price.\n\nMore." } else { "Does little." };
        (200, json!({"choices": [{"message": {"content": said}}]}))
    });
    let repo = Repo::new(FILES);
    let summarise = ["index", "--summaries", "--model=m", "--endpoint", &address];
    let report = Run::of(repo.command(&summarise).env("KG_SUMMARY_API_KEY", "sesame")).ok();
    assert_eq!(report, "m: 1 symbol summarised, 0 from the cache\n");
    let request = requests.recv().unwrap();
    assert!(request.starts_with("POST /chat/completions ") && request.contains("Bearer sesame"));
    let hits = repo.ok(&["search", "sales tax"]);
    assert_eq!(hits, "lexical search\na.py:1 f1(x) - Adds sales tax to a price. [model-written]\n");

    repo.write("a.py", format!("\n\n{}", repo.read("a.py")));
    assert_eq!(repo.ok(&summarise), "m: 0 symbols summarised, 1 from the cache\n");
    assert!(requests.try_recv().is_err());
    let found = || column(&repo.json(&["search", "sales tax"])["results"], "name");
    repo.ok(&["index", "--no-summaries"]);
    assert_eq!(found(), [""; 0]);
    repo.ok(&summarise);
    assert_eq!(found(), ["f1"]);
    repo.write("a.py", "def f1(x):\n    return x\n");
    assert_eq!(found(), [""; 0]);
}

#[test]
fn an_endpoint_that_fails_is_an_error() {
    let (address, _) = serve(|_| (500, json!({"error": "out of memory"})));
    let error =
        Repo::new(FILES).fails(&["index", "--summaries", "--model=m", "--endpoint", &address]);
    assert!(error.contains("out of memory") && error.contains("KG_SUMMARY_API_KEY"), "{error}");
}
