//! Data goes one way: files → facts → edges → snapshot → answers.

use std::process::Command;

use serde_json::Value;

use crate::repo::{Run, column};

/// Each crate, and the crates of this workspace that it may use outside its tests, without their `kg-`.
const MAY_USE: &[(&str, &str)] = &[
    ("kg-model", ""),
    ("kg-languages", "model"),
    ("kg-ingest", "model languages"),
    ("kg-resolvers", "model languages"),
    ("kg-frameworks", "model languages resolvers"),
    ("kg-store", ""),
    ("cmake", ""),
    ("kg-graph", "model languages cmake"),
    ("kg-search", "model languages ingest store"),
    ("kg-project", "model languages ingest resolvers frameworks store graph search"),
    ("kg-reply", "model graph search project"),
    ("kg-queries", "model languages resolvers graph search project reply"),
    ("kg-service", "model languages resolvers graph project reply queries"),
    ("kg-actions", "model languages resolvers graph search project reply queries service"),
    ("kg-mcp", "reply queries service actions"),
    ("kg-report", "project reply queries"),
    ("kg", "languages project reply queries service actions mcp report"),
    ("gold-corpus", "model languages ingest resolvers frameworks"),
    ("kg-fuzz", "model languages ingest resolvers frameworks graph project reply queries"),
];

/// Libraries that one crate hides from all the others that are shipped.
const ONLY_IN: &[(&str, &str)] =
    &[("kuzu", "kg-graph"), ("rmcp", "kg-mcp"), ("tantivy", "kg-search"), ("ureq", "kg-search")];

/// These never wait for the engine's C++ build, not even for their tests.
const WITHOUT_ENGINE: &[&str] = &[
    "kg-model",
    "kg-languages",
    "kg-ingest",
    "kg-resolvers",
    "kg-frameworks",
    "kg-store",
    "kg-search",
    "gold-corpus",
];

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
            let is_allowed = allowed.split(' ').any(|it| it == used.trim_start_matches("kg-"));
            assert!(dependency["kind"] == "dev" || is_allowed, "{user} uses {used}");
            let waits = WITHOUT_ENGINE.contains(&user) && !WITHOUT_ENGINE.contains(&used);
            assert!(!waits, "{user} needs the engine through {used}");
        }
    }
}
