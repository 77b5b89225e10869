//! The names and paths to which a family of languages gives a meaning.

use kg_model::occurrence::is_in_word;
use kg_model::{Symbol, SymbolKind};

/// What a file's path says of its role.
pub(crate) struct PathConventions {
    /// From the file's stem and its folders.
    pub is_test: fn(&str, &[&str]) -> bool,
    /// From the file's stem.
    pub is_config: fn(&str) -> bool,
    /// From the file's folders.
    pub source_set: fn(&[&str]) -> Option<SourceSet>,
}

/// A folder of a build, such as `src/main`, below which folders spell a package and say nothing of roles.
#[derive(Clone, Copy)]
pub(crate) struct SourceSet {
    /// How many folders lead to it, its own included.
    pub depth: usize,
    pub is_test: bool,
}

/// What runs without a call that spells its name. It decides the flags `operator` and
/// `runtime_called`.
pub(crate) struct Runtime {
    /// From a function's name.
    pub is_operator: fn(&str) -> bool,
    /// Methods that the language, or any number of libraries, call on whatever has them.
    pub methods: &'static str,
}

/// How a word that no edge explains can mean a symbol.
pub struct Names {
    /// Whether the compiler binds nearly every use.
    pub is_static: bool,
    /// Whether a running program can find the symbol by a string.
    pub can_be_looked_up: fn(Named) -> bool,
    /// Whether a template reaches only what can be looked up.
    pub templates_look_up: bool,
    /// Whether `title` in a template may call `getTitle`.
    pub has_accessors: bool,
    /// Whether a method of this name is assigned to like a field.
    pub is_setter: fn(&str) -> bool,
    /// Whether functions and classes are found in any letter case.
    pub ignores_case: bool,
    pub privacy: PrivateScope,
}

/// A symbol that a string may name.
#[derive(Clone, Copy)]
pub struct Named {
    pub is_exported: bool,
    pub is_member: bool,
    pub is_data: bool,
}

/// From where a private function can be called.
#[derive(Clone, Copy)]
pub enum PrivateScope {
    /// Other files may have ways to reach it.
    Open,
    File,
    /// Its module and those inside it. A macro's body runs where it is used, and the macro
    /// `includer` pastes another file into a module.
    LeafModule {
        includer: &'static str,
    },
}

/// How declarations relate to each other and to their files.
pub struct Structure {
    /// Whether the files of a folder see each other's names without an import.
    pub package_is_folder: bool,
    /// Whether namesakes in one folder are one symbol, written once for each platform.
    pub has_build_variants: bool,
    /// Whether another file may hold a prototype, a description or a part of such a symbol.
    pub may_be_redeclared: fn(SymbolKind) -> bool,
    pub comments: LineComments,
}

/// How a line that holds only a comment is told from code.
#[derive(Clone, Copy)]
pub enum LineComments {
    /// kg takes every line for code.
    Unknown,
    Hash,
    /// `//` and `/* */`. A line that starts with one of `directives` is code.
    Slashes {
        directives: &'static [&'static str],
    },
}

/// Whether `name` is one of the words of `list`.
pub(crate) fn lists(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

pub(crate) fn has_decorator(symbol: &Symbol, names: &str) -> bool {
    symbol.decorators.iter().any(|it| lists(names, last_part(it)))
}

pub(crate) fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

pub(crate) fn ends_with_any(name: &str, ends: &[&str]) -> bool {
    ends.iter().any(|end| name.ends_with(end))
}

/// As `+`, `[]` and `~Buffer` are.
pub(crate) fn is_sign(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// A sign, or a name such as `operator+` and `operator bool`.
pub(crate) fn is_operator_name(name: &str) -> bool {
    is_sign(name) || name.strip_prefix("operator").is_some_and(|it| !it.starts_with(is_in_word))
}
