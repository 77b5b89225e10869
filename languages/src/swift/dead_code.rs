//! What keeps code alive in Swift.

use kg_model::SymbolKind;
use kg_model::facts::Visibility;

use crate::dead_code::{DeadCode, Library, Lookups, Offered, is_exported_at_top};

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "available discardableResult inlinable inline usableFromInline MainActor \
        frozen Sendable nonobjc preconcurrency",
    is_main: |it| it.name == "main" && it.is_static,
    is_script: |file| file.path.stem() == "main",
    is_found_by_path: |_| false,
    is_found_by_name: |_| false,
    is_internal: |_| false,
    is_declaration_file: |_| false,
    test_files_export: false,
    library: Library::UnlessProgram,
    is_public_api: is_exported_at_top,
    offered: Offered::TopLevel(|_, symbol| symbol.is_exported()),
    reexports_from_inline_modules: false,
    is_inline: |_| None,
    initialisers_run: true,
    has_declaration_expressions: false,
    has_global_blocks: false,
    allows_redeclaration: true,
    is_part: |_| None,
    is_called_from_outside: |_| false,
    inherits_members: true,
    overrides_private_members: true,
    can_have_hooks: SymbolKind::is_type,
    is_sealed: |symbol, _| symbol.visibility == Visibility::Private,
    plain_bases: "",
    empty_bases: "",
    is_structural: |_, _, _| false,
    receiver_names: &[],
    lookups: Lookups::Through(&[]),
    reflectors: &[],
    own_class_getters: &[],
    dotted_module: None,
    importers: &[],
    modules_expose_all: false,
    deferred_imports_escape: false,
};
