//! Serves the questions over the Model Context Protocol.

mod arguments;
mod http;
mod resources;
mod schema;
mod server;
mod stdio;
mod tools;

pub use http::{Http, HttpOptions};
pub use server::{Offer, Service};
pub use stdio::serve_stdio;
pub use tools::listing;
