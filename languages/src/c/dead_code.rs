//! What keeps code alive in C and C++.

use kg_model::{RepoPath, SymbolKind};

use crate::conventions::lists;
use crate::dead_code::{
    DeadCode, Library, Lookups, Offered, is_exported_at_top, is_top_level_function,
};

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "",
    is_main: |it| {
        lists("main wmain WinMain wWinMain DllMain", &it.name) && is_top_level_function(it)
    },
    is_script: |_| false,
    is_found_by_path: |_| false,
    is_found_by_name: |_| false,
    is_internal: |_| false,
    is_declaration_file: |_| false,
    test_files_export: false,
    library: Library::UnlessProgram,
    is_public_api: is_exported_at_top,
    offered: Offered::TopLevel(|path, symbol| is_header(path) || symbol.is_exported()),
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
    // An outside base may call a private virtual method, or an engine one by name.
    is_sealed: |_, _| false,
    plain_bases: "list set tuple Thread TestCase",
    empty_bases: "",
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

/// Whether other files get all that it declares by including it.
fn is_header(path: &RepoPath) -> bool {
    path.extension().is_some_and(|it| it.starts_with(['h', 'H', 'i', 't']) || it == "cuh")
}
