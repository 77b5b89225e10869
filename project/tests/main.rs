//! Tests of a project on real folders and the real engine.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a test's fixture fails that test")]

mod edits;
mod first_release;
mod fixture;
mod freshness;
mod incremental;
mod reading;
mod recovery;
mod stat_cache;
#[cfg(unix)]
mod user_files;
mod writers;
