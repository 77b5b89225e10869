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

#[test]
fn a_symbol_without_an_answer_is_skipped_and_asked_about_again() {
    let said = |content, end| {
        (200, json!({"choices": [{"message": {"content": content}, "finish_reason": end}]}))
    };
    let replies = [
        ("null", said(json!(null), "stop")),
        ("blank", said(json!("<think>Hmm.</think>\n"), "stop")),
        ("unclosed", said(json!("<think>\nHmm, pondering"), "stop")),
        ("unmarked", said(json!("Hmm, pondering"), "length")),
        ("filtered", said(json!(""), "content_filter")),
        ("oversized", (400, json!({"error": "too many tokens"}))),
        ("crashing", (500, json!({"error": "the model crashed"}))),
        ("reasoned", said(json!("<think>Pondering.</think>\n\nWaters plants."), "stop")),
        (
            "parted",
            said(json!([{"type": "thinking"}, {"type": "text", "text": "Waters trees."}]), "stop"),
        ),
    ];
    let functions: String =
        replies.iter().map(|(name, _)| format!("def {name}(): ...\n")).collect();
    let repo = Repo::new(&format!("=== a.py\n{functions}"));
    let (address, _) = serve(move |request| {
        let code = request["messages"][1]["content"].as_str().unwrap();
        let reply = replies.iter().find(|(name, _)| code.contains(name));
        reply.map_or_else(|| said(json!("Adds."), "stop"), |(_, reply)| reply.clone())
    });
    for expected in [[2, 0, 7], [0, 2, 7]] {
        let reply = repo.json(&["index", "--summaries", "--model=m", "--endpoint", &address]);
        let run = &reply["results"][0];
        let skipped = run["skipped"].as_array().unwrap().len();
        assert_eq!(json!([run["written"], run["cached"], skipped]), json!(expected), "{reply}");
        assert_eq!(reply["verdict"], "degraded");
    }
    let mut watering = column(&repo.json(&["search", "waters"])["results"], "name");
    watering.sort();
    assert_eq!(watering, ["parted", "reasoned"]);
    assert_eq!(repo.json(&["search", "pondering"])["total"], 0);
}

#[test]
fn a_model_that_never_answers_is_not_asked_about_every_symbol() {
    let functions: String = (0..20).map(|n| format!("def f{n}(): ...\n")).collect();
    let (address, requests) =
        serve(|_| (200, json!({"choices": [{"message": {"content": null}}]})));
    let error = Repo::new(&format!("=== a.py\n{functions}")).fails(&[
        "index",
        "--summaries",
        "--model=m",
        "--endpoint",
        &address,
    ]);
    assert!(error.contains("the reply was empty"), "{error}");
    assert_eq!(requests.try_iter().count(), 6);
}
