//! Frameworks of JavaScript and TypeScript.

pub(crate) mod fetch;
pub(crate) mod front_end;
