//! The rules by which a language finds what a name means.

use kg_model::facts::{Expr, Literal, Projection};
use kg_model::{Family, Layout, SourceFile, SymbolKind};

use crate::modules::Modules;

/// The namespace that a name is looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    Type,
    Value,
    /// Where a method and a field may share a name.
    Method,
    Data,
    /// Anything that can be called: a function, or else a type or a value.
    Callable,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberOrder {
    /// C3, which `super` follows too.
    Linearised,
    ClassesFirst,
    Shallowest,
}

/// What becomes of a bare name that nothing in scope declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownNames {
    /// Every name of the project can be found, so this is not one.
    External,
    /// It may be a global of the platform, or come from a macro.
    ExternalWithoutNamesake,
    /// The standard types list every built-in name.
    Unresolved,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub(crate) modules: for<'a> fn(Family, &'a [SourceFile], &'a Layout) -> Box<dyn Modules + 'a>,
    pub(crate) standard_types: &'static str,

    /// The namespace of a name that is read, or with `true` called.
    pub want: fn(&Expr, bool) -> Want,
    pub is_type: fn(SymbolKind) -> bool,
    pub is_value: fn(SymbolKind) -> bool,
    pub class_scope: ClassScope,
    pub member_order: MemberOrder,
    /// Each assignment binds its name anew, and functions see names that are bound after them.
    pub reassigns: bool,
    /// Declarations of one name add up to one thing.
    pub merges_declarations: bool,
    /// Members can be assigned to any value, and functions can be constructors.
    pub extends_values: bool,
    /// Members come from `impl` blocks and through smart pointers, and paths start at types.
    pub has_traits: bool,
    pub has_implicit_interfaces: bool,
    /// A class is generic in the type variables that its bases mention.
    pub has_implicit_generics: bool,
    /// Overloads are separate functions, and the most specific one runs.
    pub overloads_by_type: bool,
    /// A method hides only the inherited ones with the same parameters.
    pub inherits_overloads: bool,
    /// `a[b]` is an index or generic arguments, by what `a` is.
    pub brackets_index: bool,
    /// Calling a type converts to it.
    pub calls_convert: bool,
    /// An import names an item, and depends on the file that declares it.
    pub imports_items: bool,
    /// A static call on a class that is declared nowhere may be passed on to an object of the project.
    pub has_facades: bool,
    /// Its manifests tell which imports leave the project, so others are unexplained.
    pub explains_imports: bool,
    /// Namespaces and types span files, through [`FileFacts::shared_scopes`].
    pub shares_namespaces: bool,
    /// A file sees the overloads that it includes, and they are defined apart from their declarations.
    pub has_includes: bool,
    /// Extensions add conformances, overloads and nested types to a type.
    pub extensions_add_bases: bool,
    /// Where the nearest function of a name does not take the arguments, a farther one may.
    pub tries_further_callees: bool,
    /// A bare name can be a member or an extension of [`protocol::RECEIVER`], or extend `this`.
    ///
    /// [`protocol::RECEIVER`]: kg_model::facts::protocol::RECEIVER
    pub has_implicit_receivers: bool,
    pub reads_getters: bool,
    /// Types have bases of the kind `Singleton`.
    pub has_singletons: bool,
    /// A type has only its static methods, and an instance only the others.
    pub separates_statics: bool,
    /// A parameter with a name takes only an argument with that label.
    pub labels_arguments: bool,
    /// The language has more rules for overloads than kg knows, so a tie is in doubt.
    pub doubts_ties: bool,
    /// Overloads may differ in the generic arguments of their parameters alone.
    pub compares_type_arguments: bool,
    /// Branches of several types have the type that all of them extend.
    pub joins_branches: bool,
    /// Generic arguments and a closure's result tell overloads apart, and an exact type wins.
    pub matches_exactly: bool,
    /// A property overrides its namesake, and a call of it calls what it holds.
    pub has_virtual_properties: bool,
    /// Whether an argument converts by itself. A type of the project is named by its kind.
    pub converts: fn(from: &str, to: &str) -> bool,
    pub unknown_names: UnknownNames,
    /// Outside code cannot return a type of the project without a cast.
    pub opaque_is_external: bool,

    pub literal: fn(Literal) -> &'static str,
    /// The type of arithmetic on operands of these standard types, where the language fixes it.
    pub operation: fn(&[Option<&str>]) -> Option<&'static str>,
    /// The type whose members every value has.
    pub root_type: &'static str,
    pub tuple_type: &'static str,
    pub future_type: &'static str,
    /// Names of modules that nothing can shadow.
    pub module_keywords: &'static [&'static str],
    /// Bases from outside that add no members.
    pub empty_bases: &'static [&'static str],
    /// Methods that run in the place of any member that a class lacks.
    pub catch_alls: &'static [&'static str],
    /// Members of the standard types that yield to an extension, since the language lacks them.
    pub hidden_members: &'static [&'static str],
    /// Each primitive with the class that wraps it.
    pub boxes: &'static [(&'static str, &'static str)],
    /// For a protocol, a method that provides it, and what is then taken from its result.
    pub protocol_methods: &'static [(&'static str, &'static str, Option<Projection>)],
}

impl Rules {
    /// A Rust macro is used as `name!` and declared as `name`. In Ruby the mark is a part of the name.
    pub fn declared_name<'n>(&self, used: &'n str) -> &'n str {
        if self.has_traits { used.trim_end_matches('!') } else { used }
    }

    /// What a language has unless it says otherwise.
    pub(crate) const fn plain(
        modules: for<'a> fn(Family, &'a [SourceFile], &'a Layout) -> Box<dyn Modules + 'a>,
        standard_types: &'static str,
        literal: fn(Literal) -> &'static str,
    ) -> Self {
        Self {
            modules,
            standard_types,
            want: |_, _| Want::Value,
            is_type: |kind| {
                kind.is_type() || matches!(kind, SymbolKind::Namespace | SymbolKind::Variant)
            },
            is_value: |_| true,
            class_scope: ClassScope::Hidden,
            member_order: MemberOrder::ClassesFirst,
            reassigns: false,
            merges_declarations: false,
            extends_values: false,
            has_traits: false,
            has_implicit_interfaces: false,
            has_implicit_generics: false,
            overloads_by_type: false,
            inherits_overloads: false,
            brackets_index: false,
            calls_convert: false,
            imports_items: false,
            explains_imports: false,
            has_facades: false,
            shares_namespaces: false,
            has_includes: false,
            extensions_add_bases: false,
            tries_further_callees: false,
            has_implicit_receivers: false,
            reads_getters: false,
            has_singletons: false,
            separates_statics: false,
            labels_arguments: false,
            doubts_ties: false,
            compares_type_arguments: false,
            joins_branches: false,
            matches_exactly: false,
            has_virtual_properties: false,
            converts: |_, _| false,
            unknown_names: UnknownNames::ExternalWithoutNamesake,
            opaque_is_external: false,
            literal,
            operation: |_| None,
            root_type: "Object",
            tuple_type: "tuple",
            future_type: "Future",
            module_keywords: &[],
            empty_bases: &[],
            catch_alls: &[],
            hidden_members: &[],
            boxes: &[],
            protocol_methods: &[],
        }
    }
}
