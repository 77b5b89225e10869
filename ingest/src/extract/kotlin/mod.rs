use kg_model::{FileFacts, Language};

use super::tree::ParseFailure;

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    Ok(FileFacts::new(language, source.lines().count() as u32))
}
pub(super) const BRANCHES: &[&str] = &[];
pub(super) const PLACES: &[(&str, &str)] = &[];
