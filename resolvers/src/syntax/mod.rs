//! The syntax rung: edges from facts alone, with no compiler.
//!
//! `tables` index the checkout, `world` looks things up in them, `engine` evaluates expressions, and
//! `edges` asks the engine about each site. `lookup` holds the strategies among which each language of
//! `kg_languages` chooses, and `framework` what a framework adds. `arguments` then follows what calls pass
//! for untyped parameters. `linker` runs those steps, for the files that an edit can affect.
//! `survey` asks the engine other things, on demand.

mod arguments;
mod confidence;
mod edges;
mod engine;
mod extensions;
pub mod framework;
mod linker;
mod lookup;
mod namespaces;
pub mod survey;
mod tables;
mod value;
mod world;

pub use self::linker::{ContentHash, IncrementalLinker, Relinked, StoredLinks};

/// Few files make a job, since those that need work may lie side by side.
const MAX_FILES_PER_JOB: usize = 4;
