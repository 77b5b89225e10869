//! The checkout, indexed for look-ups. It is built once, and shared by every thread.

use std::ops::Index;
use std::sync::OnceLock;

use kg_languages::modules::builds::{ExcludingMacros, Inactive};
use kg_languages::modules::reads::{self, DependencyKey};
use kg_languages::modules::{BindingRef, ExprRef, In, Module, Modules, ScopeRef};
use kg_languages::semantics::{Conformance, Semantics, SharedScopes, UntypedParameters};
use kg_languages::{HasSpec, families, main_language, modules};
use kg_model::facts::{
    Binding, BindingIx, Callable, CallableIx, Expr, Glob, Meaning, Scope, ScopeIx,
};
use kg_model::liveness::Entrance;
use kg_model::{
    Family, FileFacts, FileIx, Layout, Role, SourceFile, Symbol, SymbolIx, SymbolKind, SymbolRef,
    node_key,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::variables::ParameterIndex;
use super::framework::active::ActiveFrameworks;
use super::framework::provided::ProvidedTable;
use super::framework::spots::SiteIndex;
use super::namespaces::Namespaces;

pub(super) struct World<'a> {
    pub files: &'a [SourceFile],
    /// The project's files, then the standard types of each family that it uses.
    facts: Vec<&'a FileFacts>,
    /// Built on first use, since relinking after an edit needs few.
    indexes: Vec<OnceLock<FileIndex>>,
    macros: ExcludingMacros<'a>,
    families: FxHashMap<Family, Dialect<'a>>,
    pub layout: &'a Layout,
    pub frameworks: &'a ActiveFrameworks,
    /// Set once every file has said what it provides.
    pub provided: OnceLock<ProvidedTable>,
    sites: Vec<OnceLock<SiteIndex>>,
    /// See [`Self::definitions_named`].
    definitions: OnceLock<FxHashMap<NameHash, Vec<SymbolRef>>>,
    parameters: Vec<OnceLock<ParameterIndex>>,
}

/// What a family of languages adds to the one engine.
pub(super) struct Dialect<'a> {
    semantics: &'static Semantics,
    pub modules: Box<dyn Modules + 'a>,
    /// Empty unless the language has scopes that span files.
    pub namespaces: Namespaces<'a>,
    pub standard: FileIx,
    /// Every name that a symbol of the project has.
    names: FxHashSet<&'a str>,
    /// Those that a function has, where untyped parameters are followed.
    function_names: FxHashSet<&'a str>,
    /// The project's methods by name, where only one has the name.
    only_methods: FxHashMap<&'a str, Option<SymbolRef>>,
    /// All of the project's methods by name. Few checkouts need this, so it is built on first use.
    methods: OnceLock<FxHashMap<NameHash, Vec<SymbolRef>>>,
    /// Those of these names that the types of a framework have too.
    shared_with_frameworks: FxHashSet<&'a str>,
}

struct FileIndex {
    inactive: Inactive,
    /// By scope and then by name, each name's in order of preference.
    sorted: Vec<BindingIx>,
    /// Where the bindings of a scope and a name are in `sorted`.
    groups: FxHashMap<(ScopeIx, NameHash), (u32, u32)>,
    /// The names that the file declares or imports, where traits must be in scope.
    visible: FxHashSet<NameHash>,
}

/// Stands for a name. At 64 bits, two in one scope do not collide.
type NameHash = i64;

impl<'a> World<'a> {
    pub fn new(
        files: &'a [SourceFile],
        layout: &'a Layout,
        frameworks: &'a ActiveFrameworks,
    ) -> Self {
        let mut used: Vec<_> = files.iter().map(|file| file.facts.language.family()).collect();
        used.sort();
        used.dedup();
        let dialect = |(index, &family): (usize, &Family)| {
            let standard = (FileIx::new(files.len() + index), frameworks.standard_types(family));
            (family, Dialect::new(family, files, layout, standard))
        };
        let families: FxHashMap<_, _> = used.par_iter().enumerate().map(dialect).collect();
        let macros = ExcludingMacros::new(files);
        let standard = used.iter().map(|&family| frameworks.standard_types(family));
        let all: Vec<_> = files.iter().map(|file| &file.facts).chain(standard).collect();
        let indexes = all.iter().map(|_| OnceLock::new()).collect();
        let (provided, sites) = (OnceLock::new(), all.iter().map(|_| OnceLock::new()).collect());
        let parameters = all.iter().map(|_| OnceLock::new()).collect();
        Self {
            files,
            facts: all,
            indexes,
            macros,
            families,
            layout,
            frameworks,
            provided,
            sites,
            definitions: OnceLock::new(),
            parameters,
        }
    }

