//! The questions that kg answers. Nothing here changes a file of the user's or starts a server.
//!
//! Each question is a folder in [`questions`]. Its request implements [`Question`], and
//! [`Context::ask`] turns that into a reply. The other modules are what several questions share.

pub mod across;
mod api;
pub mod breakage;
mod context;
mod diff;
mod edges;
mod excerpt;
mod explain;
mod focus;
mod index;
pub mod overlay;
mod question;
pub mod questions;
mod ranking;
mod scope;
mod shipped;
pub mod target;

pub use context::tables::{ExportPart, Tables};
pub use context::{Context, tool_name};
pub use edges::parameters::Parameters;
pub use explain::shape as shape_of_explanation;
pub use focus::{Focus, SymbolIds};
pub use index::{Index, describe_progress, http_token_file, user_settings};
pub use kg_graph::Cancel;
pub use kg_project::config::Settings;
pub use kg_project::{Options, Progress, decode, root_around, secrets};
pub use kg_search::semantic::{Remote, with_route};
pub use question::{Question, Registry};
pub use shipped::{SHIPPED, ShippedQuery};
