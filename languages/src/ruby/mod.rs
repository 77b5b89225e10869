//! Ruby.

mod api;
mod conventions;
mod dead_code;
pub(crate) mod erb;
pub mod inflection;
mod modules;
mod runner;
mod semantics;
mod testing;
mod walk;

use kg_model::{Flags, Language};

use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};
use crate::tools::Tools;

pub(crate) const RUBY: Language = crate::named("ruby");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "ruby",
    graph_name: "ruby",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        names: &["Gemfile", "Rakefile"],
        interpreters: &["ruby"],
        ..FilePatterns::with_extensions(&["rb", "rake", "gemspec", "ru", "jbuilder", "builder"])
    },
    reader: Reader {
        parser: grammar!("lang-ruby", tree_sitter_ruby::LANGUAGE),
        branches: walk::BRANCHES,
        query: "",
        read: walk::read,
        flags: |_, _| Flags::NONE,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(walk::PLACES),
};

static FAMILY: FamilySpec = FamilySpec {
    name: "ruby",
    title: "ruby",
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
        project_files: &["Gemfile"],
        forwarders: &[],
        finds_installed_copies: false,
        indexer: None,
        byte_counting_indexers: &[],
        line_separators: &[],
    },
};
