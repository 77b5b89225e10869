//! Serves the questions over the Model Context Protocol.

mod arguments;
mod schema;
mod server;
mod tools;

pub use server::serve_stdio;
