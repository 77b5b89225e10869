//! The names and paths to which languages and frameworks give a meaning.

use kg_model::{Family, RepoPath, SourceFile, Symbol, SymbolIx, SymbolKind};

/// Decorators, annotations and attributes that register nothing, by their last name.
fn inert_decorators(family: Family) -> &'static str {
    match family {
        Family::Java => {
            "Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable NonNull \
             Nonnull NotNull CheckForNull CheckReturnValue CanIgnoreReturnValue VisibleForTesting \
             Retention Target Documented Inherited Contract GuardedBy ThreadSafe Immutable \
             Suppress JvmStatic JvmField JvmName JvmOverloads JvmInline Throws OptIn Volatile \
             Synchronized PublishedApi"
        }
        Family::Python => {
            "staticmethod classmethod property cached_property setter getter deleter abstractmethod \
             abstractproperty overload override final wraps lru_cache cache contextmanager \
             asynccontextmanager dataclass total_ordering unique runtime_checkable deprecated \
             no_type_check singledispatch singledispatchmethod"
        }
        Family::Rust => {
            "allow expect warn deny forbid cfg cfg_attr derive doc inline cold must_use deprecated \
             repr non_exhaustive track_caller macro_use macro_export path skip serde default error \
             target_feature instrument async_trait should_panic ignore"
        }
        Family::CSharp => {
            "Obsolete MethodImpl Conditional DebuggerStepThrough DebuggerHidden DebuggerDisplay \
             SuppressMessage Pure Flags AttributeUsage EditorBrowsable NotNull DoesNotReturn"
        }
        Family::Php => "Override Deprecated ReturnTypeWillChange AllowDynamicProperties Attribute",
        Family::Swift => {
            "available discardableResult inlinable inline usableFromInline MainActor frozen \
             Sendable nonobjc preconcurrency"
        }
        _ => "",
    }
}

/// Methods that the language, or any number of libraries, call on whatever has them.
fn protocol_methods(family: Family) -> &'static str {
    match family {
        Family::Java => {
            "toString equals hashCode clone finalize readObject writeObject readObjectNoData \
             readResolve writeReplace"
        }
        Family::Python => {
            "read readline readlines readinto write writelines flush close seek tell fileno isatty \
             keys items _repr_html_ _repr_pretty_ _missing_ _generate_next_value_"
        }
        Family::Script => {
            "toString toJSON valueOf then next return throw handleEvent connectedCallback \
             disconnectedCallback attributeChangedCallback adoptedCallback"
        }
        Family::C => {
            "begin end rbegin rend data size swap get lock unlock try_lock push_back push_front \
             insert allocate deallocate min max await_ready await_suspend await_resume PrintTo"
        }
        Family::CSharp => {
            "Dispose DisposeAsync GetEnumerator GetAsyncEnumerator MoveNext GetAwaiter GetResult \
             Deconstruct Add Slice GetPinnableReference Select SelectMany Where"
        }
        Family::Ruby => {
            "to_s to_str to_a to_ary to_h to_hash to_proc inspect hash eql? each call coerce \
             method_missing respond_to_missing? included extended prepended inherited const_missing \
             method_added initialize_copy initialize_dup initialize_clone marshal_dump marshal_load"
        }
        Family::Go => {
            "String GoString Error Format Unwrap Is As MarshalJSON UnmarshalJSON MarshalText \
             UnmarshalText MarshalBinary UnmarshalBinary MarshalXML UnmarshalXML MarshalYAML \
             UnmarshalYAML Len Less Swap Read Write Close ServeHTTP RoundTrip Scan Value"
        }
        Family::Swift => "deinit subscript callAsFunction hash encode",
        _ => "",
    }
}

/// Outside types whose only hooks are among the protocol methods, or have public names.
const PLAIN_BASES: &str = "object Object Generic Protocol ABC Enum IntEnum StrEnum Flag IntFlag \
    NamedTuple TypedDict Exception BaseException Error dict list set tuple str int Thread TestCase \
    Serializable Cloneable Record";
/// Those of them that have no hooks of their own at all.
const EMPTY_BASES: &str =
    "object Object Generic Protocol ABC NamedTuple TypedDict Serializable Cloneable Record";

/// Files of Next.js, Remix, SvelteKit and the like, by the folder that they are below.
const ROUTE_FOLDERS: &[&str] = &["pages", "routes"];
const APP_FILES: &str = "page layout route loading error global-error not-found template default \
    root entry.client entry.server sitemap robots manifest icon opengraph-image";
const SCRIPT_HOOK_FILES: &str =
    "middleware proxy instrumentation hooks.server hooks.client gatsby-node service-worker";
/// Python modules, and folders of them, that frameworks import by name.
const PYTHON_HOOK_FILES: &str = "settings wsgi asgi urls admin apps conf fabfile gunicorn.conf";
const PYTHON_HOOK_FOLDERS: &[&str] =
    &["migrations", "versions", "commands", "templatetags", "settings"];

