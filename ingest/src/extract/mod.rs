//! Source text → facts. Each file is read alone.

mod c;
mod component;
mod csharp;
mod declaration;
mod extractor;
mod go;
mod inference;
mod java;
mod kotlin;
mod languages;
mod locals;
mod occurrences;
mod outline;
mod php;
mod python;
mod recognise;
mod reference;
mod rewrite;
mod ruby;
mod rust;
mod script;
mod suites;
mod swift;
mod text;
mod tree;
mod words;

use kg_model::{FileFacts, Language};

pub use languages::{grammar_of, is_built, places_for_code};
pub use occurrences::{Syntax, of_text as occurrences_in};
pub use outline::name_after;
pub use recognise::{language_in, language_of, listed_as};
pub use tree::ParseFailure;

use self::tree::Tree;

/// Changes whenever the same text could give other facts.
pub const EXTRACTOR_VERSION: &str = env!("KG_EXTRACTOR_VERSION");

/// `source` has `\n` line ends and no byte order mark. Broken source still gives facts, with
/// [`FileFacts::problems`].
pub fn extract(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let mut facts = (languages::row(language).read)(language, source)?;
    suites::mark(&mut facts);
    if !language.family().is_resolved() {
        facts.occurrences = occurrences::of_outline(&facts, source);
    }
    Ok(facts)
}

/// `text` is `source`, or a respelling of it in which nothing has moved.
fn parse<'s>(language: Language, source: &'s str, text: &str) -> Result<Tree<'s>, ParseFailure> {
    Tree::parse(languages::grammar(language)?, source, text)
}

/// `repair` respells, at the same length, valid code that the grammar is known to reject.
fn parse_or_repair<'s>(
    language: Language,
    source: &'s str,
    text: &str,
    repair: fn(&str) -> Option<String>,
) -> Result<Tree<'s>, ParseFailure> {
    let tree = parse(language, source, text)?;
    let Some(repaired) = tree.first_error.and_then(|_| repair(text)) else { return Ok(tree) };
    let second = parse(language, source, &repaired)?;
    let is_better = second.first_error.is_none_or(|error| Some(error) > tree.first_error);
    Ok(if is_better { second } else { tree })
}
