//! What kg keeps on disk beside its snapshots. Any of it can be deleted at any time.

pub(crate) mod checksummed;
mod commits;
mod facts;
mod folders;
mod links;
mod removal;
mod spill_file;
mod stamps;
pub(crate) mod stat_cache;
pub(crate) mod temp_file;

pub(crate) use commits::CommitCache;
pub(crate) use facts::FactsCache;
pub(crate) use folders::{Folders, SNAPSHOTS, create_private};
pub(crate) use links::CachedLinker;
pub use removal::{remove_index, remove_parsed_files};
pub(crate) use spill_file::SpillFile;
pub(crate) use stamps::{KnownStamps, Stamps};
