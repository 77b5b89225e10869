//! What keeps code alive in Rust.

use kg_model::facts::Visibility;
use kg_model::{Flag, SymbolKind};

use crate::dead_code::{DeadCode, Library, Lookups, Offered, Placed, is_top_level_function};

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "allow expect warn deny forbid cfg cfg_attr derive doc inline cold must_use \
        deprecated repr non_exhaustive track_caller macro_use macro_export path skip \
        serde default error target_feature instrument async_trait should_panic \
        ignore",
    is_main: |it| it.name == "main" && is_top_level_function(it),
    is_script: |_| false,
    is_found_by_path: |_| false,
    is_found_by_name: |_| false,
    is_internal: |_| false,
    is_declaration_file: |_| false,
    test_files_export: false,
    library: Library::BelowRoots,
    // `#[macro_export]` puts a macro at the crate's root, wherever it stands.
    is_public_api: |symbol, _| symbol.kind == SymbolKind::Macro && symbol.is_exported(),
    offered: Offered::Nothing,
    reexports_from_inline_modules: true,
    is_inline,
    initialisers_run: false,
    has_declaration_expressions: false,
    has_global_blocks: false,
    allows_redeclaration: true,
    is_part: |it| (it.symbol.kind == SymbolKind::Method).then(|| it.symbol.name.starts_with('_')),
    is_called_from_outside: |it| {
        it.is_in_library && it.holder.is_exported() && !it.symbol.flags.has(Flag::TraitItem)
    },
    inherits_members: false,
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

fn is_inline(&Placed { symbol, overrides, .. }: &Placed) -> Option<bool> {
    let is_trait_item = symbol.flags.has(Flag::TraitItem);
    match symbol.kind {
        // It is in an `impl` for a type from outside.
        SymbolKind::Method => Some(is_trait_item && !overrides),
        SymbolKind::Constructor | SymbolKind::Field | SymbolKind::Namespace => None,
        _ => Some(is_trait_item || symbol.name.starts_with('_')),
    }
}
