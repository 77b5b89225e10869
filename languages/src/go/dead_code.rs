//! What keeps code alive in Go.

use kg_model::facts::Visibility;
use kg_model::{Flag, SymbolKind};

use crate::dead_code::{
    DeadCode, Library, Lookups, Offered, is_exported_at_top, is_top_level_function,
};

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "",
    is_main: |it| matches!(it.name.as_str(), "init" | "main") && is_top_level_function(it),
    is_script: |_| false,
    is_found_by_path: |_| false,
    is_found_by_name: |_| false,
    is_internal: |path| path.as_str().split('/').any(|part| part == "internal"),
    is_declaration_file: |_| false,
    test_files_export: false,
    library: Library::Declared(|file, _| file.facts.package.as_deref() != Some("main")),
    is_public_api: is_exported_at_top,
    offered: Offered::Nothing,
    reexports_from_inline_modules: false,
    // Its place gives the constants after it their values.
    is_inline: |it| {
        (it.symbol.kind == SymbolKind::Constant).then_some(it.symbol.flags.has(Flag::Positional))
    },
    initialisers_run: true,
    has_declaration_expressions: false,
    has_global_blocks: false,
    allows_redeclaration: false,
    is_part: |it| (it.symbol.kind == SymbolKind::Method).then_some(it.holder.kind.is_interface()),
    // Any exported method may satisfy an interface from outside. For an application, linking works
    // out which types reach outside code, and keeps their methods.
    is_called_from_outside: |it| !it.is_in_application,
    inherits_members: false,
    overrides_private_members: true,
    can_have_hooks: |_| false,
    is_sealed: |symbol, _| symbol.visibility == Visibility::Private,
    plain_bases: "",
    empty_bases: "",
    // A method of an unnamed interface, as in `x.(interface{ Flush() })`.
    is_structural: |symbol, parent, _| {
        symbol.flags.has(Flag::Abstract) && !parent.kind.is_interface()
    },
    receiver_names: &[],
    lookups: Lookups::Through(&[]),
    reflectors: &[],
    own_class_getters: &[],
    dotted_module: None,
    importers: &[],
    modules_expose_all: false,
    deferred_imports_escape: false,
};
