//! What kg keeps on disk beside its snapshots. Any of it can be deleted at any time.

mod commits;
pub(crate) mod draft;
mod facts;
mod folders;
pub(crate) mod footprint;
mod links;
mod pack;
pub(crate) mod sealed;
mod stamps;

pub(crate) use commits::CommitCache;
pub(crate) use facts::FactsCache;
pub(crate) use folders::Folders;
pub(crate) use links::LinkCache;
pub(crate) use stamps::Stamps;
