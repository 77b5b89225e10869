//! What keeps code alive in Java and Kotlin.

use kg_model::{Flag, Symbol, SymbolKind};

use crate::dead_code::{
    DeadCode, Library, Lookups, Member, Offered, is_exported_at_top, is_top_level_function,
};

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface \
        Nullable NonNull Nonnull NotNull CheckForNull CheckReturnValue \
        CanIgnoreReturnValue VisibleForTesting Retention Target Documented Inherited \
        Contract GuardedBy ThreadSafe Immutable Suppress JvmStatic JvmField JvmName \
        JvmOverloads JvmInline Throws OptIn Volatile Synchronized PublishedApi",
    is_main: |it| {
        matches!(it.name.as_str(), "main" | "premain" | "agentmain")
            && (is_top_level_function(it) || it.kind == SymbolKind::Method)
    },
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
    is_inline: |_| None,
    initialisers_run: true,
    has_declaration_expressions: false,
    has_global_blocks: false,
    allows_redeclaration: false,
    is_part,
    is_called_from_outside: |_| false,
    inherits_members: true,
    overrides_private_members: false,
    can_have_hooks: SymbolKind::is_type,
    is_sealed: |symbol, is_public| !is_public || symbol.is_static,
    plain_bases: "Enum Thread TestCase",
    empty_bases: "Object Serializable Cloneable Record",
    is_structural: |_, _, _| false,
    receiver_names: &[],
    lookups: Lookups::Through(&["getMethod", "getDeclaredMethod"]),
    reflectors: &["getDeclaredMethods", "getMethods", "getDeclaredClasses"],
    own_class_getters: &["getClass"],
    dotted_module: None,
    importers: &[],
    modules_expose_all: false,
    deferred_imports_escape: false,
};

fn is_part(member: &Member) -> Option<bool> {
    let Member { symbol, holder, is_only, .. } = member;
    if symbol.kind.is_type() {
        return Some(symbol.name.starts_with('<') || symbol.flags.has(Flag::Companion));
    }
    // A lambda needs its interface's one method.
    let is_abstract = |it: &Symbol| {
        it.kind == SymbolKind::Method && !it.is_static && !it.flags.has(Flag::DefaultMethod)
    };
    (symbol.kind == SymbolKind::Method).then(|| {
        holder.kind.is_interface() && (holder.flags.has(Flag::Annotation) || is_only(is_abstract))
    })
}
