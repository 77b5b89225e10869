//! What liveness asks of a language.

use kg_model::facts::Visibility;
use kg_model::{Layout, RepoPath, SourceFile, Symbol, SymbolIx, SymbolKind};

use crate::conventions::{ends_with_any, last_part, lists};

/// What keeps code alive in a family of languages. A hook that returns `None` leaves the answer
/// to the rule that all languages share.
pub struct DeadCode {
    /// Decorators, annotations and attributes that register nothing, by their last name.
    pub inert_decorators: &'static str,
    pub is_main: fn(&Symbol) -> bool,
    /// Whether the file is there to be run. One without an extension always is.
    pub is_script: fn(&SourceFile) -> bool,
    /// Whether a framework finds the file by its path, and uses what it exports.
    pub is_found_by_path: fn(&RepoPath) -> bool,
    /// Whether a platform finds a top-level symbol by this name.
    pub is_found_by_name: fn(&str) -> bool,
    /// Whether the path says that the file is not for importing from outside.
    pub is_internal: fn(&RepoPath) -> bool,
    /// Whether the file only describes code that lies elsewhere.
    pub is_declaration_file: fn(&RepoPath) -> bool,
    /// Whether a runner may use what a test file exports.
    pub test_files_export: bool,
    pub library: Library,
    /// Whether the public API starts at this symbol or module of a library's file, given whether it
    /// is at the top level.
    pub is_public_api: fn(&Symbol, bool) -> bool,
    pub offered: Offered,
    /// Whether a re-export belongs to the module around it rather than to its file.
    pub reexports_from_inline_modules: bool,
    /// Whether something that is no member of a type goes with the code around it.
    pub is_inline: fn(&Placed) -> Option<bool>,
    /// Whether `x = f()` calls `f` although nothing reads `x`.
    pub initialisers_run: bool,
    /// Whether a declaration can be a value, as in `register(class A {})`.
    pub has_declaration_expressions: bool,
    /// Whether a top-level block such as `declare global { … }` adds to declarations elsewhere.
    pub has_global_blocks: bool,
    /// Whether a file may declare a name twice, so that a use names only one of the two.
    pub allows_redeclaration: bool,
    /// Whether the member is needed for as long as its holder is.
    pub is_part: fn(&Member) -> Option<bool>,
    /// Whether outside code may call this public member of a type that nothing registers.
    pub is_called_from_outside: fn(&Member) -> bool,
    /// Whether a type has members of its bases that those do not offer by themselves.
    pub inherits_members: bool,
    pub overrides_private_members: bool,
    /// Whether an outside base of such a symbol may call its methods.
    pub can_have_hooks: fn(SymbolKind) -> bool,
    /// Whether no outside base can call the method, given whether it is public.
    pub is_sealed: fn(&Symbol, bool) -> bool,
    /// Outside types whose only hooks are called by the runtime, or have public names.
    pub plain_bases: &'static str,
    /// Outside types that have no hooks at all.
    pub empty_bases: &'static str,
    /// Whether any namesake may stand in for a member, given its parent and the parent's outside
    /// bases.
    pub is_structural: fn(&Symbol, &Symbol, &[&str]) -> bool,
    /// The ordinary names that mean the method's own object, where fields have no types.
    pub receiver_names: &'static [&'static str],
    pub lookups: Lookups,
    /// Functions that list the members of a type.
    pub reflectors: &'static [&'static str],
    /// Functions that give a reflector the type of their caller.
    pub own_class_getters: &'static [&'static str],
    /// The dotted path by which a string can name a file.
    pub dotted_module: Option<fn(&RepoPath) -> String>,
    /// Functions that import a module whose name is computed.
    pub importers: &'static [&'static str],
    /// Whether a module that is used as a value shows even what it does not export.
    pub modules_expose_all: bool,
    /// Whether `import("./a")` gives the whole module as a value.
    pub deferred_imports_escape: bool,
}

impl DeadCode {
    pub fn may_be_registered(&self, symbol: &Symbol) -> bool {
        self.registering_decorators(symbol).next().is_some()
    }

    /// The last names of the symbol's decorators, without those that the language knows to be inert.
    pub fn registering_decorators<'s>(&self, symbol: &'s Symbol) -> impl Iterator<Item = &'s str> {
        let names = symbol.decorators.iter().map(|name| last_part(name));
        names.filter(|name| !lists(self.inert_decorators, name))
    }

    /// Whether the outside type `base` may call a member of this visibility.
    pub fn may_call_back(&self, base: &str, is_public: bool) -> bool {
        let is_plain =
            lists(self.plain_bases, base) || ends_with_any(base, &["Error", "Exception"]);
        !lists(self.empty_bases, base) && (is_public || !is_plain)
    }
}

/// How kg tells that a file is part of a package that others import.
#[derive(Clone, Copy)]
pub enum Library {
    /// The file itself or a manifest says so.
    Declared(fn(&SourceFile, &Layout) -> bool),
    /// It lies beside or below the root file of a library. Such a root is never run.
    BelowRoots,
    /// No source file of the family has a `main`.
    UnlessProgram,
}

/// What a file offers on purpose, though it is not known to be part of a public API.
#[derive(Clone, Copy)]
pub enum Offered {
    Nothing,
    /// What it lists as its exports.
    Exports,
    /// The top-level symbols that the function accepts.
    TopLevel(fn(&RepoPath, &Symbol) -> bool),
    /// The same, but in a program only what a framework may discover, and what the file lists.
    UnlessProgram(fn(&Symbol) -> bool),
}

/// Where a string may be only the start of a member's name, as in `"visit_" + kind`.
#[derive(Clone, Copy)]
pub enum Lookups {
    Anywhere,
    /// In a file that calls one of these functions.
    Through(&'static [&'static str]),
}

/// A symbol that no type owns.
pub struct Placed<'a> {
    pub symbol: &'a Symbol,
    pub parent: &'a Symbol,
    /// Whether it overrides something in the project.
    pub overrides: bool,
    pub is_test: bool,
}

pub struct Member<'a> {
    pub symbol: &'a Symbol,
    pub holder: &'a Symbol,
    pub is_in_library: bool,
    /// Whether a framework shows its file to be part of an application.
    pub is_in_application: bool,
    /// Whether the holder is declared inside a function.
    pub is_holder_local: bool,
    /// Whether it is the only member of its holder that passes a test.
    pub is_only: &'a dyn Fn(SymbolTest) -> bool,
}

pub type SymbolTest = fn(&Symbol) -> bool;

/// Every symbol of an outlined language is an entry, so none of these answers can make code look dead.
pub(crate) static OUTLINED: DeadCode = DeadCode {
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
    offered: Offered::Nothing,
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

pub(crate) fn is_exported_at_top(symbol: &Symbol, is_top_level: bool) -> bool {
    is_top_level && symbol.is_exported()
}

pub(crate) fn is_top_level_function(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Function && symbol.parent == Some(SymbolIx::MODULE)
}
