//! Dart.

use kg_model::FileIx;

use crate::conventions::ends_with_any;
use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined::{BY_PATH, Files, Imports};
use crate::modules::{Access, Module, outlined, reads};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "dart",
    graph_name: "dart",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["dart"]),
    reader: Reader::outline(
        grammar!("lang-dart", tree_sitter_dart::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[("var v = ", ";"), ("void f() { ", " }"), ("", "")]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("dart", |stem, _| ends_with_any(stem, &["_test"]));

static RULES: Rules =
    Rules { modules: |family, files, _| Files::boxed(family, files, &IMPORTS), ..outlined::RULES };

const IMPORTS: Imports = Imports {
    find: dart_library,
    package_name: |uri| match uri.starts_with("dart:") {
        true => Some(uri),
        false => uri.strip_prefix("package:")?.split('/').next(),
    },
    glob_access: |files, importer, source| match is_dart_part(files, source)
        || is_dart_part(files, importer)
    {
        true => Access::All,
        false => Access::Public,
    },
    ..BY_PATH
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "if_element",
    "for_statement",
    "for_element",
    "while_statement",
    "do_statement",
    "switch_statement_case",
    "switch_expression_case",
    "catch_clause",
    "conditional_expression",
    "&&",
    "||",
    "??",
];

fn dart_library(files: &Files, from: FileIx, uri: &str) -> Option<FileIx> {
    let Some(inside) = uri.strip_prefix("package:") else {
        return files.paths.beside(from, uri);
    };
    let (package, path) = inside.split_once('/')?;
    let found = files.paths.ending_in(from, &format!("lib/{path}"));
    let is_package = |&&(folder, _): &&(&str, FileIx)| {
        let mains = files.paths.ending_in(from, &format!("lib/{package}.dart"));
        folder.rsplit('/').next() == Some(package) || mains.iter().any(|main| main.0 == folder)
    };
    // An application's name is in no path, and other packages keep their subfolders private.
    let is_own = |&&(folder, _): &&(&str, FileIx)| {
        path.contains('/') && files.paths.path(from).as_str().starts_with(folder)
    };
    found.iter().find(is_package).or_else(|| found.iter().find(is_own)).map(|(_, file)| *file)
}

fn is_dart_part(files: &Files, module: Module) -> bool {
    let Module::File(file) = module else { return false };
    reads::note_file(file);
    crate::modules::reads::note_file(file);
    files.paths.files[file.index()].facts.imports.iter().any(|import| import.type_only)
}
