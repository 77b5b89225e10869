//! The frameworks of Python.

pub(crate) mod fastapi;
