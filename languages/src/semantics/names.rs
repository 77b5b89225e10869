//! How a bare name is found.

#[derive(Clone, Copy)]
pub struct NameLookup {
    /// Tried in each scope, from the innermost outwards.
    pub in_scope: &'static [ScopeStep],
    /// Tried when no scope has the name.
    pub global: &'static [GlobalStep],
    pub unknown: UnknownNames,
    pub class_scope: ClassScope,
    pub module_scope: ModuleScope,
    pub shared_scopes: SharedScopes,
    pub receivers: Receivers,
    pub binding: NameBinding,
    pub types_and_values: TypesAndValues,
    pub qualifier: Qualifier,
    /// Names of modules that nothing can shadow.
    pub module_keywords: &'static [&'static str],
    /// What follows a macro's name where it is used, but not where it is declared: `vec!`.
    pub macro_mark: Option<char>,
}

impl NameLookup {
    pub fn is_macro(&self, used: &str) -> bool {
        self.macro_mark.is_some_and(|mark| used.ends_with(mark))
    }

    /// The name under which what is `used` was declared.
    pub fn declared_name<'n>(&self, used: &'n str) -> &'n str {
        self.macro_mark.map_or(used, |mark| used.trim_end_matches(mark))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeStep {
    /// In a block of a namespace, what any file declares there. No later step is tried in it.
    SharedNamespace,
    /// What the scope itself declares or imports.
    Bindings,
    /// As `Bindings`, with what other blocks of the namespace export:
    /// `namespace A { export const x = 1 } namespace A { x }`.
    MergedBindings,
    /// At the top of a file, what the other files of its package declare.
    Siblings,
    /// What a wildcard brings: `use shapes::*`.
    Globs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GlobalStep {
    /// A module that needs no import: `std` in `std::mem::swap`.
    AmbientModule,
    /// The language's own types and functions.
    Standard,
    /// The top-level names of files that are not modules.
    ScriptGlobals,
    /// A path may start at the root module without saying so: `use shapes::Disc`.
    ImplicitRoot,
}

/// What becomes of a bare name that no step finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownNames {
    /// Every name of the project can be found, so this is not one.
    External,
    /// It may be a global of the platform, or come from a macro.
    ExternalWithoutNamesake,
    /// The standard types list every built-in name.
    Unresolved,
}

/// Whether a bare name can mean a member of the type around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassScope {
    Hidden,
    /// In the class's own statements, but not in its methods.
    OwnBodyOnly,
    Inherited,
    /// Never a method: what the types around it declare, then what the innermost inherits.
    Constants,
}

/// What a module sees of the module that it is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModuleScope {
    Nested,
    /// Only macros: in `fn f() {} mod a { fn g() { f() } }`, `f` is not found.
    Closed,
}

/// Which scopes span files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SharedScopes {
    None,
    /// Namespaces and partial types do, and every file sees all of them.
    Namespaces,
    /// As `Namespaces`, but a file sees the overloads that it includes, and a use of a declaration
    /// such as `int area();` leads to its definition.
    Headers,
    /// Declarations of one name add up to one thing: `interface A {} namespace A {}`.
    MergedDeclarations,
}

impl SharedScopes {
    /// Whether a namespace is a module of its own, which belongs to no file.
    pub fn are_modules(self) -> bool {
        matches!(self, Self::Namespaces | Self::Headers)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receivers {
    Written,
    /// A lambda may bring one, and its extensions count too: `with(list) { first() }`.
    Implicit,
}

/// What a second binding of a name in one scope does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameBinding {
    /// It hides the first from there on.
    Shadowing,
    /// As `Shadowing`, but functions are overloads wherever they stand: `fun f() {} fun f(x: Int) {}`.
    Overloading,
    /// It replaces the first when it runs, so a function also sees names that are bound after it:
    /// `def f(): return g()` and then `def g(): ...`.
    Assignment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypesAndValues {
    /// A name that is not found as a type may be a variable that holds one: `kind = Disc; kind()`.
    Overlap,
    /// Neither hides the other: `mod parse; fn parse() {}`.
    Apart,
}

/// How the `a` of `a::b` is looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Qualifier {
    Type,
    /// It may also be a variable: `list::add`.
    Value,
}
