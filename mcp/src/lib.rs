//! Serves the questions over the Model Context Protocol.

mod arguments;
mod http;
mod origin;
mod resources;
mod roots;
mod schema;
mod server;
mod spellings;
mod stdio;
mod token;
mod tools;

pub use http::{Http, HttpOptions};
pub use origin::Origin;
pub use roots::Roots;
pub use server::{Offer, Service};
pub use stdio::serve_stdio;
pub use token::Token;
pub use tools::listing;
