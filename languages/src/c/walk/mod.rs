//! C, C++ and CUDA. `preprocess` and `repair` make a file fit for the grammar, and one walk then
//! reads the trees of both grammars.

mod body;
mod condition;
mod declaration;
mod dialect;
mod directives;
mod function;
mod implicit;
mod lexer;
mod preprocess;
mod record;
mod repair;
mod types;

use kg_model::facts::{ExprIx, Literal, ScopeIx, Visibility};
use kg_model::{FileFacts, Language, Name};
use rustc_hash::FxHashMap;

use self::dialect::Overloads;
pub(super) use self::dialect::is_cpp;
use self::preprocess::Preprocessed;
use self::repair::Repaired;
use crate::c::CPP;
use crate::extract::extractor::Extractor;
use crate::extract::parse;
use crate::extract::tree::ParseFailure;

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
    repaired: &'a Repaired,
    /// The innermost namespace, with its dotted path.
    namespace: (ScopeIx, Name),
    is_in_anonymous_namespace: bool,
    /// Of the members that come next.
    access: Visibility,
    /// Expressions that mean the same wherever they stand are made once.
    builtins: FxHashMap<Name, ExprIx>,
    literals: FxHashMap<Literal, ExprIx>,
    overloads: Overloads,
}

/// Some signs of C++ show only once a file has been read as C. It is then read again.
pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let (facts, may_be_cpp) = read_as(language, source)?;
    if may_be_cpp
        && let Ok((as_cpp, _)) = read_as(CPP, source)
        && as_cpp.problems.is_empty()
    {
        return Ok(as_cpp);
    }
    Ok(facts)
}

/// Also tells whether what was read as C shows signs of C++.
fn read_as(language: Language, source: &str) -> Result<(FileFacts, bool), ParseFailure> {
    let is_cpp = language != crate::c::C;
    let code = &Preprocessed::of(source, is_cpp);
    let repaired = &repair::repair(source, code, is_cpp);
    let tree = &parse(language, source, &repaired.text)?;
    let state = C {
        is_cpp,
        source,
        code,
        repaired,
        namespace: (ScopeIx::FILE, Name::default()),
        is_in_anonymous_namespace: false,
        access: Visibility::Public,
        builtins: FxHashMap::default(),
        literals: FxHashMap::default(),
        overloads: Overloads::default(),
    };
    let mut walk = Extractor::new(language, tree, state);
    walk.share("");
    walk.walk_children(tree.root());
    walk.directives();
    if is_cpp {
        walk.keep_distinctions_of_overloads();
    }
    let is_hinted = || tree.first_error.is_some_and(|at| dialect::hints_at_cpp(&code.tokens, at));
    let may_be_cpp = !is_cpp && (walk.state.overloads.are_found || is_hinted());
    Ok((walk.finish(tree), may_be_cpp))
}
