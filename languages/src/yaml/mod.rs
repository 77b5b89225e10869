//! YAML.

mod dbt_schema;

use crate::extract::occurrences::syntax::Syntax;
use crate::extract::outline;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "yaml",
    graph_name: "yaml",
    is_code: false,
    family: &crate::sql::FAMILY,
    files: FilePatterns { has_lock_files: true, ..FilePatterns::with_extensions(&["yaml", "yml"]) },
    reader: Reader {
        read: |language, text| {
            outline::with_tree(language, text).map(|(facts, tree)| dbt_schema::add(facts, &tree))
        },
        ..Reader::outline(
            grammar!("lang-yaml", tree_sitter_yaml::LANGUAGE),
            include_str!("outline.scm"),
            &[],
            Some(Syntax::Data),
        )
    },
    rules: &crate::sql::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};
