//! Turns files into facts, and manifests into a layout.
//!
//! [`ingest`] does it all. Its steps are public too, so that a caller can cache between them:
//! [`discover`], [`read_source`], [`extract_isolated`], [`role_of`] and [`read_layout`].

mod checkout;
pub mod diff;
mod discover;
mod extract;
mod git;
pub mod history;
mod manifests;
mod revision;
mod role;
pub mod secrets;
mod source;

pub use checkout::{extract_isolated, facts_of, ingest, is_text, text_file};
pub use discover::{
    Gate, ListedFile, Listing, MAX_SOURCE_FILES, discover, git_environment, is_listed, list_files,
    may_matter,
};
pub use extract::{
    EXTRACTOR_VERSION, ParseFailure, Syntax, extract, grammar_of, is_built, language_in,
    language_of, listed_as, name_after, occurrences_in, places_for_code,
};
pub use git::{GitError, Head, Worktree};
pub use manifests::{family_of_manifest, read_layout};
pub use revision::{RevisionError, export_revision};
pub use role::{has_generated_header, role_of, role_of_text};
pub use secrets::is_secret;
pub use source::{
    ReadError, Stamp, Text, check_real_path, decode, has_word_between_nuls, read_regular_file,
    read_source, read_text, stamps_tell_entries,
};