fn lists(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

pub(super) fn is_main(file: &SourceFile, symbol: &Symbol) -> bool {
    let is_function =
        symbol.kind == SymbolKind::Function && symbol.parent == Some(SymbolIx::MODULE);
    match (file.facts.language.family(), symbol.name.as_str()) {
        (Family::Go, "init" | "main") | (Family::Rust, "main") => is_function,
        (Family::C, "main" | "wmain" | "WinMain" | "wWinMain" | "DllMain") => is_function,
        (Family::Java, "main" | "premain" | "agentmain") => {
            is_function || symbol.kind == SymbolKind::Method
        }
        (Family::CSharp, "Main") | (Family::Swift, "main") => symbol.is_static,
        _ => false,
    }
}

pub(super) fn is_script(file: &SourceFile) -> bool {
    let stem = file.path.stem();
    file.path.extension().is_none()
        || match file.facts.language.family() {
            Family::Python => {
                stem == "__main__" || file.facts.words.iter().any(|it| it.text == "__main__")
            }
            Family::CSharp => stem == "Program",
            Family::Php => stem == "index",
            Family::Swift => stem == "main",
            _ => false,
        }
}

/// Whether a test runner finds this symbol of a test file by itself.
pub(super) fn is_collected(family: Family, symbol: &Symbol) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|it| symbol.name.starts_with(it));
    match family {
        Family::Go => {
            symbol.kind == SymbolKind::Function && starts(&["Test", "Benchmark", "Example", "Fuzz"])
        }
        Family::Java | Family::CSharp | Family::Php | Family::Ruby | Family::Swift => {
            symbol.visibility != kg_model::facts::Visibility::Private
        }
        Family::Python => !starts(&["_"]),
        _ => false,
    }
}

pub(super) fn may_be_registered(family: Family, symbol: &Symbol) -> bool {
    symbol.decorators.iter().any(|name| !lists(inert_decorators(family), last_part(name)))
}

pub(super) fn is_marked_override(symbol: &Symbol) -> bool {
    symbol.decorators.iter().any(|name| last_part(name).eq_ignore_ascii_case("override"))
        || symbol.signature.split(' ').any(|word| word == "override")
}

pub(super) fn is_called_by_runtime(family: Family, symbol: &Symbol) -> bool {
    let name = symbol.name.as_str();
    symbol.kind == SymbolKind::Constructor
        || is_dunder(family, name)
        || name.starts_with(['[', '@'])
        || is_operator(family, symbol)
        || lists(protocol_methods(family), name)
}

/// Whether syntax calls it without spelling its name.
pub(super) fn is_operator(family: Family, symbol: &Symbol) -> bool {
    let name = symbol.name.as_str();
    let is_sign = !name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let after_keyword = name.strip_prefix("operator");
    symbol.kind.is_function()
        && match family {
            Family::C | Family::CSharp => {
                is_sign
                    || after_keyword.is_some_and(|it| {
                        !it.starts_with(|c: char| c.is_alphanumeric() || c == '_')
                    })
            }
            Family::Java => symbol.signature.split(' ').any(|word| word == "operator"),
            Family::Php => name.starts_with("__"),
            Family::Ruby | Family::Swift => is_sign,
            _ => false,
        }
}

/// Whether other files get all that it declares by including it.
pub(super) fn is_header(path: &RepoPath) -> bool {
    path.extension().is_some_and(|it| it.starts_with(['h', 'H', 'i', 't']) || it == "cuh")
}

pub(super) fn is_dunder(family: Family, name: &str) -> bool {
    family == Family::Python && name.starts_with("__") && name.ends_with("__")
}

/// Whether the outside type `base` may call a member of this visibility.
pub(super) fn may_call_back(base: &str, is_public: bool) -> bool {
    let is_plain =
        lists(PLAIN_BASES, base) || base.ends_with("Error") || base.ends_with("Exception");
    !lists(EMPTY_BASES, base) && (is_public || !is_plain)
}

/// Whether a framework finds the file by its path, and uses what it exports.
pub(super) fn is_found_by_path(family: Family, path: &RepoPath) -> bool {
    let (folder, stem) = (path.folder(), path.stem());
    let is_below = |names: &[&str]| folder.as_str().split('/').any(|it| names.contains(&it));
    match family {
        Family::Script => {
            is_below(ROUTE_FOLDERS)
                || stem.starts_with('+')
                || stem.ends_with(".stories")
                || lists(SCRIPT_HOOK_FILES, stem)
                || is_below(&["app"]) && lists(APP_FILES, stem)
                || ["api", "server/api"]
                    .iter()
                    .any(|it| format!("{folder}/").starts_with(&format!("{it}/")))
        }
        Family::Python => {
            lists(PYTHON_HOOK_FILES, stem) || PYTHON_HOOK_FOLDERS.contains(&folder.file_name())
        }
        _ => false,
    }
}

/// Whether a platform finds this top-level symbol by its name.
pub(super) fn is_found_by_name(family: Family, name: &str) -> bool {
    family == Family::Python && (name == "lambda_handler" || name.starts_with("pytest_"))
}

/// Whether a folder or a file on the path says that it is not for importing from outside.
pub(super) fn is_internal(family: Family, path: &RepoPath) -> bool {
    let mut parts = path.as_str().split('/');
    match family {
        Family::Go => parts.any(|part| part == "internal"),
        Family::Python => parts.any(|part| part.starts_with('_') && !part.starts_with("__init__.")),
        _ => false,
    }
}

/// Whether the file only describes code that lies elsewhere.
pub(super) fn is_declaration_file(path: &RepoPath) -> bool {
    path.extension() == Some("pyi") || path.stem().ends_with(".d")
}
