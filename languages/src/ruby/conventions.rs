//! The names, paths and keywords that have a meaning in Ruby.

use kg_model::SymbolKind;

use crate::conventions::{
    LineComments, Names, PathConventions, PrivateScope, Runtime, Structure, ends_with_any, is_sign,
};
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, folders| ends_with_any(stem, &["_test", "_spec"]) || folders.contains(&"spec"),
    is_config: |stem| matches!(stem, "Gemfile" | "Rakefile"),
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
    is_operator: is_sign,
    methods: "to_s to_str to_a to_ary to_h to_hash to_proc inspect hash eql? each call \
        coerce method_missing respond_to_missing? included extended prepended \
        inherited const_missing method_added initialize_copy initialize_dup \
        initialize_clone marshal_dump marshal_load",
};

pub(super) const NAMES: Names = Names {
    is_static: false,
    can_be_looked_up: |_| true,
    templates_look_up: false,
    has_accessors: false,
    is_setter: |name| name.ends_with('='),
    ignores_case: false,
    privacy: PrivateScope::Open,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: false,
    has_build_variants: false,
    may_be_redeclared: SymbolKind::is_type,
    // In a heredoc, a line that starts with `#{` is code.
    comments: LineComments::Unknown,
};
