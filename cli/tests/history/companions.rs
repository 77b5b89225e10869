//! Files that change together, in `kg impact`.

use serde_json::json;

use super::Tracked;
use crate::repo::{Repo, column};

const FILES: &str = "
=== server.py
import rates
def price(): return rates.RATE + 0
=== rates.py
RATE = 0
=== caller.py
from server import price
price(0)
=== client.js
let price = 0;
=== seldom.js
let other = 0;
";

#[test]
fn impact_lists_the_files_that_only_history_ties_to_the_change() {
    let repo = Tracked::new(FILES);
    for round in 1..=8 {
        let together = ["server.py", "rates.py", "caller.py", "client.js"];
        for file in together.into_iter().chain((round == 1).then_some("seldom.js")) {
            repo.edit(file, &(round - 1).to_string(), &round.to_string());
        }
        repo.record("edit");
    }
    let reply = repo.json(&["impact", "server.py::price"]);
    assert_eq!(column(&reply["co_changes"], "file"), ["client.js"]);
    assert_eq!(reply["history_state"], "complete");
    let text = repo.ok(&["impact", "server.py::price"]);
    assert!(text.contains("with no edge: 1 file\n  client.js  9 commits"), "{text}");
    for flag in ["--no-history", "--exclude=*.js"] {
        assert_eq!(repo.json(&["impact", "server.py", flag])["co_changes"], json!([]));
    }

    // An edit of a text leaves the answer, and a file that is no longer indexed drops out of it.
    let companions = || repo.json(&["impact", "server.py::price"])["co_changes"].take();
    repo.edit("client.js", "8", "9");
    assert_eq!(companions(), reply["co_changes"]);
    repo.write(".kgignore", "client.js\n");
    assert_eq!(companions(), json!([]));
}

#[test]
fn impact_without_a_repository_is_labelled() {
    let reply = Repo::new(FILES).json(&["impact", "server.py"]);
    assert_eq!(
        (&reply["verdict"], &reply["history_state"]),
        (&json!("ok"), &json!("no_repository"))
    );
}
