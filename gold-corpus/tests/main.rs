#![allow(clippy::unwrap_used, reason = "a failed unwrap in a fixture fails its test")]

mod cases;
mod downloads;
mod fixture;
mod rungs;
mod runtime;
mod scoring;
