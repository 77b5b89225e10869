//! Tests of ingestion on real folders.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a test's fixture fails that test")]

mod discovery;
mod git_rules;
mod manifests;
mod secrets;
mod tree;
mod walker;
