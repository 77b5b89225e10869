//! The frameworks of .NET.

pub(crate) mod aspnet;
mod attributes;
pub(crate) mod blazor;
pub(crate) mod container;
pub(crate) mod entity_framework;
pub(crate) mod http_client;
mod markup;
pub(crate) mod mediatr;
mod parameters;
mod projects;
pub(crate) mod xaml;
