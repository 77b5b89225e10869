//! Ruby's frameworks.

pub(crate) mod rails;
pub(crate) mod rake;
