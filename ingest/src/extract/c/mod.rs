//! C, C++ and CUDA. `preprocess` and `respell` make a file fit for the grammar, and one walk then
//! reads the trees of both grammars.

mod body;
mod condition;
mod declaration;
mod directives;
mod function;
mod lexer;
mod preprocess;
mod record;
mod respell;
mod types;

use kg_model::facts::{ExprIx, Literal, ScopeIx, Visibility};
use kg_model::{FileFacts, Language, Name};
use rustc_hash::FxHashMap;

use self::lexer::Token;
use self::preprocess::Preprocessed;
use self::respell::Respelled;
use super::extractor::Extractor;
use super::parse;
use super::tree::ParseFailure;

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "for_range_loop",
    "while_statement",
    "do_statement",
    "case",
    "catch_clause",
    "conditional_expression",
    "&&",
    "||",
];

pub(super) const PLACES: &[(&str, &str)] =
    &[("void f() { (", "); }"), ("void f() { ", " }"), ("", ""), ("struct S { ", " };")];

pub(super) struct C<'a> {
    is_cpp: bool,
    source: &'a str,
    code: &'a Preprocessed<'a>,
    respelled: &'a Respelled,
    /// The innermost namespace, with its dotted path.
    namespace: (ScopeIx, Name),
    is_in_anonymous_namespace: bool,
    /// Of the members that come next.
    access: Visibility,
    /// Expressions that mean the same wherever they stand are made once.
    builtins: FxHashMap<Name, ExprIx>,
    literals: FxHashMap<Literal, ExprIx>,
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let is_cpp = language != Language::C;
    let code = &Preprocessed::of(source, is_cpp);
    let respelled = &respell::respell(source, code, is_cpp);
    let tree = &parse(language, source, &respelled.text)?;
    let state = C {
        is_cpp,
        source,
        code,
        respelled,
        namespace: (ScopeIx::FILE, Name::default()),
        is_in_anonymous_namespace: false,
        access: Visibility::Public,
        builtins: FxHashMap::default(),
        literals: FxHashMap::default(),
    };
    let mut walk = Extractor::new(language, tree, state);
    walk.share("");
    walk.walk_children(tree.root());
    walk.directives();
    if is_cpp {
        walk.keep_distinctions_of_overloads();
    }
    Ok(walk.finish(tree))
}

/// Whether a `.h` or `.c` file has what only C++ allows, outside any test of `__cplusplus`.
pub(super) fn is_cpp(source: &str) -> bool {
    if !["::", "class ", "namespace", "template"].iter().any(|sign| source.contains(sign)) {
        return false;
    }
    let shows_cpp = |tokens: &[Token<'_>]| match (tokens[0].text, tokens[1].text, tokens[2].text) {
        ("template", "<", "typename" | "class" | ">") | ("using", "namespace", _) => true,
        ("namespace", "{", _) => tokens[0].starts_line,
        ("namespace" | "class", _, "{" | ":" | ";" | "final") => {
            tokens[0].starts_line && tokens[1].is_name()
        }
        ("class", _, _) => tokens[0].starts_line && tokens[1..].iter().all(Token::is_name),
        ("public" | "protected", ":", _) => tokens[0].starts_line,
        (_, "::", _) => {
            tokens[0].is_name() && tokens[2].is_name() && tokens[0].end() + 2 == tokens[2].start
        }
        _ => false,
    };
    Preprocessed::of(source, false).tokens.windows(3).any(shows_cpp)
}
