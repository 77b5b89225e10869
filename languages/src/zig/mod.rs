//! Zig.

use crate::conventions::{PathConventions, ends_with_any};
use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "zig",
    graph_name: "zig",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["zig"]),
    reader: Reader::outline(
        grammar!("lang-zig", tree_sitter_zig::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec {
    paths: PathConventions {
        is_test: |stem, _| ends_with_any(stem, &["_test"]),
        is_config: |stem| stem == "build",
        source_set: |_| None,
    },
    ..FamilySpec::outlined("zig", |_, _| false)
};

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    semantics: outlined::RULES.semantics.without_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "if_expression",
    "for_statement",
    "for_expression",
    "while_statement",
    "while_expression",
    "switch_case",
    "catch",
    "orelse",
    "and",
    "or",
];

/// A name without `.zig` is that of a module, which only running `build.zig` could lead to a file.
const IMPORTS: Imports = Imports {
    find: |files, from, path| files.paths.beside(from, path),
    package_name: |name| Some(name).filter(|it| !it.contains('.')),
    ..BY_PATH
};
