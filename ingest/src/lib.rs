//! Turns files into facts, and manifests into a layout.
//!
//! [`ingest`] does it all. Its steps are public too, so that a caller can cache between them:
//! [`discover`], [`read_source`], [`extract_isolated`], [`role_of`](kg_languages::role_of) and [`read_layout`].

mod checkout;
pub mod diff;
mod discover;
mod git;
pub mod history;
mod layout;
mod revision;
pub mod secrets;
mod source;

pub use checkout::{extract_isolated, facts_of, ingest, is_text, text_file};
pub use discover::{
    Gate, ListedFile, Listing, MAX_SOURCE_FILES, Walker, discover, git_environment, is_listed,
    list_files, may_matter,
};
pub use git::{GitError, Head, Worktree};
pub use layout::read_layout;
pub use revision::{RevisionError, export_revision};
pub use secrets::is_secret;
pub use source::{
    ReadError, Stamp, Text, check_real_path, decode, has_word_between_nuls, read_regular_file,
    read_source, read_text, stamps_tell_entries,
};

/// Changes whenever the same text could give other facts.
pub const EXTRACTOR_VERSION: &str = env!("KG_EXTRACTOR_VERSION");
