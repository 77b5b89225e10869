//! Tests of the real binary. They are one program, because linking the engine is slow.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a test's fixture fails that test")]

mod cypher;
mod cypher_console;
mod layering;
mod repo;
