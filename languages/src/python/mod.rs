//! Python.

mod api;
mod conventions;
mod dead_code;
pub mod layout;
mod manifest;
mod modules;
pub(crate) mod notebook;
mod requirements;
mod rewriting;
mod runner;
mod semantics;
mod testing;
mod tools;
mod walk;

use kg_model::{Flags, Language};

use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) const PYTHON: Language = crate::named("python");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "python",
    graph_name: "python",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["python", "pypy", "uv"],
        ..FilePatterns::with_extensions(&["py", "pyi"])
    },
    reader: Reader {
        parser: grammar!("lang-python", tree_sitter_python::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: |_, _| Flags::NONE,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: DIALECT,
    rewriting: Rewriting {
        places: &[("", "\n"), ("", "\ndef f(): pass\n"), ("try: pass\n", "\n")],
        flaws: rewriting::flaws,
        clashes: rewriting::clashes,
        statement_lookalikes: &[],
        joins_lines: false,
        has_indented_blocks: true,
    },
};

const DIALECT: Dialect = Dialect {
    has_cpp_keywords: false,
    ignores_parameter_types: false,
    has_open_objects: false,
    has_implicit_factory: false,
    has_untyped_fields: true,
    underscore_is_private: false,
    lsp_id: |_| None,
    positional_parameters: |_| Vec::new(),
};

static FAMILY: FamilySpec = FamilySpec {
    name: "python",
    title: "python",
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
