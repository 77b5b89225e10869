//! Haskell. Literate files (`.lhs`) are mostly prose, and stay unparsed text.

use kg_model::FileIx;

use crate::conventions::{LineComments, ends_with_any};
use crate::extract::occurrences::syntax::{DASHES, Syntax};
use crate::modules::Access;
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "haskell",
    graph_name: "haskell",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["runghc", "runhaskell"],
        ..FilePatterns::with_extensions(&["hs"])
    },
    reader: Reader::outline(
        grammar!("lang-haskell", tree_sitter_haskell::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(DASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec =
    FamilySpec::outlined("haskell", |stem, _| ends_with_any(stem, &["Spec"]))
        .with_comments(LineComments::Unknown);

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    want: |_, _| Want::Value,
    is_value: |kind| !kind.is_type(),
    semantics: outlined::RULES.semantics.without_class_scope().without_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &["conditional", "alternative", "guards"];

const IMPORTS: Imports = Imports {
    find,
    package_name: |module| Some(module),
    glob_access: |_, _, _| Access::Public,
    ..BY_PATH
};

fn find(files: &Files, from: FileIx, module: &str) -> Option<FileIx> {
    let written = format!("{}.hs", module.replace('.', "/"));
    // `src/Shop/Data/Map.hs` is `Shop.Data.Map`, so it is not what `import Data.Map` means.
    let is_source_folder = |folder: &str| {
        !folder.rsplit('/').next().unwrap_or_default().starts_with(char::is_uppercase)
    };
    let mut found = files.paths.ending_in(from, &written);
    found.retain(|(folder, _)| is_source_folder(folder));
    match found[..] {
        [(_, only)] => Some(only),
        _ => files.searched(from, &written).filter(|file| found.iter().any(|it| it.1 == *file)),
    }
}
