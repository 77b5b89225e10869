//! The standard types and methods that the language's syntax uses.

use kg_model::facts::{Literal, Projection};

#[derive(Clone, Copy)]
pub struct StandardNames {
    pub literal: fn(Literal) -> &'static str,
    /// The type of arithmetic on operands of these standard types, where the language fixes it.
    pub operation: fn(&[Option<&str>]) -> Option<&'static str>,
    /// Whether an argument converts by itself. A type of the project is named by its kind.
    pub converts: fn(from: &str, to: &str) -> bool,
    /// The type whose members every value has.
    pub root_type: &'static str,
    pub tuple_type: &'static str,
    pub future_type: &'static str,
    /// Bases from outside that add no members.
    pub empty_bases: &'static [&'static str],
    /// Members of the standard types that yield to an extension, since the language lacks them.
    pub hidden_members: &'static [&'static str],
    /// Each primitive with the class that wraps it.
    pub boxes: &'static [(&'static str, &'static str)],
    /// For a protocol, a method that provides it, and what is then taken from its result.
    pub protocol_methods: &'static [(&'static str, &'static str, Option<Projection>)],
}
