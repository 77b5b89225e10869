//! GraphQL schemas and operations.

use crate::conventions::LineComments;
use crate::extract::occurrences::syntax::{HASH, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "graphql",
    graph_name: "graphql",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["graphql", "graphqls", "gql"]),
    reader: Reader::outline(
        grammar!("lang-graphql", tree_sitter_graphql::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        Some(Syntax::Code(HASH)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec =
    FamilySpec::outlined("graphql", |_, _| false).with_comments(LineComments::Hash);

static RULES: Rules = Rules {
    // A fragment and a type may have the same name.
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Value },
    semantics: outlined::RULES.semantics.without_class_scope(),
    ..outlined::RULES
};
