//! Languages that get an outline, imports and simple calls. Most are one query each: see `README.md`.

mod dbt_schema;
mod definitions;
pub(super) mod markdown;
mod query;
mod sheet;
pub(super) mod sql;
mod sweep;
mod uses;

use kg_model::{Family, FileFacts, Language};

pub use self::sql::name_after;
use super::languages;
use super::tree::{ParseFailure, Tree};

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    outline(language, source).map(|(facts, _)| facts)
}

pub(super) fn read_yaml(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    outline(language, source).map(|(facts, tree)| dbt_schema::add(facts, &tree))
}

fn outline(language: Language, source: &str) -> Result<(FileFacts, Tree<'_>), ParseFailure> {
    let (tree, parsed) = Tree::parse_for_queries(languages::grammar(language)?, source)?;
    let query = query::of(language)?;
    let mut facts = sweep::extract(language, &tree, query, query::run(query, &tree, &parsed));
    // A data file that does not parse is nearly always a template.
    if language.family() == Family::Data {
        facts.problems.clear();
    }
    Ok((facts, tree))
}
