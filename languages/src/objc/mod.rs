//! Objective-C, and Objective-C++ as far as the grammar of Objective-C reads it.

mod repair;

use kg_model::Language;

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
    name: "objc",
    graph_name: "objc",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        shared: Some(SharedExtensions { extensions: &["m", "mm"], is_own: is_implementation }),
        ..FilePatterns::with_extensions(&[])
    },
    reader: Reader {
        read: repair::read,
        ..Reader::outline(
            grammar!("lang-objc", tree_sitter_objc::LANGUAGE),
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
    title: "Objective-C",
    ..FamilySpec::outlined("objc", |stem, _| ends_with_any(stem, &["Test", "Tests", "Spec"]))
};

static RULES: Rules = Rules {
    modules: |family, files, _| Files::boxed(family, files, &IMPORTS),
    // A bare name is never a method or a property.
    semantics: outlined::RULES.semantics.without_class_scope(),
    ..outlined::RULES
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "while_statement",
    "do_statement",
    "case",
    "catch_clause",
    "conditional_expression",
    "&&",
    "||",
];

const IMPORTS: Imports = Imports {
    find: |files, from, written| match written.strip_prefix('<') {
        Some(path) => {
            files.searched(from, path.trim_end_matches('>')).filter(|_| path.contains('/'))
        }
        None => (BY_PATH.find)(files, from, written),
    },
    package_name: |written| match written.strip_prefix('<') {
        Some(path) => path.split(['/', '>']).next(),
        None => Some(written).filter(|module| !module.contains('.')),
    },
    ..BY_PATH
};

const SIGNS: &[&str] =
    &["@end", "#import <Foundation/", "#import <UIKit/", "#import <AppKit/", "#import <Cocoa/"];

/// The language of a header that only a compiler of Objective-C can read.
pub(crate) fn in_header(text: &str) -> Option<Language> {
    const OBJC: Language = crate::named("objc");
    // A header that tests `__OBJC__` is meant for C too.
    if !(text.contains("@end") || text.contains("#import")) || text.contains("__OBJC__") {
        return None;
    }
    let code = repair::without_comments(text);
    let mut words = code.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    // C compilers accept `#import` too, but not Foundation, whose names start with `NS`.
    let is_own = has_line_starting(&code, SIGNS)
        || has_line_starting(&code, &["#import"])
            && words.any(|word| word.starts_with("NS") && word.contains(char::is_lowercase));
    is_own.then_some(OBJC)
}

/// MATLAB, Mathematica and Mercury have `.m` files too, and mind maps are `.mm` files.
fn is_implementation(text: &str) -> bool {
    has_line_starting(text, &["#import", "#include", "@import ", "@interface ", "@implementation "])
}