    /// A hash of all that a look-up can learn without reading a file or noting a dependency key.
    pub fn global_fingerprint(&self) -> u64 {
        let files = self.files.iter().map(|it| {
            let FileFacts { language, package, facade, inactive, .. } = &it.facts;
            (&it.path, it.role, language, package, facade, inactive)
        });
        let modules = self
            .families
            .values()
            .map(|it| (it.modules.global_fingerprint(), it.namespaces.fingerprint()));
        let modules = reads::fingerprint_of_set(modules);
        let (macros, frameworks) = (self.macros.fingerprint(), self.frameworks.fingerprint());
        reads::fingerprint(&(Vec::from_iter(files), self.layout, macros, modules, frameworks))
    }

    pub fn facts(&self, file: FileIx) -> &'a FileFacts {
        reads::note_file(file);
        self.facts[file.index()]
    }

    fn file_index(&self, file: FileIx) -> &FileIndex {
        let facts = self.facts(file);
        self.indexes[file.index()].get_or_init(|| {
            let inactive =
                self.inactive_by_flags(file).unwrap_or_else(|| self.macros.inactive(facts));
            FileIndex::new(file, facts, self.dialect(file), inactive)
        })
    }

    pub fn sites(&self, file: FileIx) -> &SiteIndex {
        let facts = self.facts(file);
        self.sites[file.index()].get_or_init(|| SiteIndex::of(facts))
    }

    pub fn parameters(&self, file: FileIx) -> &ParameterIndex {
        let facts = self.facts(file);
        self.parameters[file.index()].get_or_init(|| ParameterIndex::of(file, facts))
    }

    /// What the file's compiler flags leave out, where it has any.
    pub fn inactive_by_flags(&self, file: FileIx) -> Option<Inactive> {
        Inactive::with_flags(self.facts(file), self.dialect(file).modules.macro_flags(file))
    }

    pub fn dialect(&self, file: FileIx) -> &Dialect<'a> {
        &self.families[&self.facts(file).language.family()]
    }

    pub fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        let dialects = families().filter_map(|family| self.families.get(&family));
        dialects.flat_map(|dialect| dialect.modules.entrances()).collect()
    }

    /// The classes, functions and variables of this name outside tests, where objects are built up
    /// without declarations. A name that many have gives none.
    pub fn definitions_named(&self, name: &str) -> &[SymbolRef] {
        use SymbolKind::{Class, Constant, Function, Variable};
        const MAX_NAMESAKES: usize = 64;
        let definitions = self.definitions.get_or_init(|| {
            let mut definitions = FxHashMap::<_, Vec<_>>::default();
            let files = self.files.iter().enumerate().filter(|(_, it)| {
                it.role != Role::Test && it.facts.language.spec().dialect.has_open_objects
            });
            for (file, source) in files {
                for (index, it) in source.facts.symbols.iter().enumerate() {
                    if matches!(it.kind, Class | Function | Constant | Variable) {
                        let symbol =
                            SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(index) };
                        definitions.entry(node_key(&it.name)).or_default().push(symbol);
                    }
                }
            }
            definitions
        });
        DependencyKey::of_name(name).note();
        let found = definitions.get(&node_key(name)).map_or(&[][..], Vec::as_slice);
        found.iter().take(MAX_NAMESAKES + 1).for_each(|it| reads::note_file(it.file));
        if found.len() > MAX_NAMESAKES { &[] } else { found }
    }

    pub fn is_project(&self, symbol: SymbolRef) -> bool {
        symbol.file.index() < self.files.len()
    }

    /// Whether a framework's `.types` declares it. Those follow the language's own.
    pub fn is_of_framework(&self, symbol: SymbolRef) -> bool {
        let own = || modules::standard_types(self.facts(symbol.file).language.family());
        !self.is_project(symbol) && symbol.symbol.index() >= own().symbols.len()
    }

    /// The bindings of `name` in `scope`, the latest to begin first.
    pub fn bindings(
        &self,
        In(file, scope): ScopeRef,
        name: &str,
    ) -> impl Iterator<Item = BindingRef> + Clone + use<'_> {
        let index = self.file_index(file);
        let (start, end) = index.groups.get(&(scope, node_key(name))).copied().unwrap_or_default();
        index.sorted[start as usize..end as usize].iter().map(move |&binding| In(file, binding))
    }

    pub fn bindings_of(&self, In(file, scope): ScopeRef) -> impl Iterator<Item = BindingRef> {
        let (facts, sorted) = (self.facts(file), &self.file_index(file).sorted);
        let later =
            sorted[sorted.partition_point(|&binding| facts[binding].scope < scope)..].iter();
        later
            .take_while(move |&&binding| facts[binding].scope == scope)
            .map(move |&binding| In(file, binding))
    }

    pub fn globs(&self, In(file, scope): ScopeRef) -> impl Iterator<Item = &'a Glob> + use<'a> {
        self.facts(file).globs.iter().filter(move |glob| glob.scope == scope)
    }

    /// Whether `file` declares or imports something called `name`, in any of its scopes.
    pub fn mentions(&self, file: FileIx, name: &str) -> bool {
        self.file_index(file).visible.contains(&node_key(name))
    }

    /// Whether a default build leaves the binding out.
    pub fn is_inactive(&self, In(file, binding): BindingRef) -> bool {
        self.file_index(file).inactive.has_binding(binding)
            || self.dialect(file).modules.is_inactive(file)
    }

    pub fn is_inactive_at(&self, file: FileIx, line: u32) -> bool {
        self.file_index(file).inactive.has_line(line)
    }

    pub fn members(&self, symbol: SymbolRef) -> Option<ScopeRef> {
        self[symbol].members.map(|scope| In(symbol.file, scope))
    }

    pub fn parent(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        self[symbol].parent.map(|parent| SymbolRef { symbol: parent, ..symbol })
    }

    pub fn symbols(&self, file: FileIx) -> impl Iterator<Item = SymbolRef> + use<> {
        (0..self.facts(file).symbols.len())
            .map(move |index| SymbolRef { file, symbol: SymbolIx::new(index) })
    }

    /// The methods of this name in the family of `file`, unless there are more than `most`.
    pub fn methods_named(&self, file: FileIx, name: &str, most: usize) -> &[SymbolRef] {
        let family = self.facts(file).language.family();
        let methods = self.dialect(file).methods.get_or_init(|| {
            let mut methods = FxHashMap::<_, Vec<_>>::default();
            for (file, source) in modules::files_of(family, self.files) {
                let symbols = source.facts.symbols.iter().enumerate();
                for (index, method) in symbols.filter(|it| it.1.kind == SymbolKind::Method) {
                    let symbol = SymbolRef { file, symbol: SymbolIx::new(index) };
                    methods.entry(node_key(&method.name)).or_default().push(symbol);
                }
            }
            methods
        });
        DependencyKey::of_name(name).note();
        methods.get(&node_key(name)).filter(|it| it.len() <= most).map_or(&[], Vec::as_slice)
    }

    /// The scope whose bindings an importer sees.
    pub fn exports(&self, module: Module) -> Option<ScopeRef> {
        match module {
            Module::File(file) => Some(In(file, self.facts(file).exports)),
            Module::Inline(scope) => Some(scope),
            Module::Package(_) => None,
        }
    }
}

