//! Prisma's schemas.

use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "prisma",
    graph_name: "prisma",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["prisma"]),
    reader: Reader::outline(
        grammar!("lang-prisma", tree_sitter_prisma_io::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &outlined::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("prisma", |_, _| false);
