//! Questions that ask a language server: `verify`, `hover`, and the checks that `kg mcp --lsp` makes
//! before it answers.

mod focus;
mod hover;
mod hover_text;
mod options;
mod pass;
mod servers;
mod verified;
mod verify;
mod warm;

pub use self::focus::Focus;
pub use self::hover::HoverRequest;
pub use self::options::LspOptions;
pub use self::pass::VerifyProgress;
pub(crate) use self::verified::ask_verified;
pub use self::verify::VerifyRequest;
pub use self::warm::WarmServers;
