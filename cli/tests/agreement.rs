//! The questions agree with each other, on seeded checkouts.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::mcp::client::Client;
use crate::repo::{Repo, column};

const FUNCTIONS: usize = 14;

/// Functions that use each other by calls, values, strings and unknown receivers, from a program, a
/// test and a template.
fn checkout(seed: u64) -> Repo {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut statement = move |prefix: &str| {
        let other = random.usize(..FUNCTIONS * 3 / 2);
        match random.u8(..8) {
            0 => format!("print({prefix}f{other})"),
            1 => format!("print('f{other}')"),
            2 => format!("input().thing.f{other}()"),
            3 => format!("{prefix}f{other}() # f{}", other / 2),
            _ => format!("{prefix}f{other}()"),
        }
    };
    let functions = String::from_iter(
        (0..FUNCTIONS).map(|it| format!("def f{it}():\n    {}\n", statement(""))),
    );
    Repo::new(&format!(
        "=== core.py\n{functions}=== main.py\nimport core\nif __name__ == '__main__':\n    {}\n    {}
=== test_core.py\nimport core\ndef test_one():\n    {}\n=== page.html\n{{{{ f{seed} }}}}",
        statement("core."),
        statement("core."),
        statement("core."),
    ))
}

#[test]
fn nothing_that_is_used_is_dead_and_each_list_agrees_with_why() {
    let mut statuses = BTreeMap::<String, usize>::new();
    for seed in 0..4 {
        let repo = checkout(seed);
        let mut client = Client::start(&repo, &["--wait", "600"]);
        let lists = client.json("dead_code", json!({"test_only": true, "possible": true}));
        let ids = |list: &str| column(&lists[list], "id");
        for id in (0..FUNCTIONS).map(|it| format!("core.py::f{it}#function")) {
            let why = client.json("dead_code", json!({"why": id}));
            let uses = client.json("relations", json!({"relation": "refs", "target": id}));
            let impact = client.json("blast_radius", json!({"targets": [id], "depth": 1}));
            let (status, is_dead) = (why["status"].as_str().unwrap(), ids("results").contains(&id));
            let about = format!("seed {seed}, {id}: {why}\n{uses}");
            *statuses.entry(status.to_owned()).or_default() += 1;

            assert_eq!(status == "dead", is_dead, "{about}");
            assert!(
                !ids("test_only").contains(&id) || ["tested", "possible"].contains(&status),
                "{about}"
            );
            assert!(!ids("possible").contains(&id) || status == "possible", "{about}");
            assert!(status != "tested" || ids("test_only").contains(&id), "{about}");
            let users = column(&uses["results"], "id");
            assert!(!is_dead || users.iter().all(|user| ids("results").contains(user)), "{about}");
            assert!(
                !is_dead || [&why, &uses].iter().all(|it| it["unexplained_total"] == 0),
                "{about}"
            );
            assert!(uses["verdict"] != "absent" || is_dead, "{about}");
            let dependents = column(&impact["results"], "id");
            assert!(users.iter().all(|user| *user == id || dependents.contains(user)), "{about}");
            assert!(impact["verdict"] != "absent" || is_dead, "{about}");
            assert_ne!(impact["risk"], Value::Null);
        }
    }
    assert!(
        ["alive", "dead", "possible"].iter().all(|it| statuses.contains_key(*it)),
        "{statuses:?}"
    );
}
