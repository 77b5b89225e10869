//! PowerShell. A `.psd1` file is data, which may be secret, and stays unparsed text.

use kg_model::{FileIx, Role};

use crate::conventions::{LineComments, ends_with_any};
use crate::extract::occurrences::syntax::{Comments, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports, Units};
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "powershell",
    graph_name: "powershell",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["pwsh"],
        ..FilePatterns::with_extensions(&["ps1", "psm1"])
    },
    reader: Reader::outline(
        grammar!("lang-powershell", tree_sitter_pwsh::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Commands(COMMENTS)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = {
    let mut family =
        FamilySpec::outlined("powershell", |stem, _| ends_with_any(stem, &[".Tests", ".tests"]));
    family.names.ignores_case = true;
    family.with_comments(LineComments::Unknown)
};

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    // Commands and variables have names of their own.
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Value },
    semantics: outlined::RULES.semantics.without_class_scope(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "elseif_clause",
    "for_statement",
    "foreach_statement",
    "while_statement",
    "do_statement",
    "switch_clause",
    "catch_clause",
    "-and",
    "-or",
];

const COMMENTS: &Comments = &Comments { line: &["#"], block: &[("<#", "#>")] };

const IMPORTS: Imports = Imports {
    find,
    package_name: |name| {
        Some(name).filter(|it| !it.contains(['/', '\\', '$', '(']) && !it.contains(".ps"))
    },
    // A module usually loads the scripts below it in a loop, which names none of them.
    units: Some(Units {
        root: |path| (path.extension() == Some("psm1")).then(|| path.folder()),
        is_member: |file| file.role == Role::Src,
    }),
    ..BY_PATH
};

/// What follows the last variable in a path is all that can be known. A manifest stands for its module.
fn find(files: &Files, from: FileIx, written: &str) -> Option<FileIx> {
    let written = written.replace('\\', "/").replace(".psd1", ".psm1");
    let known = match written.rfind(['$', ')', '}']) {
        Some(last) => written[last..].split_once('/')?.1,
        None => &written,
    };
    let beside = files.paths.beside(from, known).filter(|&file| file != from);
    beside
        .or_else(|| files.searched(from, known.trim_start_matches("./").trim_start_matches("../")))
}
