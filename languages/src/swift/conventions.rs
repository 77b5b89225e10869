//! The names, paths and keywords that have a meaning in Swift.

use kg_model::{Flag, Flags, SymbolKind};

use crate::conventions::{
    LineComments, Names, PathConventions, PrivateScope, Runtime, Structure, is_sign,
};
use crate::extract::declaration::Declaration;
use crate::spec::WordSyntax;
use crate::testing::is_in_test_project;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: is_in_test_project,
    is_config: |stem| stem == "Package",
    source_set: |_| None,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &[],
    has_format_captures: false,
    has_computed_names: true,
    has_markup: false,
    has_docstrings: false,
};

/// With the methods of result builders, of string interpolation and of `@dynamicCallable`.
pub(super) const RUNTIME: Runtime = Runtime {
    is_operator: is_sign,
    methods: "deinit subscript callAsFunction hash encode buildBlock buildPartialBlock \
        buildOptional buildIf buildEither buildArray buildExpression buildFinalResult \
        buildLimitedAvailability appendInterpolation appendLiteral dynamicallyCall \
        makeIterator makeAsyncIterator",
};

pub(super) const NAMES: Names = Names {
    is_static: true,
    can_be_looked_up: |_| true,
    templates_look_up: false,
    has_accessors: false,
    is_setter: |_| false,
    ignores_case: false,
    privacy: PrivateScope::Open,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: false,
    has_build_variants: false,
    may_be_redeclared: |_| false,
    comments: LineComments::Slashes { directives: &[] },
};

pub(super) fn flags(declaration: Declaration<'_>, _: SymbolKind) -> Flags {
    declaration.modifiers(&[("override", Flag::Override)])
}
