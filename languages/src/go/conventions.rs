//! The names, paths and keywords that have a meaning in Go.

use kg_model::{Flag, Flags, SymbolKind};

use crate::conventions::{LineComments, Names, PathConventions, PrivateScope, Runtime, Structure};
use crate::extract::declaration::Declaration;
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, _| stem.ends_with("_test"),
    is_config: |_| false,
    source_set: |_| None,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &["//export ", "//go:linkname "],
    test_directives: &[],
    has_format_captures: false,
    has_computed_names: true,
    has_markup: false,
    has_docstrings: false,
};

pub(super) const RUNTIME: Runtime = Runtime {
    is_operator: |_| false,
    methods: "String GoString Error Format Unwrap Is As MarshalJSON UnmarshalJSON \
        MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalXML \
        UnmarshalXML MarshalYAML UnmarshalYAML Len Less Swap Read Write Close \
        ServeHTTP RoundTrip Scan Value Deadline Done Err Flush Header Hijack Open \
        Pop Push ReadFrom Readdir Seek Set Stat WriteHeader WriteString WriteTo",
};

pub(super) const NAMES: Names = Names {
    is_static: true,
    can_be_looked_up: |it| it.is_exported && it.is_member,
    templates_look_up: true,
    has_accessors: false,
    is_setter: |_| false,
    ignores_case: false,
    privacy: PrivateScope::Open,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: true,
    has_build_variants: true,
    may_be_redeclared: |_| false,
    comments: LineComments::Slashes { directives: &["//go:"] },
};

pub(super) fn flags(declaration: Declaration<'_>, kind: SymbolKind) -> Flags {
    let Some(spec) = declaration.name_node.parent() else { return Flags::NONE };
    let counts = || {
        spec.field("value").is_none_or(|value| value.descendants().any(|it| it.text() == "iota"))
    };
    let mut flags = Flags::when(Flag::Positional, kind == SymbolKind::Constant && counts());
    flags.add_if(Flag::Abstract, spec.is("method_elem"));
    flags
}
