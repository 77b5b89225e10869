//! Source text → facts.

use kg_model::{FileFacts, Language, RepoPath};

/// Changes whenever the same text could give other facts.
pub const EXTRACTOR_VERSION: &str = "0";

#[derive(Debug, thiserror::Error)]
#[error("the parser gave up: {0}")]
pub struct ParseFailure(&'static str);

pub fn language_of(path: &RepoPath) -> Option<Language> {
    Some(match path.extension()? {
        "go" => Language::Go,
        "java" => Language::Java,
        "js" | "jsx" | "mjs" | "cjs" => Language::JavaScript,
        "py" | "pyi" => Language::Python,
        "rs" => Language::Rust,
        "ts" | "mts" | "cts" => Language::TypeScript,
        "tsx" => Language::Tsx,
        _ => return None,
    })
}

/// `source` has `\n` line ends and no byte order mark.
pub fn extract(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    Ok(FileFacts::new(language, source.lines().count() as u32))
}
