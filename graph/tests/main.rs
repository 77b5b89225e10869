//! Tests against the real engine. They are one program, because linking it is slow.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a test's fixture fails that test")]

mod dialect;
mod engine;
mod fixture;
mod guard;
mod hints;
mod load;
mod query;
mod snapshots;
