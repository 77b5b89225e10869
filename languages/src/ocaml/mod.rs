//! OCaml. The grammar of implementations reads interfaces too.

use kg_model::{FileIx, SymbolKind};

use crate::conventions::{LineComments, ends_with_any, lists};
use crate::extract::occurrences::syntax::{Comments, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, SharedExtensions, grammar,
};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "ocaml",
    graph_name: "ocaml",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["ocaml"],
        // `.ML` is Standard ML.
        shared: Some(SharedExtensions { extensions: &["ML"], is_own: |_| false }),
        ..FilePatterns::with_extensions(&["ml", "mli"])
    },
    reader: Reader::outline(
        grammar!("lang-ocaml", tree_sitter_ocaml::LANGUAGE_OCAML),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(COMMENTS)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("ocaml", |stem, _| {
    stem.starts_with("test_") || ends_with_any(stem, &["_test"])
})
.with_comments(LineComments::Unknown);

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    // Types and values have names of their own, and a later value hides an earlier one.
    want: |_, _| Want::Value,
    is_type: |kind| kind.is_type() || kind == SymbolKind::Namespace,
    is_value: |kind| !kind.is_type(),
    semantics: outlined::RULES.semantics.without_class_scope().without_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_expression",
    "match_case",
    "for_expression",
    "while_expression",
    "and_operator",
    "or_operator",
];

const COMMENTS: &Comments = &Comments { line: &[], block: &[("(*", "*)")] };

const IMPORTS: Imports =
    Imports { find, is_module_name: |name| name.starts_with(char::is_uppercase), ..BY_PATH };

/// A namesake of one of these in another folder belongs to another library.
const STANDARD_MODULES: &str = "Arg Array Atomic Bool Buffer Bytes Char Digest Domain Either Filename Float Format Fun Gc \
    Hashtbl Int Int32 Int64 Lazy Lexing List Map Marshal Mutex Obj Option Printexc Printf Queue Random \
    Result Scanf Seq Set Stack Stdlib Str String Sys Uchar Unix";

/// `Tax` is `tax.ml`, or its interface where there is no implementation.
fn find(files: &Files, from: FileIx, module: &str) -> Option<FileIx> {
    let (first, rest) = module.split_at_checked(1)?;
    let stem = format!("{}{rest}", first.to_ascii_lowercase());
    if files.paths.path(from).stem() == stem {
        return None;
    }
    let names = [format!("{stem}.ml"), format!("{module}.ml"), format!("{stem}.mli")];
    let beside = names.iter().find_map(|name| files.paths.beside(from, name));
    let mut elsewhere = names.iter().filter(|_| !lists(STANDARD_MODULES, module));
    beside.or_else(|| elsewhere.find_map(|name| files.searched(from, name)))
}
