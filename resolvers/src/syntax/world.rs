//! The checkout, as the engine looks things up in it. Each look-up notes what it has read.

use std::ops::Index;

use kg_languages::modules::builds::{ExcludingMacros, Inactive};
use kg_languages::modules::reads::{self, DependencyKey};
use kg_languages::modules::{self, BindingRef, ExprRef, In, Module, Modules, ScopeRef};
use kg_model::facts::{Binding, Callable, CallableIx, Expr, Glob, Scope};
use kg_model::liveness::Entrance;
use kg_model::{
    Family, FileFacts, FileIx, Layout, SourceFile, Symbol, SymbolIx, SymbolRef, node_key,
};
use rustc_hash::FxHashMap;

use super::arguments::variables::ParameterIndex;
use super::framework::active::ActiveFrameworks;
use super::framework::provided::ProvidedTable;
use super::framework::spots::SiteIndex;
use super::lookup::indexes::Indexes;
use super::namespaces::Namespaces;
use super::tables::{FileTables, Names, Tables};

/// It only refers to what every thread shares, so it is cheap to copy.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub files: &'a [SourceFile],
    pub layout: &'a Layout,
    pub frameworks: &'a ActiveFrameworks,
    /// `None` until every file has said what it provides.
    pub provided: Option<&'a ProvidedTable>,
    pub lookup_indexes: &'a Indexes,
    tables: &'a Tables,
    view: &'a View<'a>,
    /// A private copy of one file, whose bodies are freed with it.
    copy: Option<(FileIx, &'a FileFacts, &'a FileTables)>,
}

/// The part of the world that borrows from the files, and so is made again for each run.
pub(super) struct View<'a> {
    /// The project's files, then the standard types of each family that it uses.
    facts: Vec<&'a FileFacts>,
    pub macros: ExcludingMacros<'a>,
    pub dialects: FxHashMap<Family, Dialect<'a>>,
    lookup_indexes: Indexes,
}

/// What a family of languages adds to the one engine.
pub(super) struct Dialect<'a> {
    pub modules: &'a dyn Modules,
    /// Empty unless the language has scopes that span files.
    pub namespaces: &'a Namespaces,
    pub standard: FileIx,
    names: &'a Names,
}

impl<'a> View<'a> {
    /// `modules` has one for each of the families in `tables`.
    pub fn new(
        files: &'a [SourceFile],
        tables: &'a Tables,
        modules: &'a [Box<dyn Modules + 'a>],
    ) -> Self {
        let mut facts = Vec::from_iter(files.iter().map(|file| &*file.facts));
        let mut dialects = FxHashMap::default();
        for ((family, names, namespaces), modules) in tables.families.iter().zip(modules) {
            let standard = FileIx::new(facts.len());
            dialects.insert(*family, Dialect { modules: &**modules, namespaces, standard, names });
            facts.push(tables.frameworks.standard_types(*family));
        }
        let (macros, lookup_indexes) = (ExcludingMacros::new(files), Indexes::default());
        Self { facts, macros, dialects, lookup_indexes }
    }
}

impl<'a> World<'a> {
    pub fn new(
        files: &'a [SourceFile],
        layout: &'a Layout,
        tables: &'a Tables,
        view: &'a View<'a>,
    ) -> Self {
        let (frameworks, lookup_indexes) = (&tables.frameworks, &view.lookup_indexes);
        Self { files, layout, frameworks, provided: None, lookup_indexes, tables, view, copy: None }
    }

    pub fn with_provided(self, provided: &'a ProvidedTable) -> Self {
        Self { provided: Some(provided), ..self }
    }

    /// Runs `work` with a copy of `file`, so that what is decoded and indexed of it is freed afterwards.
    pub fn with_copy_of<T>(&self, file: FileIx, work: impl FnOnce(&World<'_>) -> T) -> T {
        let (facts, tables) = (self.view.facts[file.index()].clone(), FileTables::default());
        work(&World { copy: Some((file, &facts, &tables)), ..*self })
    }

    #[inline]
    pub fn facts(&self, file: FileIx) -> &'a FileFacts {
        reads::note_file(file);
        match self.copy {
            Some((copied, facts, _)) if copied == file => facts,
            _ => self.view.facts[file.index()],
        }
    }

    /// Notes that the result depends on where things stand in `file`, which any edit there may change.
    pub fn note_exactly(&self, file: FileIx) {
        self.facts(file).body.note();
    }

    pub fn sites(&self, file: FileIx) -> &SiteIndex {
        self.tables_of(file).sites(self.facts(file))
    }

