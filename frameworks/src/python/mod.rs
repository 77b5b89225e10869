//! The frameworks of Python.

pub(crate) mod attrs;
pub(crate) mod celery;
pub(crate) mod commands;
pub(crate) mod django;
pub(crate) mod fastapi;
pub(crate) mod flask;
pub(crate) mod http_clients;
pub(crate) mod importlib;
mod lazy;
pub(crate) mod mock;
mod model_fields;
mod origins;
pub(crate) mod pydantic;
pub(crate) mod pytest;
mod routers;
pub(crate) mod sqlalchemy;
mod urls;
