//! The names, paths and keywords that have a meaning in C and C++.

use kg_model::{Flag, Flags, SymbolKind};

use crate::conventions::{
    LineComments, Names, PathConventions, PrivateScope, Runtime, Structure, ends_with_any,
    is_operator_name,
};
use crate::extract::declaration::Declaration;
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, _| {
        stem.starts_with("test_")
            || ends_with_any(stem, &["_test", "_tests", "_unittest", "-test", "Test"])
    },
    is_config: |_| false,
    source_set: |_| None,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &[],
    has_format_captures: false,
    // It can look up only what it exports, which is alive anyway.
    has_computed_names: false,
    has_markup: false,
    has_docstrings: false,
};

pub(super) const RUNTIME: Runtime = Runtime {
    is_operator: is_operator_name,
    methods: "begin end rbegin rend data size swap get lock unlock try_lock push_back \
        push_front insert allocate deallocate min max await_ready await_suspend \
        await_resume PrintTo",
};

pub(super) const NAMES: Names = Names {
    is_static: true,
    can_be_looked_up: |it| it.is_exported && !it.is_member,
    templates_look_up: false,
    has_accessors: false,
    is_setter: |_| false,
    ignores_case: false,
    privacy: PrivateScope::Open,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: false,
    has_build_variants: false,
    may_be_redeclared: |_| true,
    comments: LineComments::Slashes { directives: &[] },
};

pub(super) fn flags(declaration: Declaration<'_>, kind: SymbolKind) -> Flags {
    let is_override =
        kind.is_function() && declaration.tokens_after_name().any(|it| it.text() == "override");
    Flags::when(Flag::Override, is_override)
}
