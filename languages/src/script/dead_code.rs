//! What keeps code alive in JavaScript and TypeScript.

use kg_model::facts::Visibility;
use kg_model::{Flag, Layout, RepoPath, SourceFile, SymbolKind};

use crate::conventions::starts_with_any;
use crate::dead_code::{DeadCode, Library, Lookups, Offered, Placed};
use crate::script::layout::NodePackage;

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "",
    is_main: |_| false,
    is_script: |_| false,
    is_found_by_path,
    is_found_by_name: |_| false,
    is_internal: |_| false,
    is_declaration_file: |path| path.stem().ends_with(".d"),
    test_files_export: true,
    library: Library::Declared(is_library),
    // It starts at the files that the package's manifest names.
    is_public_api: |_, _| false,
    offered: Offered::Exports,
    reexports_from_inline_modules: false,
    is_inline,
    initialisers_run: true,
    has_declaration_expressions: true,
    has_global_blocks: true,
    allows_redeclaration: true,
    is_part: |_| None,
    is_called_from_outside: |it| it.is_in_library || it.is_holder_local,
    inherits_members: true,
    overrides_private_members: true,
    // A function or a variable can be a class too.
    can_have_hooks: |_| true,
    is_sealed: |symbol, _| symbol.visibility == Visibility::Private,
    plain_bases: "",
    empty_bases: "Object Record",
    is_structural: |_, parent, _| matches!(parent.kind, SymbolKind::Interface | SymbolKind::Type),
    receiver_names: &[],
    lookups: Lookups::Anywhere,
    reflectors: &[],
    own_class_getters: &[],
    dotted_module: None,
    importers: &[],
    modules_expose_all: false,
    deferred_imports_escape: true,
};

/// The files that many servers, hosts and tools load by their place. Those of one framework are listed
/// with that framework.
fn is_found_by_path(path: &RepoPath) -> bool {
    let (folder, stem) = (path.folder(), path.stem());
    folder.as_str().split('/').any(|it| it == "routes")
        || stem.ends_with(".stories")
        || stem == "service-worker"
        || starts_with_any(&format!("{folder}/"), &["api/"])
}

fn is_inline(&Placed { symbol, parent, is_test, .. }: &Placed) -> Option<bool> {
    match symbol.kind {
        // In a test, a type is there to be checked.
        SymbolKind::Type | SymbolKind::Interface if is_test => Some(true),
        // A declaration may add to a global one.
        _ if symbol.flags.has(Flag::Ambient) => Some(true),
        SymbolKind::Interface if parent.parent.is_some() => Some(!parent.kind.is_function()),
        _ => None,
    }
}

fn is_library(file: &SourceFile, layout: &Layout) -> bool {
    (layout.all::<NodePackage>().iter())
        .filter(|it| it.name.is_some() && file.path.is_within(&it.folder))
        .max_by_key(|it| it.folder.as_str().len())
        .is_some_and(|it| it.is_library())
}