impl<'a> Dialect<'a> {
    fn new(
        family: Family,
        files: &'a [SourceFile],
        layout: &'a Layout,
        (standard, standard_types): (FileIx, &FileFacts),
    ) -> Self {
        let semantics = &main_language(family).spec().rules.semantics;
        let follows_arguments =
            semantics.expressions.untyped_parameters == UntypedParameters::FromCallers;
        let mut function_names = FxHashSet::default();
        let (mut names, mut only_methods) = (FxHashSet::default(), FxHashMap::default());
        names.reserve(modules::files_of(family, files).map(|it| it.1.facts.symbols.len()).sum());
        for (file, source) in modules::files_of(family, files) {
            for (index, declared) in source.facts.symbols.iter().enumerate() {
                names.insert(declared.name.as_str());
                if follows_arguments && declared.kind.is_function() {
                    function_names.insert(declared.name.as_str());
                }
                if declared.kind == SymbolKind::Method {
                    let symbol = SymbolRef { file, symbol: SymbolIx::new(index) };
                    let entry = only_methods.entry(declared.name.as_str());
                    entry.and_modify(|only| *only = None).or_insert(Some(symbol));
                }
            }
        }
        // A name that a standard type has too says nothing about the receiver.
        for standard in &modules::standard_types(family).symbols {
            only_methods.remove(standard.name.trim_start_matches('.'));
        }
        let added = standard_types.symbols.iter().map(|it| it.name.trim_start_matches('.'));
        let shared_with_frameworks =
            added.filter_map(|it| Some(*only_methods.get_key_value(it)?.0)).collect();
        let modules = modules::modules(family, files, layout);
        let namespaces = match semantics.names.shared_scopes {
            SharedScopes::None => Namespaces::default(),
            _ => Namespaces::new(family, files, &*modules),
        };
        Self {
            semantics,
            modules,
            namespaces,
            standard,
            names,
            function_names,
            only_methods,
            methods: OnceLock::new(),
            shared_with_frameworks,
        }
    }