    /// The index that has `binding`, if that is an untyped parameter.
    pub fn parameters(&self, In(file, binding): BindingRef) -> &ParameterIndex {
        self.tables_of(file).parameters(file, self.facts(file), binding)
    }

    /// What the file's compiler flags leave out, where it has any.
    pub fn inactive_by_flags(&self, file: FileIx) -> Option<Inactive> {
        Inactive::with_flags(self.facts(file), self.dialect(file).modules.macro_flags(file))
    }

    /// What a default build leaves out of the file.
    pub fn inactive(&self, file: FileIx) -> &Inactive {
        let facts = self.facts(file);
        self.tables_of(file).inactive.get_or_init(|| {
            self.inactive_by_flags(file).unwrap_or_else(|| self.view.macros.inactive(facts))
        })
    }

    pub fn dialect(&self, file: FileIx) -> &Dialect<'a> {
        &self.view.dialects[&self.facts(file).language.family()]
    }

    pub fn entrances(&self) -> &[(FileIx, Entrance)] {
        self.tables.entrances.get_or_init(|| {
            let dialects = kg_languages::families().filter_map(|it| self.view.dialects.get(&it));
            dialects.flat_map(|dialect| dialect.modules.entrances()).collect()
        })
    }

    /// The classes, functions and variables of this name outside tests, where objects are built up
    /// without declarations. A name that many have gives none.
    pub fn definitions_named(&self, name: &str) -> &[SymbolRef] {
        const MAX_NAMESAKES: usize = 64;
        DependencyKey::of_name(name).note();
        let found = self.tables.definitions_named(self.files, name);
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
        scope @ In(file, _): ScopeRef,
        name: &str,
    ) -> impl Iterator<Item = BindingRef> + Clone + use<'_> {
        let found = self.tables_of(file).bindings(self, scope, node_key(name));
        found.iter().map(move |&binding| In(file, binding))
    }

    pub fn bindings_of(&self, scope @ In(file, _): ScopeRef) -> impl Iterator<Item = BindingRef> {
        let found = self.tables_of(file).bindings_of(self, scope);
        (0..found.len()).map(move |at| In(file, found[at]))
    }

    pub fn globs(&self, In(file, scope): ScopeRef) -> impl Iterator<Item = &'a Glob> + use<'a> {
        self.facts(file).globs.iter().filter(move |glob| glob.scope == scope)
    }

    /// Whether `file` declares or imports something called `name`, in any of its scopes.
    pub fn mentions(&self, file: FileIx, name: &str) -> bool {
        self.tables_of(file).mentions(self.facts(file), name)
    }

    /// Whether a default build leaves the binding out.
    pub fn is_inactive(&self, In(file, binding): BindingRef) -> bool {
        self.inactive(file).has_binding(self.facts(file), binding)
            || self.dialect(file).modules.is_inactive(file)
    }

    pub fn is_inactive_at(&self, file: FileIx, line: u32) -> bool {
        self.inactive(file).has_line(line)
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
        DependencyKey::of_name(name).note();
        Some(self.dialect(file).names.methods(name)).filter(|it| it.len() <= most).unwrap_or(&[])
    }

    /// The scope whose bindings an importer sees.
    pub fn exports(&self, module: Module) -> Option<ScopeRef> {
        match module {
            Module::File(file) => Some(In(file, self.facts(file).exports)),
            Module::Inline(scope) => Some(scope),
            Module::Package(_) => None,
        }
    }

    #[inline]
    fn tables_of(&self, file: FileIx) -> &'a FileTables {
        match self.copy {
            Some((copied, _, tables)) if copied == file => tables,
            _ => &self.tables.files[file.index()],
        }
    }
}

impl Dialect<'_> {
    /// Whether a symbol of the project has this name.
    pub fn has_name(&self, name: &str) -> bool {
        DependencyKey::of_name(name).note();
        self.names.has(name)
    }

    /// Only where untyped parameters are followed.
    pub fn has_function(&self, name: &str) -> bool {
        DependencyKey::of_name(name).note();
        self.names.has_function(name)
    }

    /// The method that a call on an unknown receiver is likely to mean.
    pub fn guessed_method(&self, name: &str) -> Option<SymbolRef> {
        self.only_method(name).filter(|_| !self.names.is_of_framework(name))
    }

    pub fn only_method(&self, name: &str) -> Option<SymbolRef> {
        DependencyKey::of_name(name).note();
        self.names.only_method(name).inspect(|only| reads::note_file(only.file))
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
