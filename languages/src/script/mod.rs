//! JavaScript and TypeScript.

mod api;
pub(crate) mod component;
pub(crate) mod conventions;
mod dead_code;
pub mod layout;
mod manifests;
mod modules;
mod rewriting;
mod runner;
pub(crate) mod semantics;
mod testing;
mod tools;
pub(crate) mod walk;

use kg_model::Language;

use crate::extract::suites;
use crate::rewriting::Rewriting;
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Minifiers, Reader, grammar, parameter_names,
};

pub(crate) const JAVASCRIPT: Language = crate::named("javascript");
pub(crate) const TSX: Language = crate::named("tsx");
pub(crate) const TYPESCRIPT: Language = crate::named("typescript");

pub(crate) static JAVASCRIPT_SPEC: LanguageSpec = LanguageSpec {
    name: "javascript",
    graph_name: "javascript",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["node", "nodejs"],
        minifiers: Minifiers::Bundle,
        ..FilePatterns::with_extensions(&["js", "jsx", "mjs", "cjs"])
    },
    reader: Reader {
        parser: grammar!("lang-typescript", tree_sitter_javascript::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect {
        has_cpp_keywords: false,
        ignores_parameter_types: false,
        has_open_objects: true,
        has_implicit_factory: false,
        has_untyped_fields: true,
        underscore_is_private: true,
        lsp_id: |path| (path.extension() == Some("jsx")).then_some("javascriptreact"),
        positional_parameters: parameter_names,
    },
    rewriting: REWRITING,
};

pub(crate) static TYPESCRIPT_SPEC: LanguageSpec = LanguageSpec {
    name: "typescript",
    graph_name: "typescript",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["bun", "deno", "ts-node", "tsx"],
        minifiers: Minifiers::Bundle,
        ..FilePatterns::with_extensions(&["ts", "mts", "cts"])
    },
    reader: Reader {
        parser: grammar!("lang-typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect {
        has_cpp_keywords: false,
        ignores_parameter_types: false,
        has_open_objects: false,
        has_implicit_factory: false,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| None,
        positional_parameters: parameter_names,
    },
    rewriting: REWRITING,
};

pub(crate) static TSX_SPEC: LanguageSpec = LanguageSpec {
    name: "tsx",
    graph_name: "typescript",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns { minifiers: Minifiers::Bundle, ..FilePatterns::with_extensions(&["tsx"]) },
    reader: Reader {
        parser: grammar!("lang-typescript", tree_sitter_typescript::LANGUAGE_TSX),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect {
        has_cpp_keywords: false,
        ignores_parameter_types: false,
        has_open_objects: false,
        has_implicit_factory: true,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| Some("typescriptreact"),
        positional_parameters: parameter_names,
    },
    rewriting: REWRITING,
};

const REWRITING: Rewriting = Rewriting {
    places: &[("", ""), ("(", ")"), ("class C { ", " }"), ("try {} ", "")],
    flaws: |_, _| Vec::new(),
    clashes: rewriting::clashes,
    statement_lookalikes: &rewriting::LIKE_STATEMENTS,
    joins_lines: true,
    has_indented_blocks: false,
};

pub(crate) static FAMILY: FamilySpec = FamilySpec {
    name: "typescript",
    title: "typescript",
    is_resolved: true,
    paths: conventions::PATHS,
    manifests: Some(manifests::READER),
    words: conventions::WORDS,
    runtime: conventions::RUNTIME,
    mark: |facts| suites::mark_suite(facts, testing::RUNNER_MODULES),
    names: conventions::NAMES,
    structure: conventions::STRUCTURE,
    dead_code: &dead_code::DEAD_CODE,
    tests: testing::TESTS,
    api: api::API,
    renaming: api::RENAMING,
    tools: tools::TOOLS,
};
