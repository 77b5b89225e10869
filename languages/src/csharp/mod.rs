//! C#.

mod api;
mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
pub mod markup;
mod modules;
pub(crate) mod razor;
mod runner;
mod semantics;
mod testing;
mod walk;
pub(crate) mod xaml;

use kg_model::Language;

use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};
use crate::tools::Tools;

pub(crate) const CSHARP: Language = crate::named("csharp");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "csharp",
    graph_name: "csharp",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["cs"]),
    reader: Reader {
        parser: grammar!("lang-csharp", tree_sitter_c_sharp::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(walk::PLACES),
};

static FAMILY: FamilySpec = FamilySpec {
    name: "csharp",
    title: "csharp",
    is_resolved: true,
    paths: conventions::PATHS,
    manifests: Some(manifest::READER),
    words: conventions::WORDS,
    runtime: conventions::RUNTIME,
    mark: |_| {},
    names: conventions::NAMES,
    structure: conventions::STRUCTURE,
    dead_code: &dead_code::DEAD_CODE,
    tests: testing::TESTS,
    api: api::API,
    renaming: api::RENAMING,
    tools: Tools::NONE,
};
