//! Each test is a small project, and every edge of some kind that it must and must not have.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a fixture fails its test")]

mod bounds;
mod check;
mod go;
mod java;
mod ladder;
mod python;
mod rust;
mod scip;
mod script;
mod symbols;
