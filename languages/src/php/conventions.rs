//! The names, paths and keywords that have a meaning in PHP.

use kg_model::{Flag, Flags, SymbolKind};

use crate::conventions::{LineComments, Names, PathConventions, PrivateScope, Runtime, Structure};
use crate::extract::declaration::Declaration;
use crate::spec::WordSyntax;
use crate::testing::is_in_test_project;

pub(super) const PATHS: PathConventions =
    PathConventions { is_test: is_in_test_project, is_config: |_| false, source_set: |_| None };

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &["@dataProvider ", "@depends "],
    has_format_captures: false,
    has_computed_names: true,
    has_markup: false,
    has_docstrings: false,
};

pub(super) const RUNTIME: Runtime =
    Runtime { is_operator: |name| name.starts_with("__"), methods: "" };

pub(super) const NAMES: Names = Names {
    is_static: false,
    can_be_looked_up: |_| true,
    templates_look_up: false,
    has_accessors: true,
    is_setter: |_| false,
    ignores_case: true,
    privacy: PrivateScope::Open,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: false,
    has_build_variants: false,
    may_be_redeclared: |_| false,
    comments: LineComments::Slashes { directives: &[] },
};

pub(crate) fn flags(declaration: Declaration<'_>, _: SymbolKind) -> Flags {
    declaration.modifiers(&[("protected", Flag::Protected), ("abstract", Flag::Abstract)])
}
