//! Rust.

mod api;
mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
mod modules;
mod rewriting;
mod runner;
mod semantics;
mod testing;
mod tools;
mod walk;

use kg_model::{Flags, Language};

use crate::rewriting::Rewriting;
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar, parameter_names,
};

pub(crate) const RUST: Language = crate::named("rust");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "rust",
    graph_name: "rust",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["rs"]),
    reader: Reader {
        parser: grammar!("lang-rust", tree_sitter_rust::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: |_, _| Flags::NONE,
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
    rewriting: Rewriting {
        places: &[
            ("fn f() { (", ") }"),
            ("fn f() { ", " }"),
            ("", " fn f() {}"),
            ("type T = ", ";"),
        ],
        flaws: |_, _| Vec::new(),
        clashes: rewriting::clashes,
        statement_lookalikes: &[],
        joins_lines: false,
        has_indented_blocks: false,
    },
};

static FAMILY: FamilySpec = FamilySpec {
    name: "rust",
    title: "rust",
    is_resolved: true,
    paths: conventions::PATHS,
    manifests: Some(manifest::READER),
    words: conventions::WORDS,
    runtime: conventions::RUNTIME,
    mark: conventions::mark,
    names: conventions::NAMES,
    structure: conventions::STRUCTURE,
    dead_code: &dead_code::DEAD_CODE,
    tests: testing::TESTS,
    api: api::API,
    renaming: api::RENAMING,
    tools: tools::TOOLS,
};
