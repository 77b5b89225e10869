//! R.

use kg_model::RepoPath;

use crate::conventions::{LineComments, ends_with_any};
use crate::extract::occurrences::syntax::{HASH, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports, Units};
use crate::recognise::has_line_starting;
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, SharedExtensions, grammar,
};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "r",
    graph_name: "r",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["Rscript"],
        shared: Some(SharedExtensions { extensions: &["r"], is_own: is_r }),
        ..FilePatterns::with_extensions(&["R"])
    },
    reader: Reader::outline(
        grammar!("lang-r", tree_sitter_r::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(HASH)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec =
    FamilySpec::outlined("r", |stem, _| stem.starts_with("test-") || stem.starts_with("test_"))
        .with_comments(LineComments::Hash);

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    semantics: outlined::RULES.semantics.without_class_scope().without_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] =
    &["if_statement", "for_statement", "while_statement", "repeat_statement", "&&", "||"];

const IMPORTS: Imports = Imports {
    package_name: |name| {
        Some(name).filter(|it| !ends_with_any(it, &[".R", ".r"]) && !it.contains('/'))
    },
    // The files in the `R` folder of a package are loaded together.
    units: Some(Units {
        root: |path| is_in_package(path).then(|| path.folder().folder()),
        is_member: |file| is_in_package(&file.path),
    }),
    ..BY_PATH
};

fn is_in_package(path: &RepoPath) -> bool {
    path.folder().file_name() == "R"
}

/// Rebol and Apple's resource compiler have `.r` files too.
fn is_r(text: &str) -> bool {
    !has_line_starting(
        text,
        &["REBOL", "Rebol [", "rebol [", "#include ", "resource '", "data '", "/*"],
    )
}
