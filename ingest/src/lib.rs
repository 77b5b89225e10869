//! Turns files into facts, and manifests into a layout.

mod extract;

pub use extract::{EXTRACTOR_VERSION, ParseFailure, extract, language_of};
