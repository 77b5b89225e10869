//! Go's routers, HTTP clients and GORM, and what is dead in a Go application.

pub(crate) mod application;
pub(crate) mod gorm;
mod packages;
mod text;
pub(crate) mod web;
