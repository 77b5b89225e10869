//! Java, and the conventions that Kotlin shares with it.

mod api;
mod build_copy;
mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
mod modules;
mod runner;
pub(crate) mod semantics;
mod testing;
mod tools;
mod walk;

use kg_model::Language;

use crate::rewriting::Rewriting;
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar, parameter_names,
};

pub(crate) const JAVA: Language = crate::named("java");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "java",
    graph_name: "java",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["java"]),
    reader: Reader {
        parser: grammar!("lang-java", tree_sitter_java::LANGUAGE),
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
    rewriting: Rewriting::by_grammar(&[
        ("class C { Object o = ", "; }"),
        ("class C { void m() { ", " } }"),
        ("class C { ", " }"),
        ("", ""),
        ("", " class C {}"),
    ]),
};

pub(crate) static FAMILY: FamilySpec = FamilySpec {
    name: "java",
    title: "java",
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
    tools: tools::TOOLS,
};
