//! A checkout, indexed for the questions that liveness asks of it.

use std::ops::Index;

use kg_languages::HasSpec;
use kg_languages::dead_code::{DeadCode, Library};
use kg_model::liveness::Entrance;
use kg_model::{
    EdgeKind, Family, FileIx, Flag, Layout, Links, ReferenceKind, Role, SourceFile, Symbol,
    SymbolIx, SymbolKind, SymbolRef,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct CheckoutIndex<'a> {
    pub files: &'a [SourceFile],
    pub links: &'a Links,
    pub members: Relation,
    pub bases: Relation,
    pub subtypes: Relation,
    /// What each module or namespace offers to importers.
    pub exports: Relation,
    pub overriding: FxHashSet<SymbolRef>,
    owners: FxHashMap<SymbolRef, SymbolRef>,
    /// For each file, whether it is part of a library.
    in_library: Vec<bool>,
    in_application: Vec<bool>,
    /// The symbols whose decorators or initialisers a framework explains.
    pub understood: FxHashSet<SymbolRef>,
}

#[derive(Default)]
pub struct Relation(FxHashMap<SymbolRef, Vec<SymbolRef>>);

impl Relation {
    pub fn of(&self, symbol: SymbolRef) -> &[SymbolRef] {
        self.0.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// `starts`, and all that they lead to.
    pub fn closure(&self, starts: impl IntoIterator<Item = SymbolRef>) -> Vec<SymbolRef> {
        let mut seen = FxHashSet::default();
        let mut all: Vec<_> = starts.into_iter().filter(|&start| seen.insert(start)).collect();
        let mut next = 0;
        while let Some(&at) = all.get(next) {
            all.extend(self.of(at).iter().filter(|&&further| seen.insert(further)));
            next += 1;
        }
        all
    }

    fn add(&mut self, from: SymbolRef, to: SymbolRef) {
        self.0.entry(from).or_default().push(to);
    }
}

impl<'a> CheckoutIndex<'a> {
    pub fn new(
        files: &'a [SourceFile],
        layout: &Layout,
        links: &'a Links,
        library: Option<bool>,
    ) -> Self {
        let of_frameworks = &links.liveness_facts.of_frameworks;
        let is_in_application = |file: &SourceFile| {
            let mut all = of_frameworks.applications.iter();
            let family = file.facts.language.family();
            library != Some(true) && all.any(|it| it.0 == family && file.path.is_within(&it.1))
        };
        let mut checkout = Self {
            files,
            links,
            members: Relation::default(),
            bases: Relation::default(),
            subtypes: Relation::default(),
            exports: Relation::default(),
            overriding: FxHashSet::default(),
            owners: links.owners.iter().map(|it| (it.member, it.owner)).collect(),
            in_library: match library {
                Some(answer) => vec![answer; files.len()],
                None => libraries(files, layout, links),
            },
            in_application: files.iter().map(is_in_application).collect(),
            understood: of_frameworks.understood.iter().copied().collect(),
        };
        for member in checkout.symbols() {
            if let Some(owner) = checkout.owner(member) {
                checkout.members.add(owner, member);
            }
        }
        links
            .liveness_facts
            .exports
            .iter()
            .for_each(|&(offerer, item)| checkout.exports.add(offerer, item));
        for edge in &links.edges {
            match edge.kind {
                EdgeKind::Extends | EdgeKind::Implements => {
                    checkout.bases.add(edge.from, edge.to);
                    checkout.subtypes.add(edge.to, edge.from);
                }
                EdgeKind::Overrides => _ = checkout.overriding.insert(edge.from),
                // Where a re-export can be inside an inline module, as in
                // `mod a { pub use b::C; }`, `liveness_facts.exports` already lists it.
                EdgeKind::References(ReferenceKind::Reexport)
                    if !checkout.conventions(edge.from).reexports_from_inline_modules =>
                {
                    checkout.exports.add(SymbolRef::module_of(edge.from.file), edge.to);
                }
                _ => {}
            }
        }
        checkout
    }

    pub fn modules(&self) -> impl Iterator<Item = SymbolRef> + use<> {
        (0..self.files.len()).map(|file| SymbolRef::module_of(FileIx::new(file)))
    }

    /// Every symbol except the modules.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolRef> + use<'a> {
        let files = self.files;
        self.modules().flat_map(move |module| symbols_in(files, module.file))
    }

    pub fn symbols_in(&self, file: FileIx) -> impl Iterator<Item = SymbolRef> + use<> {
        symbols_in(self.files, file)
    }

