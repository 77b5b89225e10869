//! Starts and supervises language servers, for `verify`, for `hover`, and for the checks that
//! `kg mcp --lsp` makes before it answers.

mod hover;
mod hover_text;
mod options;
mod pass;
mod selection;
mod servers;
mod verified;
mod warm;

pub use self::hover::HoverRequest;
pub use self::options::LspOptions;
pub use self::pass::{Pass, Tally, VerifyProgress};
pub use self::selection::{Breadth, select};
pub use self::servers::Servers;
pub(crate) use self::verified::ask_verified;
pub use self::warm::WarmServers;
