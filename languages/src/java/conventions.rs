//! The names, paths and keywords that have a meaning in Java and Kotlin.

use kg_model::{Flag, Flags, SymbolKind};

use crate::conventions::{
    LineComments, Names, PathConventions, PrivateScope, Runtime, SourceSet, Structure,
    ends_with_any,
};
use crate::extract::declaration::Declaration;
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, _| ends_with_any(stem, &["Test", "Tests"]),
    is_config: |stem| stem.ends_with(".gradle"),
    source_set,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &[],
    has_format_captures: false,
    has_computed_names: true,
    has_markup: false,
    has_docstrings: false,
};

pub(super) const RUNTIME: Runtime = Runtime {
    is_operator: |_| false,
    methods: "toString equals hashCode clone finalize readObject writeObject \
        readObjectNoData readResolve writeReplace",
};

pub(super) const NAMES: Names = Names {
    is_static: true,
    can_be_looked_up: |_| true,
    templates_look_up: false,
    has_accessors: true,
    is_setter: |_| false,
    ignores_case: false,
    privacy: PrivateScope::File,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: true,
    has_build_variants: false,
    may_be_redeclared: |_| false,
    comments: LineComments::Slashes { directives: &[] },
};

pub(super) fn flags(declaration: Declaration<'_>, _: SymbolKind) -> Flags {
    declaration.modifiers(&[
        ("protected", Flag::Protected),
        ("abstract", Flag::Abstract),
        ("default", Flag::DefaultMethod),
        ("@interface", Flag::Annotation),
    ])
}

/// Below `src/SET/java`, folders spell a package such as `com.example.vendor`.
fn source_set(folders: &[&str]) -> Option<SourceSet> {
    let at =
        folders.windows(3).position(|it| it[0] == "src" && matches!(it[2], "java" | "kotlin"))?;
    let set = folders[at + 1];
    Some(SourceSet {
        depth: at + 2,
        is_test: set == "it" || set.starts_with("test") || set.ends_with("Test"),
    })
}