    pub fn file(&self, symbol: SymbolRef) -> &'a SourceFile {
        &self.files[symbol.file.index()]
    }

    pub fn family(&self, symbol: SymbolRef) -> Family {
        self.file(symbol).facts.language.family()
    }

    pub fn conventions(&self, symbol: SymbolRef) -> &'static DeadCode {
        self.family(symbol).spec().dead_code
    }

    pub fn parent(&self, symbol: SymbolRef) -> SymbolRef {
        SymbolRef { symbol: self[symbol].parent.unwrap_or(SymbolIx::MODULE), ..symbol }
    }

    /// The type, or the function that acts as a class, of which it is a member.
    pub fn owner(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        let is_holder = |&parent: &SymbolRef| {
            self[parent].kind.is_type() || self[parent].kind == SymbolKind::Variant
        };
        self.owners.get(&symbol).copied().or(Some(self.parent(symbol)).filter(is_holder))
    }

    pub fn is_top_level(&self, symbol: SymbolRef) -> bool {
        self[symbol].parent == Some(SymbolIx::MODULE) && self.owner(symbol).is_none()
    }

    pub fn function_around(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        let facts = &self.file(symbol).facts;
        let mut parents = std::iter::successors(self[symbol].parent, |&at| facts[at].parent);
        let function = parents.find(|&at| facts[at].kind.is_function())?;
        Some(SymbolRef { symbol: function, ..symbol })
    }

    pub fn is_test(&self, symbol: SymbolRef) -> bool {
        self[symbol].is_test || self.file(symbol).role == Role::Test
    }

    pub fn is_in_library(&self, symbol: SymbolRef) -> bool {
        self.in_library[symbol.file.index()] && !self.is_in_application(symbol)
    }

    pub fn is_in_application(&self, symbol: SymbolRef) -> bool {
        self.in_application[symbol.file.index()]
    }

    /// Whether it has a decorator that kg does not know, which may hand it to other code.
    pub fn may_be_registered(&self, at: SymbolRef) -> bool {
        self.conventions(at).may_be_registered(&self[at]) && !self.understood.contains(&at)
    }

    /// Whether code in another package can use the symbol, provided that it can use the symbol's
    /// owner.
    pub fn is_public(&self, at: SymbolRef) -> bool {
        let symbol = &self[at];
        if symbol.kind == SymbolKind::Method
            && symbol.name.starts_with('_')
            && self.file(at).facts.language.spec().dialect.underscore_is_private
        {
            return false;
        }
        symbol.is_exported() || symbol.flags.has(Flag::Protected)
    }
}

impl Index<SymbolRef> for CheckoutIndex<'_> {
    type Output = Symbol;

    fn index(&self, at: SymbolRef) -> &Symbol {
        at.get(self.files)
    }
}

fn symbols_in(files: &[SourceFile], file: FileIx) -> impl Iterator<Item = SymbolRef> + use<> {
    let count = files[file.index()].facts.symbols.len();
    (1..count).map(move |symbol| SymbolRef { file, symbol: SymbolIx::new(symbol) })
}

/// Whether each file is part of a package that others import, as far as the checkout tells.
fn libraries(files: &[SourceFile], layout: &Layout, links: &Links) -> Vec<bool> {
    let conventions = |file: &SourceFile| file.facts.language.family().spec().dead_code;
    let has_main = |file: &&SourceFile| {
        // A package of examples has the role of source, and makes no program of its library.
        let is_example = file.path.as_str().split('/').any(|it| it == "examples");
        file.role == Role::Src
            && !is_example
            && file.facts.symbols.iter().any(conventions(file).is_main)
    };
    let programs: FxHashSet<_> =
        files.iter().filter(has_main).map(|file| file.facts.language.family()).collect();
    let roots =
        links.liveness_facts.entrances.iter().filter(|(_, kind)| *kind == Entrance::Library);
    let root_folders: Vec<_> = (roots.map(|(file, _)| &files[file.index()]))
        .map(|root| (root.facts.language.family(), root.path.folder()))
        .collect();
    let is_library = |file: &SourceFile| {
        let family = file.facts.language.family();
        match conventions(file).library {
            Library::Declared(is_library) => is_library(file, layout),
            Library::BelowRoots => root_folders
                .iter()
                .any(|(own, folder)| *own == family && file.path.is_within(folder)),
            Library::UnlessProgram => !programs.contains(&family),
        }
    };
    files.iter().map(is_library).collect()
}
