//! The frameworks of C++.

pub(crate) mod qt;
