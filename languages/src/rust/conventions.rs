//! The names, paths and keywords that have a meaning in Rust.

use kg_model::{FileFacts, Flag};

use crate::conventions::{LineComments, Names, PathConventions, PrivateScope, Runtime, Structure};
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, folders| {
        stem == "tests" || stem.ends_with("_tests") || folders.contains(&"benches")
    },
    is_config: |stem| stem == "build",
    source_set: |_| None,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &[],
    has_format_captures: true,
    has_computed_names: true,
    has_markup: false,
    has_docstrings: false,
};

pub(super) const RUNTIME: Runtime = Runtime { is_operator: |_| false, methods: "" };

pub(super) const NAMES: Names = Names {
    is_static: true,
    // Only what is serialised keeps its name at run time.
    can_be_looked_up: |it| it.is_data && it.is_member,
    templates_look_up: false,
    has_accessors: false,
    is_setter: |_| false,
    ignores_case: false,
    privacy: PrivateScope::LeafModule { includer: "include" },
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: false,
    has_build_variants: false,
    may_be_redeclared: |_| false,
    comments: LineComments::Slashes { directives: &[] },
};

/// The walk distinguishes the items of `impl Trait for Type`, and no others, by their trait.
pub(super) fn mark(facts: &mut FileFacts) {
    for symbol in &mut facts.symbols {
        symbol.flags.add_if(Flag::TraitItem, !symbol.distinction.is_empty());
    }
}
