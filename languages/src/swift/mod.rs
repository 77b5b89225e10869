//! Swift.

mod api;
mod conventions;
mod dead_code;
mod modules;
mod semantics;
mod testing;
mod walk;

use kg_model::Language;

use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};
use crate::tools::Tools;

pub(crate) const SWIFT: Language = crate::named("swift");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "swift",
    graph_name: "swift",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns { interpreters: &["swift"], ..FilePatterns::with_extensions(&["swift"]) },
    reader: Reader {
        parser: grammar!("lang-swift", tree_sitter_swift::LANGUAGE),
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
    name: "swift",
    title: "swift",
    is_resolved: true,
    paths: conventions::PATHS,
    manifests: None,
    words: conventions::WORDS,
    runtime: conventions::RUNTIME,
    mark: |_| {},
    names: conventions::NAMES,
    structure: conventions::STRUCTURE,
    dead_code: &dead_code::DEAD_CODE,
    tests: testing::TESTS,
    api: api::API,
    renaming: api::RENAMING,
    tools: Tools {
        servers: &[],
        project_files: &["Package.swift"],
        forwarders: &[],
        finds_installed_copies: false,
        indexer: None,
        byte_counting_indexers: &[],
        line_separators: &[],
    },
};
