//! Tests of rewrites and their diffs.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a test's fixture fails that test")]

#[cfg(unix)]
mod patch;
mod rewrite;
