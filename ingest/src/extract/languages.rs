//! The language table.

use std::sync::OnceLock;

use kg_model::{FileFacts, Language, RepoPath};

use super::tree::{Grammar, Tree};
use super::{go, java, python, rust, script};

/// The language that `path` is parsed as, if any.
pub fn language_of(path: &RepoPath) -> Option<Language> {
    let extension = path.extension()?;
    TABLE
        .iter()
        .find(|row| row.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)))
        .map(|row| row.language)
}

pub fn grammar_of(language: Language) -> tree_sitter::Language {
    (row(language).load)()
}

/// The text before and after each place where a piece of code can stand, the likeliest first.
pub fn places_for_code(language: Language) -> &'static [(&'static str, &'static str)] {
    row(language).places
}

pub(super) struct Row {
    language: Language,
    extensions: &'static [&'static str],
    load: fn() -> tree_sitter::Language,
    /// The node kinds and operators that each add a path through a function.
    branches: &'static [&'static str],
    places: &'static [(&'static str, &'static str)],
    /// Respells, at the same length, valid code that the grammar is known to reject.
    pub repair: fn(&str) -> Option<String>,
    pub extract: fn(Language, &Tree<'_>) -> FileFacts,
}

impl Row {
    pub fn grammar(&self) -> &'static Grammar {
        static LOADED: [OnceLock<Grammar>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        LOADED[self.language as usize].get_or_init(|| Grammar::new((self.load)(), self.branches))
    }
}

pub(super) fn row(language: Language) -> &'static Row {
    TABLE.iter().find(|row| row.language == language).expect("every language has a row")
}

const SCRIPT_PLACES: &[(&str, &str)] =
    &[("", ""), ("(", ")"), ("class C { ", " }"), ("try {} ", "")];

static TABLE: [Row; Language::ALL.len()] = [
    Row {
        language: Language::Go,
        extensions: &["go"],
        load: || tree_sitter_go::LANGUAGE.into(),
        branches: go::BRANCHES,
        places: &[("func _() {\n", "\n}"), ("", "\n"), ("var _ ", "\n")],
        repair: |_| None,
        extract: go::extract,
    },
    Row {
        language: Language::Java,
        extensions: &["java"],
        load: || tree_sitter_java::LANGUAGE.into(),
        branches: java::BRANCHES,
        places: &[
            ("class C { Object o = ", "; }"),
            ("class C { void m() { ", " } }"),
            ("class C { ", " }"),
            ("", ""),
            ("", " class C {}"),
        ],
        repair: |_| None,
        extract: java::extract,
    },
    Row {
        language: Language::JavaScript,
        extensions: &["js", "jsx", "mjs", "cjs"],
        load: || tree_sitter_javascript::LANGUAGE.into(),
        branches: script::BRANCHES,
        places: SCRIPT_PLACES,
        repair: |_| None,
        extract: script::extract,
    },
    Row {
        language: Language::Python,
        extensions: &["py", "pyi"],
        load: || tree_sitter_python::LANGUAGE.into(),
        branches: python::BRANCHES,
        places: &[("", "\n"), ("", "\ndef f(): pass\n"), ("try: pass\n", "\n")],
        repair: |_| None,
        extract: python::extract,
    },
    Row {
        language: Language::Rust,
        extensions: &["rs"],
        load: || tree_sitter_rust::LANGUAGE.into(),
        branches: rust::BRANCHES,
        places: &[
            ("fn f() { (", ") }"),
            ("fn f() { ", " }"),
            ("", " fn f() {}"),
            ("type T = ", ";"),
        ],
        repair: |_| None,
        extract: rust::extract,
    },
    Row {
        language: Language::Tsx,
        extensions: &["tsx"],
        load: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        branches: script::BRANCHES,
        places: SCRIPT_PLACES,
        repair: script::repair,
        extract: script::extract,
    },
    Row {
        language: Language::TypeScript,
        extensions: &["ts", "mts", "cts"],
        load: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        branches: script::BRANCHES,
        places: SCRIPT_PLACES,
        repair: script::repair,
        extract: script::extract,
    },
];
