//! Languages that get an outline, imports and simple calls. Most are one query each: see `README.md`.

mod clauses;
mod definitions;
mod description;
mod imports;
mod names;
mod query;
pub(crate) mod repair;
pub(crate) mod sheet;
mod sweep;
pub(crate) mod uses;

use kg_model::{FileFacts, Language};

use super::tree::{ParseFailure, Tree};

pub(crate) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    with_tree(language, source).map(|(facts, _)| facts)
}

pub(crate) fn with_tree(
    language: Language,
    source: &str,
) -> Result<(FileFacts, Tree<'_>), ParseFailure> {
    parse(language, source, source)
}

/// The grammar reads `text`, a repaired copy of `source` in which nothing has moved.
fn parse<'s>(
    language: Language,
    source: &'s str,
    text: &str,
) -> Result<(FileFacts, Tree<'s>), ParseFailure> {
    let (tree, parsed) = Tree::parse_for_queries(super::grammar(language)?, source, text)?;
    let query = query::of(language)?;
    let mut facts = sweep::extract(language, &tree, query, query::run(query, &tree, &parsed));
    // A data file that does not parse is nearly always a template.
    if !language.is_code() {
        facts.problems.clear();
    }
    Ok((facts, tree))
}
