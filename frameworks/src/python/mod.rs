//! The frameworks of Python.

pub(crate) mod celery;
pub(crate) mod django;
pub(crate) mod fastapi;
