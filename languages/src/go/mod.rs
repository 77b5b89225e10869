//! Go.

mod api;
mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
mod module_files;
mod modules;
mod rewriting;
mod runner;
mod semantics;
mod testing;
mod tools;
mod walk;

use kg_model::Language;

use crate::rewriting::Rewriting;
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar, parameter_names,
};

pub(crate) const GO: Language = crate::named("go");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "go",
    graph_name: "go",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["go"]),
    reader: Reader {
        parser: grammar!("lang-go", tree_sitter_go::LANGUAGE),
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
    rewriting: Rewriting {
        places: &[("func _() {\n", "\n}"), ("", "\n"), ("var _ ", "\n")],
        flaws: rewriting::flaws,
        clashes: |_, _| false,
        statement_lookalikes: &[],
        joins_lines: false,
        has_indented_blocks: false,
    },
};

static FAMILY: FamilySpec = FamilySpec {
    name: "go",
    title: "go",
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
