//! HCL and Terraform.

use kg_model::FileIx;

use crate::extract::occurrences::syntax::{HASH, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "hcl",
    graph_name: "hcl",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns { has_lock_files: true, ..FilePatterns::with_extensions(&["hcl", "tf"]) },
    reader: Reader::outline(
        grammar!("lang-hcl", tree_sitter_hcl::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        Some(Syntax::Commands(HASH)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[("", "\n"), ("a = ", "\n")]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("hcl", |_, _| false);

static RULES: Rules =
    Rules { modules: |family, files, _| Files::boxed(family, files, &IMPORTS), ..outlined::RULES };

const IMPORTS: Imports = Imports {
    find: terraform_module,
    // A URL may hold credentials.
    package_name: |source| source.split("//").next().filter(|_| !source.contains([':', '@', '?'])),
    shares_folder: true,
    ..BY_PATH
};

fn terraform_module(files: &Files, from: FileIx, source: &str) -> Option<FileIx> {
    let folder =
        files.paths.path(from).folder().join(source).filter(|_| source.starts_with('.'))?;
    files.paths.below(&folder, "main.tf").or_else(|| files.folder(&folder)?.files.first().copied())
}
