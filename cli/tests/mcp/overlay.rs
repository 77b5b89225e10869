//! Answers that have an edit before the graph does.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use super::SHOP;
use super::client::Client;
use super::indexing::index_and_block_writers;
use crate::freshness::dump;
use crate::import_scip::imported;
use crate::repo::{Repo, Run, column};

/// Each file, with the texts that it takes in turn. An empty one removes it.
const VERSIONS: [(&str, &[&str]); 5] = [
    (
        "main.ts",
        &[
            "import { pick } from \"./shapes\";\nexport function total() {\n  return pick(\"disc\").area();\n}\n",
            "import { pick } from \"./shapes\";\n\n\nexport function total() {\n  return pick(\"disc\").area();\n}\n",
            "import { Disc } from \"./shapes\";\nexport function total() {\n  return new Disc().area();\n}\n",
        ],
    ),
    (
        "client.ts",
        &[
            "",
            "export function load() { return fetch('/carts/7'); }\n",
            "import { Disc } from './shapes';\nclass Ring extends Disc { area() { return super.area(); } }\n",
        ],
    ),
    (
        "api.py",
        &[
            "from flask import Flask\napp = Flask(__name__)\n@app.get('/carts/<id>')\ndef show(id): ...\n",
            "from flask import Flask\napp = Flask(__name__)\n@app.get('/orders')\ndef show(): ...\n",
            "def show(): ...\n",
        ],
    ),
    ("jobs.py", &["", "from api import show\nshow(1)\n", "def run(it): it.show()\n"]),
    ("notes.md", &["", "Call `show` first.\n"]),
];

/// The answer of a first index of the checkout as it is now, with its stored evidence.
fn cold(repo: &Repo, arguments: &[&str]) -> Value {
    let home = tempfile::tempdir().unwrap();
    let mut copy = repo.program("cp");
    Run::of(copy.arg("-R").arg(repo.kg_home().join("data")).arg(home.path())).ok();
    let mut kg = repo.command(&[&["--format", "json"], arguments].concat());
    serde_json::from_str(&Run::of(kg.env("KG_HOME", home.path())).ok()).unwrap()
}

#[test]
fn after_seeded_edits_a_server_and_a_command_answer_as_a_cold_index_does() {
    let Some(repo) = imported() else { return };
    repo.write("api.py", VERSIONS[2].1[0]).ok(&["index"]);
    let (mut client, mut random) = (Client::start(&repo, &["--wait", "600"]), Rng::with_seed(3));
    let mut rules = Vec::new();
    for round in 0..16 {
        for _ in 0..2 {
            let (path, texts) = random.choice(VERSIONS).unwrap();
            match *random.choice(texts).unwrap() {
                "" => drop(fs::remove_file(repo.path(path))),
                text => drop(repo.write(path, text)),
            }
        }
        // Now and then the request meets its route, whatever the seed.
        if round % 6 == 1 {
            repo.write("client.ts", VERSIONS[1].1[1]).write("api.py", VERSIONS[2].1[0]);
        }
        let target = ["Disc.area", "api.py::show"][round % 2];
        let relation = ["callers", "callers", "refs"][round % 3];
        let served = client.json("relations", json!({"target": target, "relation": relation}));
        let (printed, expected) =
            (repo.json(&[relation, target]), cold(&repo, &[relation, target]));
        for field in ["results", "possible", "unresolved", "unexplained", "total", "verdict"] {
            assert_eq!([&served[field], &printed[field]], [&expected[field]; 2], "round {round}");
        }
        rules.extend(column(&expected["results"], "resolver"));
        rules.extend(column(&expected["results"], "rule"));
    }
    let has = |start| rules.iter().any(|it| it.starts_with(start));
    assert!(has("scip") && has("framework:"), "{rules:?}");
    drop(client);
    let folded = dump(&repo);
    fs::remove_dir_all(repo.kg_home().join("cache")).unwrap();
    assert_eq!(folded, dump(&repo));
}

#[test]
fn callers_does_not_wait_for_another_process_to_write_the_graph() {
    let repo = Repo::new(SHOP);
    let _lock = index_and_block_writers(&repo);
    let mut client = Client::start(&repo, &["--wait", "600"]);
    repo.write("new.py", "from tax import rate\ndef fee(): return rate()\n");
    let served = client.json("relations", json!({"target": "rate"}));
    assert_eq!((&served["total"], &served["warnings"]), (&json!(2), &json!([])));
    repo.remove("cart.py");
    assert_eq!(column(&repo.json(&["callers", "rate"])["results"], "name"), ["fee"]);
}
