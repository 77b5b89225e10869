//! axum and Actix Web. Both build a router as a chain of calls that each give the router back.

pub(crate) mod actix;
pub(crate) mod axum;
mod chains;
mod requests;
