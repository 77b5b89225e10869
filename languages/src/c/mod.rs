//! C, C++ and CUDA, which share one walk.

mod api;
mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
mod modules;
mod semantics;
mod testing;
mod walk;

use kg_model::Language;

use crate::rewriting::Rewriting;
use crate::spec::{ByText, Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};
use crate::tools::Tools;

pub(crate) const C: Language = crate::named("c");
pub(crate) const CPP: Language = crate::named("cpp");

pub(crate) static C_SPEC: LanguageSpec = LanguageSpec {
    name: "c",
    graph_name: "c",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        by_text: ByText::Dialect(|text| {
            crate::objc::in_header(text).or_else(|| walk::is_cpp(text).then_some(CPP))
        }),
        ..FilePatterns::with_extensions(&["c", "h"])
    },
    reader: Reader {
        parser: grammar!("lang-c", tree_sitter_c::LANGUAGE),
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
        ignores_parameter_types: true,
        has_open_objects: false,
        has_implicit_factory: false,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| None,
        positional_parameters: |_| Vec::new(),
    },
    rewriting: Rewriting::by_grammar(walk::PLACES),
};

pub(crate) static CPP_SPEC: LanguageSpec = LanguageSpec {
    name: "cpp",
    graph_name: "cpp",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&[
        "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tcc",
    ]),
    reader: Reader {
        parser: grammar!("lang-c", tree_sitter_cpp::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect {
        has_cpp_keywords: true,
        ignores_parameter_types: false,
        has_open_objects: false,
        has_implicit_factory: false,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| None,
        positional_parameters: |_| Vec::new(),
    },
    rewriting: Rewriting::by_grammar(walk::PLACES),
};

pub(crate) static CUDA_SPEC: LanguageSpec = LanguageSpec {
    name: "cuda",
    graph_name: "cuda",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["cu", "cuh"]),
    reader: Reader {
        parser: grammar!("lang-c", tree_sitter_cpp::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect {
        has_cpp_keywords: true,
        ignores_parameter_types: false,
        has_open_objects: false,
        has_implicit_factory: false,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| None,
        positional_parameters: |_| Vec::new(),
    },
    rewriting: Rewriting::by_grammar(walk::PLACES),
};

static FAMILY: FamilySpec = FamilySpec {
    name: "c",
    title: "c",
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
    tools: Tools {
        servers: &[],
        project_files: &["compile_commands.json", "compile_flags.txt"],
        forwarders: &[],
        finds_installed_copies: false,
        indexer: None,
        byte_counting_indexers: &["scip-clang"],
        line_separators: &[],
    },
};
