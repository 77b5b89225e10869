//! Erlang.

use kg_model::{FileIx, RepoPath, SymbolKind};

use crate::conventions::{LineComments, ends_with_any};
use crate::extract::occurrences::syntax::{Comments, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "erlang",
    graph_name: "erlang",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["escript"],
        ..FilePatterns::with_extensions(&["erl", "hrl", "escript"])
    },
    reader: Reader::outline(
        grammar!("lang-erlang", tree_sitter_erlang::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(COMMENTS)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec =
    FamilySpec::outlined("erlang", |stem, _| ends_with_any(stem, &["_SUITE", "_tests"]))
        .with_comments(LineComments::Unknown);

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    // Functions, records and types have names of their own, and only records are followed.
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Value },
    is_type: |kind| kind == SymbolKind::Struct,
    is_value: |kind| !kind.is_type(),
    semantics: outlined::RULES.semantics.without_class_scope(),
    ..outlined::RULES
};

const BRANCHES: &[&str] =
    &["cr_clause", "if_clause", "catch_clause", "receive_after", "generator", "andalso", "orelse"];

const COMMENTS: &Comments = &Comments { line: &["%"], block: &[] };

const IMPORTS: Imports = Imports {
    find,
    package_name: |name| name.split('/').next().filter(|it| !it.ends_with(".hrl")),
    ..BY_PATH
};

/// A module is named after its file. `-include_lib` starts with the name of an application.
fn find(files: &Files, from: FileIx, written: &str) -> Option<FileIx> {
    if !written.contains('.') {
        return files.searched(from, &format!("{written}.erl"));
    }
    files.paths.beside(from, written).or_else(|| files.searched(from, written)).or_else(|| {
        // The application at the root has no folder of its name, but modules that start with it.
        let (application, inside) = written.split_once('/')?;
        let is_own = files.paths.path(from).stem().starts_with(application);
        files.paths.below(&RepoPath::default(), inside).filter(|_| is_own)
    })
}
