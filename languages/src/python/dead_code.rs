//! What keeps code alive in Python.

use kg_model::{Flag, Layout, SourceFile, SymbolKind};

use crate::conventions::lists;
use crate::dead_code::{DeadCode, Library, Lookups, Offered, Placed};
use crate::python::layout::PythonProject;

pub(super) static DEAD_CODE: DeadCode = DeadCode {
    inert_decorators: "staticmethod classmethod property cached_property setter getter deleter \
        abstractmethod abstractproperty overload override final wraps lru_cache \
        cache contextmanager asynccontextmanager dataclass total_ordering unique \
        runtime_checkable deprecated no_type_check singledispatch \
        singledispatchmethod",
    is_main: |_| false,
    is_script: |file| {
        file.path.stem() == "__main__" || file.facts.words.iter().any(|it| it.text == "__main__")
    },
    is_found_by_path: |path| {
        lists(HOOK_FILES, path.stem()) || HOOK_FOLDERS.contains(&path.folder().file_name())
    },
    is_found_by_name: |name| name == "lambda_handler" || name.starts_with("pytest_"),
    is_internal: |path| {
        path.as_str().split('/').any(|part| part.starts_with('_') && !part.starts_with("__init__."))
    },
    is_declaration_file: |path| path.extension() == Some("pyi"),
    test_files_export: false,
    library: Library::Declared(is_library),
    is_public_api: |symbol, _| symbol.kind == SymbolKind::Module,
    offered: Offered::UnlessProgram(|symbol| !symbol.name.starts_with('_')),
    reexports_from_inline_modules: false,
    // Tools and frameworks read a module's settings by name.
    is_inline: |Placed { symbol, .. }| {
        let is_setting = symbol.kind.is_data() && !symbol.name.starts_with('_');
        (is_setting || super::conventions::is_dunder(&symbol.name)).then_some(true)
    },
    initialisers_run: true,
    has_declaration_expressions: false,
    has_global_blocks: false,
    allows_redeclaration: true,
    is_part: |it| it.symbol.kind.is_type().then_some(it.symbol.is_exported()),
    is_called_from_outside: |it| it.is_in_library || it.is_holder_local,
    inherits_members: true,
    overrides_private_members: true,
    can_have_hooks: SymbolKind::is_type,
    is_sealed: |symbol, _| symbol.name.starts_with("__"),
    plain_bases: "Enum IntEnum StrEnum Flag IntFlag dict list set tuple str int Thread TestCase",
    empty_bases: "object Generic Protocol ABC NamedTuple TypedDict",
    is_structural: |_, parent, outside_bases| {
        parent.flags.has(Flag::Protocol) && outside_bases.contains(&"Protocol")
    },
    receiver_names: &["self", "cls"],
    lookups: Lookups::Through(&["getattr", "hasattr", "globals", "startswith"]),
    reflectors: &[],
    own_class_getters: &[],
    dotted_module: Some(|path| {
        path.as_str().trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".")
    }),
    importers: &[
        "import_module",
        "__import__",
        "iter_modules",
        "walk_packages",
        "spec_from_file_location",
    ],
    modules_expose_all: true,
    deferred_imports_escape: false,
};

/// Modules, and folders of them, that frameworks import by name.
const HOOK_FILES: &str = "settings wsgi asgi urls admin apps conf fabfile gunicorn gunicorn.conf \
    gunicorn_conf gunicorn_config";
const HOOK_FOLDERS: &[&str] = &["migrations", "versions", "commands", "templatetags", "settings"];

fn is_library(file: &SourceFile, layout: &Layout) -> bool {
    (layout.all::<PythonProject>().iter())
        .filter(|it| file.path.is_within(&it.folder))
        .max_by_key(|it| it.folder.as_str().len())
        .is_some_and(|it| it.is_library)
}
