//! Groovy. A `.gradle` file configures a build and declares next to nothing, so it stays unparsed text.

mod repair;

use crate::conventions::{PathConventions, ends_with_any};
use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "groovy",
    graph_name: "groovy",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        names: &["Jenkinsfile"],
        interpreters: &["groovy"],
        ..FilePatterns::with_extensions(&["groovy", "gvy"])
    },
    reader: Reader {
        read: repair::read,
        ..Reader::outline(
            grammar!("lang-groovy", dekobon_tree_sitter_groovy::LANGUAGE),
            include_str!("outline.scm"),
            BRANCHES,
            Some(Syntax::Code(SLASHES)),
        )
    },
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec {
    paths: PathConventions {
        is_test: |stem, _| ends_with_any(stem, &["Test", "Tests", "Spec"]),
        is_config: |stem| stem == "Jenkinsfile",
        source_set: |_| None,
    },
    ..FamilySpec::outlined("groovy", |_, _| false)
};

static RULES: Rules = Rules {
    // A method and a field may have the same name.
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Data },
    semantics: outlined::RULES.semantics.with_inherited_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "for_in_statement",
    "while_statement",
    "do_while_statement",
    "case",
    "catch_clause",
    "ternary_expression",
    "elvis_expression",
    "&&",
    "||",
];
