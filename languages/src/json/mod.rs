//! JSON.

use crate::extract::occurrences::syntax::Syntax;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "json",
    graph_name: "json",
    is_code: false,
    family: &crate::sql::FAMILY,
    files: FilePatterns {
        has_lock_files: true,
        ..FilePatterns::with_extensions(&["json", "jsonc"])
    },
    reader: Reader::outline(
        grammar!("lang-json", tree_sitter_json::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        Some(Syntax::Data),
    ),
    rules: &crate::sql::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};
