//! Elixir.

use kg_model::SymbolKind;

use crate::conventions::{PathConventions, ends_with_any};
use crate::extract::occurrences::syntax::{HASH, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "elixir",
    graph_name: "elixir",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["elixir"],
        ..FilePatterns::with_extensions(&["ex", "exs"])
    },
    reader: Reader::outline(
        grammar!("lang-elixir", tree_sitter_elixir::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(HASH)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[("", "\n")]),
};

static FAMILY: FamilySpec = FamilySpec {
    paths: PathConventions {
        is_test: |stem, _| ends_with_any(stem, &["_test"]),
        is_config: |stem| stem == "mix",
        source_set: |_| None,
    },
    ..FamilySpec::outlined("elixir", |_, _| false)
};

static RULES: Rules = Rules {
    // A module is named where other languages name a type.
    is_type: |kind| kind == SymbolKind::Namespace,
    ..outlined::RULES
};

const BRANCHES: &[&str] = &["stab_clause", "and", "or", "&&", "||"];
