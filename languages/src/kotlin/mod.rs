//! Kotlin. It shares Java's packages, and so its family.

mod semantics;
mod walk;

use kg_model::{Flag, Language};

use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) const KOTLIN: Language = crate::named("kotlin");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "kotlin",
    graph_name: "kotlin",
    is_code: true,
    family: &crate::java::FAMILY,
    files: FilePatterns::with_extensions(&["kt", "kts"]),
    reader: Reader {
        parser: grammar!("lang-kotlin", tree_sitter_kotlin_ng::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: |declaration, _| {
            declaration.modifiers(&[
                ("protected", Flag::Protected),
                ("abstract", Flag::Abstract),
                ("override", Flag::Override),
                ("operator", Flag::Operator),
                ("companion", Flag::Companion),
            ])
        },
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(walk::PLACES),
};
