//! Scala.

use kg_model::SymbolKind;

use crate::conventions::ends_with_any;
use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "scala",
    graph_name: "scala",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["scala", "sc"]),
    reader: Reader::outline(
        grammar!("lang-scala", tree_sitter_scala::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting { has_indented_blocks: true, ..Rewriting::by_grammar(&[("", "\n")]) },
};

static FAMILY: FamilySpec =
    FamilySpec::outlined("scala", |stem, _| ends_with_any(stem, &["Test", "Spec", "Suite"]));

static RULES: Rules = Rules {
    // As a value, the name of a class means its companion.
    is_value: |kind| !kind.is_type() || kind == SymbolKind::Enum,
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_expression",
    "for_expression",
    "while_expression",
    "do_while_expression",
    "case_clause",
    "guard",
];
