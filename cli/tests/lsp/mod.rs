//! The LSP rung: `kg verify`, `kg hover` and `kg mcp --lsp`.

mod fake;
mod faults;
mod mcp;
mod processes;
mod protocol;
mod secrets;
pub mod servers;
mod verify;

use serde_json::Value;

use crate::installed::is_installed;
use crate::repo::{Repo, column};

/// The syntax rung is sure of `connect`, and can only guess at `save` and `rollback`.
const UNTYPED: &str = "
=== store.py
class Store:
    def save(self): ...
    def rollback(self): ...

def connect(): return Store()
=== app.py
from store import connect

def start(): return connect()
def keep(it): it.save()
def undo(it): it.rollback()
";

/// Each caller in an answer as `name resolver`, with `?` after one that is only possible.
fn callers_in(answer: &Value) -> Vec<String> {
    let listed = |list: &str, mark: &'static str| {
        let rows = column(&answer[list], "name").into_iter().zip(column(&answer[list], "resolver"));
        rows.map(move |(name, resolver)| format!("{name} {resolver}{mark}"))
    };
    listed("results", "").chain(listed("possible", "?")).collect()
}

fn callers(repo: &Repo, target: &str) -> Vec<String> {
    callers_in(&repo.json(&["callers", target]))
}

#[track_caller]
fn assert_degraded(answer: &Value, warning: &str) {
    assert_eq!(answer["verdict"], "degraded", "{answer:#}");
    assert!(answer["warnings"].to_string().contains(warning), "no `{warning}` in {answer:#}");
}
