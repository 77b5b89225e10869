//! CSS.

use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Minifiers, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "css",
    graph_name: "css",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns { minifiers: Minifiers::Rename, ..FilePatterns::with_extensions(&["css"]) },
    reader: Reader::outline(
        grammar!("lang-css", tree_sitter_css::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        None,
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("css", |_, _| false);

static RULES: Rules =
    Rules { modules: |family, files, _| Files::boxed(family, files, &IMPORTS), ..outlined::RULES };

const IMPORTS: Imports =
    Imports { find: |files, from, path| files.paths.beside(from, path), ..BY_PATH };
