//! Ruby's frameworks.

pub(crate) mod rails;
