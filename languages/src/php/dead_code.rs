//! What keeps code alive in PHP.

use kg_model::facts::Visibility;
use kg_model::{Layout, SourceFile, SymbolKind};

use crate::dead_code::{DeadCode, Library, Lookups, Offered, is_exported_at_top};
use crate::php::layout::ComposerPackage;

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "Override Deprecated ReturnTypeWillChange AllowDynamicProperties Attribute",
    is_main: |_| false,
    is_script: |file| file.path.stem() == "index",
    is_found_by_path: |_| false,
    is_found_by_name: |_| false,
    is_internal: |_| false,
    is_declaration_file: |_| false,
    test_files_export: false,
    library: Library::Declared(is_library),
    is_public_api: is_exported_at_top,
    offered: Offered::TopLevel(|_, symbol| symbol.is_exported()),
    reexports_from_inline_modules: false,
    is_inline: |it| (it.symbol.kind == SymbolKind::Column).then_some(true),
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
    is_sealed: |symbol, _| symbol.visibility == Visibility::Private,
    plain_bases: "TestCase",
    empty_bases: "Serializable",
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

fn is_library(file: &SourceFile, layout: &Layout) -> bool {
    (layout.all::<ComposerPackage>().iter())
        .filter(|it| file.path.is_within(&it.folder))
        .max_by_key(|it| it.folder.as_str().len())
        .is_some_and(|it| it.is_library)
}
