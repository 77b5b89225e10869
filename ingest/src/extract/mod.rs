//! Source text → facts. Each file is read alone.

mod declaration;
mod extractor;
mod go;
mod inference;
mod java;
mod languages;
mod python;
mod reference;
mod rust;
mod script;
mod text;
mod tree;
mod words;

use kg_model::{FileFacts, Language};

pub use languages::{grammar_of, language_of, places_for_code};
pub use tree::ParseFailure;

/// Changes whenever the same text could give other facts.
pub const EXTRACTOR_VERSION: &str = env!("KG_EXTRACTOR_VERSION");

/// `source` has `\n` line ends and no byte order mark. Broken source still gives facts, with
/// [`FileFacts::problems`].
pub fn extract(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let row = languages::row(language);
    let mut tree = tree::Tree::parse(row.grammar(), source, source)?;
    if let Some(repaired) = tree.first_error.and_then(|_| (row.repair)(source)) {
        let second = tree::Tree::parse(row.grammar(), source, &repaired)?;
        if second.first_error.is_none_or(|error| Some(error) > tree.first_error) {
            tree = second;
        }
    }
    Ok((row.extract)(language, &tree))
}
