//! GLSL.

use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "glsl",
    graph_name: "glsl",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["glsl", "vert", "frag", "geom", "comp", "tesc", "tese"]),
    reader: Reader::outline(
        grammar!("lang-glsl", tree_sitter_glsl::LANGUAGE_GLSL),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &outlined::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[("void f() { ", "; }"), ("void f() { ", " }"), ("", "")]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("glsl", |_, _| false);

const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "while_statement",
    "do_statement",
    "case_statement",
    "conditional_expression",
    "&&",
    "||",
];
