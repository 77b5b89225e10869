//! What differs between languages: how modules map to files, a table of rules, and the standard
//! types. The engine never asks which language it is in.

mod c;
mod csharp;
mod go;
mod java;
mod kotlin;
mod node;
mod outlined;
mod paths;
mod php;
mod python;
mod ruby;
mod rust;
mod script;
mod swift;

use std::sync::OnceLock;

use kg_model::facts::{Expr, Literal, Meaning, Projection, ScopeIx};
use kg_model::layout::Using;
use kg_model::liveness::Entrance;
use kg_model::preprocessor::Setting;
use kg_model::{Family, FileFacts, FileIx, Language, Layout, Name, SourceFile, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::paths::shared_folders;
use super::reads::{self, Topic};
use super::standard;
use super::value::{BindingRef, ExprRef, In, Module};

pub(super) fn rules(family: Family) -> &'static Rules {
    match family {
        Family::Go => &go::RULES,
        Family::Java => &java::RULES,
        Family::Python => &python::RULES,
        Family::Rust => &rust::RULES,
        Family::Script => &script::RULES,
        Family::C => &c::RULES,
        Family::CSharp => &csharp::RULES,
        Family::Php => &php::RULES,
        Family::Ruby => &ruby::RULES,
        Family::Swift => &swift::RULES,
        _ => outlined::rules(family),
    }
}

/// Those of its family, unless it has its own.
pub(super) fn rules_of(language: Language) -> &'static Rules {
    if language == Language::Kotlin { &kotlin::RULES } else { rules(language.family()) }
}

pub(super) fn modules<'a>(
    family: Family,
    files: &'a [SourceFile],
    layout: &'a Layout,
) -> Box<dyn Modules + 'a> {
    (rules(family).modules)(family, files, layout)
}

pub(super) fn standard_types(family: Family) -> &'static FileFacts {
    static PARSED: [OnceLock<FileFacts>; Family::ALL.len()] =
        [const { OnceLock::new() }; Family::ALL.len()];
    let rules = rules(family);
    PARSED[family as usize].get_or_init(|| {
        let mut languages = Language::ALL.iter().copied();
        let language = languages.find(|it| it.family() == family).filter(|_| !family.is_resolved());
        standard::parse(language.unwrap_or(rules.language), rules.standard_types)
    })
}

pub(super) fn files_of(
    family: Family,
    files: &[SourceFile],
) -> impl Iterator<Item = (FileIx, &SourceFile)> {
    let numbered = files.iter().enumerate().map(|(index, file)| (FileIx::new(index), file));
    numbered.filter(move |(_, file)| file.facts.language.family() == family)
}

