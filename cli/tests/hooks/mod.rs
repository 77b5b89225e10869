//! `kg hook` and `kg setup --hooks`.

mod clients;
mod edits;
mod faults;
mod setup;
mod turns;

use serde_json::{Value, json};

use crate::repo::Repo;

const SHOP: &str = "
=== pyproject.toml
[tool.pytest.ini_options]
=== tax.py
def rate(country):
    return 2
=== cart.py
from tax import rate

def total():
    return rate('de')
=== tests/test_cart.py
from cart import total

def test_total():
    assert total()
";
/// So that no test depends on the speed of its machine.
const PATIENT: [&str; 3] = ["hook", "--max-seconds=600", "--verbose"];

/// Committed and indexed.
fn indexed(files: &str) -> Repo {
    let repo = Repo::committed(files);
    repo.ok(&["index"]);
    repo
}

/// Indexed, and the user has sent a prompt.
fn prompted(files: &str) -> Repo {
    let repo = indexed(files);
    assert_eq!(event(&repo, "UserPromptSubmit"), "");
    repo
}

#[track_caller]
fn replace(repo: &Repo, file: &str, old: &str, new: &str) {
    assert!(repo.read(file).contains(old), "{file} has no {old}");
    repo.write(file, repo.read(file).replace(old, new));
}

/// What the agent is told after that replacement.
#[track_caller]
fn edit(repo: &Repo, file: &str, old: &str, new: &str) -> String {
    replace(repo, file, old, new);
    event(repo, "PostToolUse")
}

/// What Claude Code would pass on to its model.
#[track_caller]
fn event(repo: &Repo, name: &str) -> String {
    told(repo, &json!({"session_id": "one", "cwd": repo.root(), "hook_event_name": name}))
}

#[track_caller]
fn told(repo: &Repo, payload: &Value) -> String {
    let run = repo.run_with_input(&PATIENT, &payload.to_string());
    assert_eq!(run.stderr, "");
    let reply: Value = serde_json::from_str(&run.ok()).unwrap_or_default();
    let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
    context.or(reply["reason"].as_str()).unwrap_or_default().to_owned()
}
