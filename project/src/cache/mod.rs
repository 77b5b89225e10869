//! What kg keeps on disk beside its snapshots. Any of it can be deleted at any time.

mod commits;
pub(crate) mod draft;
mod facts;
mod folders;
pub(crate) mod footprint;
mod links;
mod pack;
mod removal;
pub(crate) mod sealed;
mod stamps;

pub(crate) use commits::CommitCache;
pub(crate) use facts::FactsCache;
pub(crate) use folders::{Folders, HISTORY, SNAPSHOTS, create_private};
pub(crate) use links::LinkCache;
pub use removal::{remove_index, remove_parsed_files};
pub(crate) use stamps::Stamps;
