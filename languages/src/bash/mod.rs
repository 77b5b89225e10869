//! Shell scripts.

use kg_model::FileIx;

use crate::extract::occurrences::syntax::{HASH, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{ByText, Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "bash",
    graph_name: "bash",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["ash", "bash", "dash", "ksh", "sh"],
        by_text: ByText::FirstLine,
        ..FilePatterns::with_extensions(&["sh", "bash"])
    },
    reader: Reader::outline(
        grammar!("lang-bash", tree_sitter_bash::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Commands(HASH)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[("", "\n")]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("bash", |_, _| false);

static RULES: Rules = Rules {
    // Commands and variables have names of their own.
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Data },
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    ..outlined::RULES
};

const IMPORTS: Imports = Imports { find: sourced, ..BY_PATH };

const BRANCHES: &[&str] = &[
    "if_statement",
    "elif_clause",
    "for_statement",
    "c_style_for_statement",
    "while_statement",
    "case_item",
    "&&",
    "||",
];

/// What follows the last variable or command in a script's path is all that can be known.
fn sourced(files: &Files, from: FileIx, written: &str) -> Option<FileIx> {
    let written = written.replace(['"', '\''], "");
    let known = match written.rfind(['$', ')', '}', '`']) {
        Some(last) => written[last..].split_once('/')?.1,
        None if written.starts_with(['/', '~']) => return None,
        None => &written,
    };
    let beside = files.paths.beside(from, known).filter(|&file| file != from);
    beside
        .or_else(|| files.searched(from, known.trim_start_matches("./").trim_start_matches("../")))
}
