//! Data goes one way: files → facts → edges → snapshot → answers.

use std::process::Command;

use serde_json::Value;

use crate::repo::{Run, column};

/// Each crate, and the crates of this workspace that it may use outside its tests.
const MAY_USE: &[(&str, &[&str])] = &[
    ("kg-model", &[]),
    ("kg-languages", &["kg-model"]),
    ("kg-ingest", &["kg-model", "kg-languages"]),
    ("kg-resolvers", &["kg-model", "kg-languages"]),
    ("cmake", &[]),
    ("kg-graph", &["kg-model", "cmake"]),
    ("kg-search", &["kg-model", "kg-languages", "kg-ingest"]),
    (
        "kg-project",
        &["kg-model", "kg-languages", "kg-ingest", "kg-resolvers", "kg-graph", "kg-search"],
    ),
    (
        "kg-queries",
        &[
            "kg-model",
            "kg-languages",
            "kg-ingest",
            "kg-resolvers",
            "kg-graph",
            "kg-search",
            "kg-project",
        ],
    ),
    ("kg-mcp", &["kg-queries"]),
    ("kg-report", &["kg-queries"]),
    ("kg", &["kg-languages", "kg-queries", "kg-mcp", "kg-report"]),
    ("gold-corpus", &["kg-model", "kg-languages", "kg-ingest", "kg-resolvers"]),
    (
        "kg-fuzz",
        &[
            "kg-model",
            "kg-languages",
            "kg-ingest",
            "kg-resolvers",
            "kg-graph",
            "kg-project",
            "kg-queries",
        ],
    ),
];

/// Libraries that one crate hides from all the others that are shipped.
const ONLY_IN: &[(&str, &str)] =
    &[("kuzu", "kg-graph"), ("rmcp", "kg-mcp"), ("tantivy", "kg-search"), ("ureq", "kg-search")];

/// These never wait for the engine's C++ build, not even for their tests.
const WITHOUT_ENGINE: &[&str] =
    &["kg-model", "kg-languages", "kg-ingest", "kg-resolvers", "kg-search", "gold-corpus"];

#[test]
fn each_crate_uses_only_the_layers_below_it() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]);
    let metadata: Value = serde_json::from_str(&Run::of(&mut cargo).ok()).unwrap();
    let members = column(&metadata["packages"], "name");
    assert_eq!(members.len(), MAY_USE.len(), "MAY_USE must list exactly {members:?}");

    for package in metadata["packages"].as_array().unwrap() {
        let user = package["name"].as_str().unwrap();
        let (_, allowed) = MAY_USE.iter().find(|(name, _)| *name == user).expect(user);
        for dependency in package["dependencies"].as_array().unwrap() {
            let used = dependency["name"].as_str().unwrap();
            if let Some((_, owner)) = ONLY_IN.iter().find(|(library, _)| *library == used) {
                assert!([*owner, "gold-corpus"].contains(&user), "only {owner} may use {used}");
            }
            if !members.iter().any(|member| member == used) {
                continue;
            }
            assert!(dependency["kind"] == "dev" || allowed.contains(&used), "{user} uses {used}");
            let waits = WITHOUT_ENGINE.contains(&user) && !WITHOUT_ENGINE.contains(&used);
            assert!(!waits, "{user} needs the engine through {used}");
        }
    }
}