    /// Whether a symbol of the project has this name.
    pub fn has_name(&self, name: &str) -> bool {
        DependencyKey::of_name(name).note();
        self.names.contains(name)
    }

    pub fn has_function(&self, name: &str) -> bool {
        DependencyKey::of_name(name).note();
        self.function_names.contains(name)
    }

    /// The method that a call on an unknown receiver is likely to mean.
    pub fn guessed_method(&self, name: &str) -> Option<SymbolRef> {
        self.only_method(name).filter(|_| !self.shared_with_frameworks.contains(name))
    }

    pub fn only_method(&self, name: &str) -> Option<SymbolRef> {
        DependencyKey::of_name(name).note();
        self.only_methods.get(name).copied()?.inspect(|only| reads::note_file(only.file))
    }
}

impl FileIndex {
    fn new(file: FileIx, facts: &FileFacts, dialect: &Dialect<'_>, inactive: Inactive) -> Self {
        let name_of = |binding: &Binding| match binding.meaning {
            Meaning::Alias { target, .. } if binding.name.is_empty() => match &facts[target] {
                Expr::Module(path) => node_key(&dialect.modules.implicit_name(file, path)),
                _ => node_key(""),
            },
            _ => node_key(&binding.name),
        };
        let keys: Vec<_> =
            facts.bindings.iter().map(|binding| (binding.scope, name_of(binding))).collect();
        let mut sorted: Vec<_> = (0..keys.len()).map(BindingIx::new).collect();
        sorted.sort_by_key(|&at| {
            let binding = &facts[at];
            let is_alias = matches!(binding.meaning, Meaning::Alias { .. });
            (keys[at.index()], inactive.has_binding(at), std::cmp::Reverse(binding.from), is_alias)
        });
        let mut groups = FxHashMap::default();
        for (position, at) in (0..).zip(&sorted) {
            groups.entry(keys[at.index()]).or_insert((position, position)).1 += 1;
        }
        let imports_traits = dialect.semantics.members.conformance == Conformance::Impls;
        let visible = facts.bindings.iter().filter(|_| imports_traits).filter_map(|binding| {
            match binding.meaning {
                Meaning::Alias { target, .. } => facts.spelled_name(target),
                Meaning::Symbol(_) => Some(binding.name.as_str()),
                _ => None,
            }
        });
        Self { inactive, sorted, groups, visible: visible.map(node_key).collect() }
    }
}

macro_rules! index_by {
    ($($reference:ty => $item:ty;)+) => {$(
        impl Index<$reference> for World<'_> {
            type Output = $item;

            fn index(&self, In(file, at): $reference) -> &$item {
                &self.facts(file)[at]
            }
        }
    )+};
}

index_by! {
    ExprRef => Expr;
    ScopeRef => Scope;
    BindingRef => Binding;
    In<CallableIx> => Callable;
}

impl Index<SymbolRef> for World<'_> {
    type Output = Symbol;

    fn index(&self, at: SymbolRef) -> &Symbol {
        &self.facts(at.file)[at.symbol]
    }
}
