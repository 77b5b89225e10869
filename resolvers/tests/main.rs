//! Each test is a small project, and every edge of some kind that it must and must not have.
#![allow(clippy::unwrap_used, reason = "a failed unwrap in a fixture fails its test")]

mod arguments;
mod bounds;
mod c;
mod callbacks;
mod check;
mod component;
mod coverage;
mod csharp;
mod erased;
mod flow;
mod go;
mod growth;
mod java;
mod kotlin;
mod ladder;
mod manifests;
mod node;
mod objects;
mod outlined;
mod php;
mod python;
mod python_attributes;
mod recent_syntax;
mod reflection;
mod ruby;
mod rust;
mod scip;
mod script;
mod swift;
mod symbols;
mod unknown;
