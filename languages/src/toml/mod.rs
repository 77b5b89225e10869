//! TOML.

use crate::extract::occurrences::syntax::Syntax;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "toml",
    graph_name: "toml",
    is_code: false,
    family: &crate::sql::FAMILY,
    files: FilePatterns::with_extensions(&["toml"]),
    reader: Reader::outline(
        grammar!("lang-toml", tree_sitter_toml_ng::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        Some(Syntax::Data),
    ),
    rules: &crate::sql::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};
