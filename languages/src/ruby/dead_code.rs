//! What keeps code alive in Ruby.

use kg_model::SymbolKind;

use crate::dead_code::{DeadCode, Library, Lookups, Offered, is_exported_at_top};

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "",
    is_main: |_| false,
    is_script: |_| false,
    is_found_by_path: |_| false,
    is_found_by_name: |_| false,
    is_internal: |_| false,
    is_declaration_file: |_| false,
    test_files_export: false,
    library: Library::UnlessProgram,
    is_public_api: is_exported_at_top,
    offered: Offered::TopLevel(|_, symbol| symbol.is_exported()),
    reexports_from_inline_modules: false,
    is_inline: |it| {
        matches!(it.symbol.kind, SymbolKind::Table | SymbolKind::Column).then_some(true)
    },
    initialisers_run: true,
    has_declaration_expressions: false,
    has_global_blocks: false,
    allows_redeclaration: true,
    // The methods of a mixin are those of the classes that mix it in.
    is_part: |it| {
        (it.symbol.kind == SymbolKind::Method).then_some(it.holder.kind == SymbolKind::Interface)
    },
    // Templates and frameworks call these by names that they compute. In an application, its framework
    // says which.
    is_called_from_outside: |it| !it.is_in_application,
    inherits_members: true,
    overrides_private_members: true,
    can_have_hooks: SymbolKind::is_type,
    // An outside base may call a private method by its name.
    is_sealed: |_, _| false,
    plain_bases: "Thread TestCase",
    empty_bases: "Object",
    is_structural: |_, _, _| false,
    receiver_names: &[],
    lookups: Lookups::Anywhere,
    reflectors: &[],
    own_class_getters: &[],
    dotted_module: None,
    importers: &[],
    modules_expose_all: false,
    deferred_imports_escape: false,
};
