//! The names, paths and keywords that have a meaning in JavaScript and TypeScript.

use kg_model::{Flag, Flags, SymbolKind};

use crate::conventions::{
    LineComments, Names, PathConventions, PrivateScope, Runtime, Structure, ends_with_any,
};
use crate::extract::declaration::Declaration;
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, _| {
        stem == "test"
            || ends_with_any(stem, &[".test", ".spec", ".test-d", ".e2e-spec", ".cy", "_test"])
    },
    is_config: |stem| {
        ends_with_any(stem, &[".config", ".conf"])
            || stem.starts_with('.') && stem.ends_with("rc")
            || matches!(stem, "gulpfile" | "Gruntfile")
    },
    source_set: |_| None,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &[],
    has_format_captures: false,
    has_computed_names: true,
    has_markup: true,
    has_docstrings: false,
};

pub(super) const RUNTIME: Runtime = Runtime {
    is_operator: |_| false,
    methods: "toString toJSON valueOf then next return throw handleEvent connectedCallback \
        disconnectedCallback attributeChangedCallback adoptedCallback",
};

pub(super) const NAMES: Names = Names {
    is_static: false,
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

pub(crate) fn flags(declaration: Declaration<'_>, kind: SymbolKind) -> Flags {
    let mut flags = declaration.modifiers(&[
        ("protected", Flag::Protected),
        ("abstract", Flag::Abstract),
        ("override", Flag::Override),
    ]);
    let block = declaration.first.parent().filter(|it| it.is("statement_block"));
    let outer = block.and_then(|it| it.parent()).unwrap_or(declaration.first);
    flags.add_if(
        Flag::Ambient,
        [declaration.first, outer].iter().any(|it| it.is("ambient_declaration")),
    );
    let is_decorated =
        kind.is_function() && declaration.tokens_after_name().any(|it| it.text() == "@");
    flags.add_if(Flag::DecoratedParameter, is_decorated);
    flags
}
