//! Perl.

use kg_model::FileIx;

use crate::conventions::LineComments;
use crate::extract::occurrences::syntax::{HASH, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::recognise::has_line_starting;
use crate::rewriting::Rewriting;
use crate::semantics::{Rules, Want};
use crate::spec::{
    Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, SharedExtensions, grammar,
};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "perl",
    graph_name: "perl",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["perl"],
        shared: Some(SharedExtensions { extensions: &["pl", "t"], is_own: is_perl }),
        ..FilePatterns::with_extensions(&["pm", "psgi", "PL"])
    },
    reader: Reader::outline(
        grammar!("lang-perl", ts_parser_perl::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(HASH)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec =
    FamilySpec::outlined("perl", |_, folders| folders.iter().any(|it| matches!(*it, "t" | "xt")))
        .with_comments(LineComments::Hash);

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    // `total()` and `$total` are different things.
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Value },
    semantics: outlined::RULES.semantics.without_overloads(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "conditional_statement",
    "elsif",
    "postfix_conditional_expression",
    "loop_statement",
    "postfix_loop_expression",
    "for_statement",
    "cstyle_for_statement",
    "postfix_for_expression",
    "conditional_expression",
    "&&",
    "||",
    "//",
    "and",
    "or",
];

const IMPORTS: Imports = Imports {
    find,
    package_name: |module| Some(module).filter(|it| !it.contains(['.', '/', '$'])),
    ..BY_PATH
};

/// Prolog has `.pl` files too, and the tests of command lines have `.t` files.
fn is_perl(text: &str) -> bool {
    const STARTS: &[&str] =
        &["use ", "package ", "sub ", "my $", "my @", "my %", "my (", "our ", "require ", "print "];
    let first = text.lines().next().unwrap_or_default();
    if first.starts_with("#!") {
        return first.contains("perl");
    }
    // A test of a command line indents the programs that it writes, and so does a Prolog comment.
    let is_perl =
        |line: &str| STARTS.iter().any(|it| line.starts_with(it)) && line.contains([';', '{', '(']);
    text.lines().any(is_perl) && !has_line_starting(text, &[":- "])
}

fn find(files: &Files, from: FileIx, written: &str) -> Option<FileIx> {
    if written.contains(['.', '/']) {
        return (BY_PATH.find)(files, from, written.trim_start_matches("./"));
    }
    let path = format!("{}.pm", written.replace("::", "/"));
    // `lib/Shop/JSON.pm` is `Shop::JSON`, so it is not what `use JSON` means.
    let found = files.paths.ending_in(from, &path).into_iter();
    let mut found = found.filter(|(folder, _)| {
        !folder.rsplit('/').next().unwrap_or_default().starts_with(char::is_uppercase)
    });
    found.next().map(|(_, file)| file)
}
