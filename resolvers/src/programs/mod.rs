//! Finding and ending the outside programs that the upper rungs run.

pub(crate) mod go;
mod search;
mod warden;

pub use self::search::SearchPath;
pub(crate) use self::search::executable;
pub(crate) use self::warden::Warden;