/// The names in a `.modules` file, which lists a standard library.
fn standard_modules(list: &'static str) -> FxHashSet<&'static str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

/// How a language's modules map to files.
pub(super) trait Modules: Send + Sync {
    /// The module that an import in `from` spells.
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported;

    /// As [`Self::resolve`], where the form of the import at `at` matters too.
    fn resolve_at(&self, at: ExprRef, specifier: &str) -> Imported {
        self.resolve(at.0, specifier)
    }

    /// Whether a path that starts with this undeclared name most likely means a dependency.
    fn may_name_dependency(&self, _name: &str) -> bool {
        false
    }

    /// Which of the file's imports its compiler leaves out of the program.
    fn erasure(&self, _file: FileIx) -> Erasure {
        Erasure::Never
    }

    /// The dependency that an import of this path names, if it leaves the project.
    fn package_name(&self, segments: &[&str]) -> Option<Name>;

    fn submodule(&self, _parent: Module, _name: &str) -> Option<Imported> {
        None
    }

    /// A module that is in scope without a declaration.
    fn ambient(&self, _inside: Module, _name: &str) -> Option<Imported> {
        None
    }

    /// The module that a path may start from when nothing else has its first name.
    fn implicit_root(&self, _inside: Module) -> Option<Module> {
        None
    }

    /// The file of a `mod name;`.
    fn declared_module(&self, _declaration: ExprRef) -> Option<Module> {
        None
    }

    /// What other files declare that `file` sees without an import, nearest first.
    fn siblings(&self, _file: FileIx, _name: &str) -> Vec<BindingRef> {
        Vec::new()
    }

    fn package_members(&self, _package: Module, _from: FileIx, _name: &str) -> Vec<BindingRef> {
        Vec::new()
    }

    fn package_files(&self, _package: Module) -> &[FileIx] {
        &[]
    }

    /// What an import without a name of its own is called.
    fn implicit_name(&self, _from: FileIx, specifier: &str) -> Name {
        specifier.into()
    }

    fn glob_access(&self, _importer: Module, _source: Module, _name: &str) -> Access {
        Access::All
    }

    /// Whether a default build leaves the whole file out.
    fn is_dormant(&self, _file: FileIx) -> bool {
        false
    }

    /// The `-D` and `-U` flags with which the file is compiled.
    fn macro_flags(&self, _file: FileIx) -> &[Setting] {
        &[]
    }

    /// The files whose file-local symbols and aliases `file` sees. Their other symbols come first too.
    fn sight(&self, _file: FileIx) -> FxHashSet<FileIx> {
        FxHashSet::default()
    }

    /// Whether, for code in `from`, what `file` declares yields to a namesake that is farther away.
    fn is_second_choice(&self, _file: FileIx, _from: FileIx) -> bool {
        false
    }

    /// What a manifest brings into `file`.
    fn usings(&self, _file: FileIx) -> &[Using] {
        &[]
    }

    /// Stands for what it learnt from facts when it was built, other than each file's package,
    /// dormancy and declarations. Facts that it reads later it must [note](reads::note_file).
    fn frame(&self) -> u64 {
        0
    }

    /// The files that manifests offer to the outside.
    fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        Vec::new()
    }

    /// The files whose top-level code runs when `file` is imported.
    fn loaded_with(&self, file: FileIx) -> Vec<FileIx> {
        vec![file]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Imported {
    Module(Module),
    /// The standard library or a declared dependency has it.
    External,
    /// It is not found in the project, and nothing says that it comes from outside.
    Unexplained,
    /// It should be in the project, and is not.
    Missing,
}

impl Imported {
    /// For a module that is not found in the project.
    fn outside(is_explained: bool) -> Self {
        if is_explained { Self::External } else { Self::Unexplained }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Erasure {
    Never,
    /// Those whose names are used only as types.
    Types,
    /// The same, but a decorated declaration uses the classes in its signature as values.
    UndecoratedTypes,
}

/// How much of a module a glob import takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    None,
    Public,
    All,
}

/// The namespace that a name is looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Want {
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
pub(super) enum ClassScope {
    Hidden,
    /// In the class's own statements, but not in its methods.
    OwnBodyOnly,
    Inherited,
    /// Never a method: what the types around it declare, then what the innermost inherits.
    Constants,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberOrder {
    /// C3, which `super` follows too.
    Linearised,
    ClassesFirst,
    Shallowest,
}

/// What becomes of a bare name that nothing in scope declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnknownNames {
    /// Every name of the project can be found, so this is not one.
    External,
    /// It may be a global of the platform, or come from a macro.
    ExternalWithoutNamesake,
    /// The standard types list every built-in name.
    Unresolved,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    language: Language,
    modules: for<'a> fn(Family, &'a [SourceFile], &'a Layout) -> Box<dyn Modules + 'a>,
    standard_types: &'static str,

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
    /// Its manifests tell which imports leave the project, so others are [`Imported::Unexplained`].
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
    const fn plain(
        language: Language,
        modules: for<'a> fn(Family, &'a [SourceFile], &'a Layout) -> Box<dyn Modules + 'a>,
        standard_types: &'static str,
        literal: fn(Literal) -> &'static str,
    ) -> Self {
        Self {
            language,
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

/// The top-level symbols of several files, as one namespace.
#[derive(Default)]
struct Package<'a> {
    files: Vec<FileIx>,
    members: FxHashMap<&'a str, Vec<BindingRef>>,
}

impl<'a> Package<'a> {
    fn add(
        &mut self,
        file: FileIx,
        facts: &'a FileFacts,
        is_wanted: impl Fn(&kg_model::facts::Binding) -> bool,
    ) {
        self.files.push(file);
        for (index, binding) in facts.bindings.iter().enumerate() {
            if matches!(binding.meaning, Meaning::Symbol(_)) && is_wanted(binding) {
                self.members
                    .entry(&binding.name)
                    .or_default()
                    .push(In(file, kg_model::facts::BindingIx::new(index)));
            }
        }
    }

    fn add_top_level(&mut self, file: FileIx, facts: &'a FileFacts) {
        self.add(file, facts, |binding| binding.scope == ScopeIx::FILE);
    }

    /// Where several files declare the name, the default build's comes first, then the nearest.
    fn members(&self, files: &[SourceFile], from: FileIx, name: &str) -> Vec<BindingRef> {
        let mut found = self.members.get(name).cloned().unwrap_or_default();
        Topic::of_name(name).note();
        found.iter().for_each(|&In(file, _)| reads::note_file(file));
        let folders = |file: FileIx| files[file.index()].path.as_str().split('/');
        found.sort_by_key(|&In(file, binding)| {
            let shared = folders(file).zip(folders(from)).take_while(|(a, b)| a == b).count();
            (files[file.index()].facts[binding].dormant, std::cmp::Reverse(shared))
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use kg_model::facts::Expr;

    use super::*;

    /// A misspelt name would silently count as a foreign type.
    #[test]
    fn standard_types_name_only_each_other() {
        for &family in Family::ALL {
            let facts = standard_types(family);
            let is_declared = |name: &str| {
                facts.bindings.iter().any(|b| b.scope == ScopeIx::FILE && b.name == name)
            };
            let missing: Vec<_> = facts
                .exprs
                .iter()
                .filter_map(|expr| match expr {
                    Expr::Builtin(name)
                        if name != kg_model::facts::protocol::OPAQUE
                            && name != "class"
                            && !is_declared(name) =>
                    {
                        Some(name)
                    }
                    _ => None,
                })
                .collect();
            assert_eq!(missing, Vec::<&Name>::new(), "in {family}");
        }
    }
}
