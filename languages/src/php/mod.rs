//! PHP.

mod api;
pub(crate) mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
mod modules;
pub mod naming;
mod runner;
pub(crate) mod semantics;
mod testing;
pub(crate) mod walk;

use kg_model::Language;

use crate::extract::suites;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};
use crate::tools::Tools;

pub(crate) const PHP: Language = crate::named("php");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "php",
    graph_name: "php",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["php"],
        ..FilePatterns::with_extensions(&["php", "phtml"])
    },
    reader: Reader {
        parser: grammar!("lang-php", tree_sitter_php::LANGUAGE_PHP),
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

pub(crate) static FAMILY: FamilySpec = FamilySpec {
    name: "php",
    title: "php",
    is_resolved: true,
    paths: conventions::PATHS,
    manifests: Some(manifest::READER),
    words: conventions::WORDS,
    runtime: conventions::RUNTIME,
    mark: |facts| {
        suites::mark_suite(facts, &[]);
        suites::mark_test_methods(facts);
    },
    names: conventions::NAMES,
    structure: conventions::STRUCTURE,
    dead_code: &dead_code::DEAD_CODE,
    tests: testing::TESTS,
    api: api::API,
    renaming: api::RENAMING,
    tools: Tools {
        servers: &[],
        project_files: &["composer.json"],
        forwarders: &[],
        finds_installed_copies: false,
        indexer: None,
        byte_counting_indexers: &[],
        line_separators: &[],
    },
};
