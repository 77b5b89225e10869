//! Solidity.

use crate::conventions::ends_with_any;
use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::recognise::has_line_starting;
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, SharedExtensions, grammar,
};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "solidity",
    graph_name: "solidity",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        shared: Some(SharedExtensions { extensions: &["sol"], is_own: is_solidity }),
        ..FilePatterns::with_extensions(&[])
    },
    reader: Reader::outline(
        grammar!("lang-solidity", tree_sitter_solidity::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

/// Foundry names a test `Cart.t.sol`.
static FAMILY: FamilySpec =
    FamilySpec::outlined("solidity", |stem, _| ends_with_any(stem, &[".t"]));

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    // `Token(address)` converts, and only `new Token()` constructs.
    semantics: outlined::RULES.semantics.with_converting_calls().with_inherited_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "while_statement",
    "do_while_statement",
    "catch_clause",
    "ternary_expression",
    "yul_if_statement",
    "yul_for_statement",
    "&&",
    "||",
];

const IMPORTS: Imports = Imports { package_name, ..BY_PATH };

/// Solvers and circuit board tools write `.sol` files too.
fn is_solidity(text: &str) -> bool {
    const STARTS: &[&str] = &[
        "pragma ",
        "import ",
        "contract ",
        "abstract ",
        "library ",
        "interface ",
        "struct ",
        "function ",
        "error ",
        "enum ",
        "// SPDX",
    ];
    has_line_starting(text, STARTS)
}

/// The first folder of the path, or the first two of `@scope/name/Token.sol`.
fn package_name(path: &str) -> Option<&str> {
    let (end, _) = path.match_indices('/').nth(usize::from(path.starts_with('@')))?;
    Some(&path[..end])
}
