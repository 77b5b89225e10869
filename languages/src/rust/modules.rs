//! Rust: each crate is a tree of modules, grown from its root file by `mod` declarations.

use std::collections::hash_map::Entry;

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, ScopeKind};
use kg_model::liveness::Entrance;
use kg_model::{FileIx, Layout, Name, RepoPath, SourceFile, SymbolIx, SymbolKind, SymbolRef};
use rustc_hash::FxHashMap;

use crate::modules::builds::ExcludingMacros;
use crate::modules::reads::{self, DependencyKey, Table, fingerprint_of_set};
use crate::modules::{
    Access, BindingRef, ExprRef, Imported, In, Module, Modules, Package, Published, files_of,
    module_around,
};
use crate::rust::RUST;
use crate::rust::layout::CargoPackage;

const STANDARD_CRATES: &[&str] = &["std", "core", "alloc", "proc_macro"];

/// `test` comes with the compiler, but is not in scope without `extern crate`.
fn undeclared_crate(name: &str) -> Imported {
    Imported::outside(name == "test")
}

pub(super) struct Crates<'a> {
    files: &'a [SourceFile],
    layout: &'a Layout,
    by_path: FxHashMap<&'a str, FileIx>,
    places: FxHashMap<FileIx, Place>,
    declared: FxHashMap<ExprRef, FileIx>,
    /// For each root file, the crates that it can name.
    dependencies: FxHashMap<FileIx, FxHashMap<Name, Imported>>,
    /// For each root file, the crate's `macro_rules!`, which need no path.
    macros: FxHashMap<FileIx, Package<'a>>,
}

#[derive(Clone, Copy, Hash)]
struct Place {
    root: FileIx,
    parent: Option<Module>,
    is_inactive: bool,
}

impl<'a> Crates<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let sources: Vec<_> = files_of(RUST.family(), files).collect();
        let by_path = sources.iter().map(|(file, source)| (source.path.as_str(), *file)).collect();
        let mut crates = Self {
            files,
            layout,
            by_path,
            places: FxHashMap::default(),
            declared: FxHashMap::default(),
            dependencies: FxHashMap::default(),
            macros: FxHashMap::default(),
        };
        let (packages, excluding) = (layout.all::<CargoPackage>(), ExcludingMacros::new(files));
        let libraries =
            packages.iter().filter_map(|package| package.library.as_ref().map(|(_, root)| root));
        let targets = libraries.chain(packages.iter().flat_map(|package| &package.other_roots));
        let targets: Vec<_> =
            targets.filter_map(|root| crates.by_path.get(root.as_str()).copied()).collect();
        // What no manifest reaches is a crate of its own, tried from the likeliest roots down.
        let mut rest = sources.clone();
        rest.sort_by_key(|(_, source)| {
            let path = &source.path;
            (
                !matches!(path.stem(), "lib" | "main"),
                path.as_str().matches('/').count(),
                path.stem() != "mod",
            )
        });
        for root in targets.into_iter().chain(rest.into_iter().map(|(file, _)| file)) {
            crates.grow(root, &excluding);
        }
        for (file, source) in sources {
            let macros = crates.macros.entry(crates.places[&file].root).or_default();
            macros.add(file, &source.facts, |binding| binding.name.ends_with('!'));
        }
        crates
    }

    fn grow(&mut self, root: FileIx, excluding: &ExcludingMacros<'_>) {
        if self.places.contains_key(&root) {
            return;
        }
        self.places.insert(
            root,
            Place { root, parent: None, is_inactive: self.files[root.index()].facts.inactive },
        );
        self.dependencies.insert(root, self.dependencies_of(root));
        let mut pending = vec![(root, true)];
        while let Some((file, owns_folder)) = pending.pop() {
            let facts = &self.files[file.index()].facts;
            let (inactive, is_in_inactive) =
                (excluding.inactive(facts), self.places[&file].is_inactive);
            let mut imports: Vec<_> = facts.imports.iter().collect();
            imports.sort_by_key(|import| inactive.has_line(import.position.line));
            for import in imports {
                let Expr::ModuleFile { path, scope, .. } = &facts[import.source] else { continue };
                let Some(child) = self.find_declared(file, import.source, owns_folder) else {
                    continue;
                };
                self.declared.insert(In(file, import.source), child);
                if let Entry::Vacant(place) = self.places.entry(child) {
                    let is_inactive = is_in_inactive
                        || inactive.has_line(import.position.line)
                        || self.files[child.index()].facts.inactive;
                    place.insert(Place {
                        root,
                        parent: Some(module_around(facts, In(file, *scope))),
                        is_inactive,
                    });
                    pending.push((
                        child,
                        path.is_some() || self.files[child.index()].path.stem() == "mod",
                    ));
                }
            }
        }
    }

    fn find_declared(
        &self,
        file: FileIx,
        declaration: ExprIx,
        owns_folder: bool,
    ) -> Option<FileIx> {
        let SourceFile { path: own, facts, .. } = &self.files[file.index()];
        let Expr::ModuleFile { name, path, scope } = &facts[declaration] else { return None };
        let scopes = std::iter::successors(Some(*scope), |&scope| facts[scope].parent);
        let inline = scopes.filter(|&scope| {
            facts[scope].kind == ScopeKind::Module && facts[scope].parent.is_some()
        });
        let mut nesting: Vec<_> =
            inline.map(|scope| facts[facts[scope].owner].name.as_str()).collect();
        if !owns_folder && (path.is_none() || !nesting.is_empty()) {
            nesting.push(own.stem());
        }
        let folder =
            nesting.into_iter().rev().try_fold(own.folder(), |folder, name| folder.join(name))?;
        let name = name.trim_start_matches("r#");
        let spellings = path.as_ref().map_or_else(
            || vec![format!("{name}.rs"), format!("{name}/mod.rs")],
            |path| vec![path.to_string()],
        );
        spellings
            .iter()
            .find_map(|spelling| self.by_path.get(folder.join(spelling)?.as_str()).copied())
    }

    fn dependencies_of(&self, root: FileIx) -> FxHashMap<Name, Imported> {
        let packages = self.layout.all::<CargoPackage>();
        let library = |package: &'a CargoPackage| {
            let (name, root): &(String, RepoPath) = package.library.as_ref()?;
            Some((name.as_str(), Imported::Module(Module::File(*self.by_path.get(root.as_str())?))))
        };
        let own = self.package_of(root);
        let mut named: FxHashMap<Name, _> =
            STANDARD_CRATES.iter().map(|&name| (name.into(), Imported::External)).collect();
        for dependency in own.into_iter().flat_map(|package| &package.dependencies) {
            // Without a path it may still be patched to the copy in this tree.
            let local = packages.iter().find(|package| match &dependency.folder {
                Some(folder) => package.folder == *folder,
                None => package.name == dependency.package,
            });
            let spelled = dependency.package.replace('-', "_");
            let (name, target) = local.and_then(library).unwrap_or((&spelled, Imported::External));
            if target == Imported::External && dependency.rename.is_none() {
                // Only its own manifest has the library's name: `md-5` is `md5`, `xml-rs` is `xml`.
                let bare = name.trim_start_matches("rust_").trim_end_matches("_rs");
                for likely in [bare.into(), name.replace('_', "").into()] {
                    named.entry(likely).or_insert(target);
                }
            }
            named.insert(dependency.rename.as_deref().unwrap_or(name).into(), target);
        }
        named.extend(own.and_then(library).map(|(name, target)| (name.into(), target)));
        // `extern crate a as b` in the root names it for the whole crate.
        let facts = &self.files[root.index()].facts;
        for binding in
            facts.bindings.interface().map(|it| it.1).filter(|it| it.scope == ScopeIx::FILE)
        {
            if let Meaning::Alias { target, .. } = binding.meaning
                && let Expr::Module(name) = &facts[target]
            {
                let own = (name == "self").then_some(Imported::Module(Module::File(root)));
                named.insert(
                    binding.name.clone(),
                    own.or(named.get(name).copied()).unwrap_or(undeclared_crate(name)),
                );
            }
        }
        named
    }

    fn package_of(&self, file: FileIx) -> Option<&'a CargoPackage> {
        let around = self
            .layout
            .all::<CargoPackage>()
            .iter()
            .filter(|package| self.files[file.index()].path.is_within(&package.folder));
        around.max_by_key(|package| package.folder.as_str().len())
    }

    fn place(&self, file: FileIx) -> Option<&Place> {
        reads::note_file(file);
        self.places.get(&file)
    }

    /// The crates that the one with this root file can name.
    fn crates_of(&self, root: FileIx) -> Option<&FxHashMap<Name, Imported>> {
        DependencyKey::of(&root).note();
        self.dependencies.get(&root)
    }

    fn root(&self, module: Module) -> Option<FileIx> {
        let (Module::File(file) | Module::Inline(In(file, _))) = module else { return None };
        self.place(file).map(|place| place.root)
    }

    fn parent(&self, module: Module) -> Option<Module> {
        match module {
            Module::File(file) => self.place(file)?.parent,
            Module::Inline(In(file, scope)) => {
                reads::note_file(file);
                let facts = &self.files[file.index()].facts;
                Some(module_around(facts, In(file, facts[scope].parent?)))
            }
            Module::Package(_) => None,
        }
    }
}

impl Modules for Crates<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let name = if specifier == "self" { "crate" } else { specifier };
        self.ambient(Module::File(from), name).unwrap_or(undeclared_crate(name))
    }

    fn may_name_dependency(&self, name: &str) -> bool {
        name.starts_with(char::is_lowercase)
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments
            .first()
            .filter(|first| {
                first.starts_with(char::is_lowercase)
                    && !matches!(**first, "crate" | "super" | "self::")
            })
            .map(|&first| first.into())
    }

    fn submodule(&self, parent: Module, name: &str) -> Option<Imported> {
        self.parent(parent).filter(|_| name == "super").map(Imported::Module)
    }

    fn ambient(&self, inside: Module, name: &str) -> Option<Imported> {
        match name {
            "crate" => self.root(inside).map(|root| Imported::Module(Module::File(root))),
            "self::" => Some(Imported::Module(inside)),
            "super" => Some(self.parent(inside).map_or(Imported::Missing, Imported::Module)),
            _ => self.crates_of(self.root(inside)?)?.get(name).copied(),
        }
    }

    /// In the 2015 edition, imports start at the crate's root.
    fn implicit_root(&self, inside: Module) -> Option<Module> {
        let root = self.root(inside)?;
        self.package_of(root)
            .is_some_and(|package| package.is_2015_edition)
            .then_some(Module::File(root))
    }

    fn declared_module(&self, declaration: ExprRef) -> Option<Module> {
        self.declared.get(&declaration).map(|&file| Module::File(file))
    }

    fn siblings(&self, file: FileIx, name: &str) -> Vec<BindingRef> {
        let Some(root) = self.root(Module::File(file)).filter(|_| name.ends_with('!')) else {
            return Vec::new();
        };
        let mut crates: Vec<_> = self
            .crates_of(root)
            .into_iter()
            .flat_map(FxHashMap::values)
            .filter_map(|dependency| match dependency {
                Imported::Module(Module::File(library)) => Some(*library),
                _ => None,
            })
            .collect();
        crates.sort();
        let mut found = self.macros[&root].members(self.files, file, name);
        // A macro of an enclosing module is in scope; any other needs `#[macro_use]`.
        let around = |inner: &FileIx| match self.place(*inner)?.parent? {
            Module::File(outer) | Module::Inline(In(outer, _)) => Some(outer),
            Module::Package(_) => None,
        };
        found.sort_by_key(|&In(home, binding)| {
            let depth = std::iter::successors(Some(file), around).position(|it| it == home);
            (self.files[home.index()].facts[binding].inactive, depth.unwrap_or(usize::MAX))
        });
        let is_exported = |&In(file, binding): &BindingRef| {
            let facts = &self.files[file.index()].facts;
            matches!(facts[binding].meaning, Meaning::Symbol(symbol) if facts[symbol].is_exported())
        };
        let outside = crates.iter().filter_map(|library| self.macros.get(library));
        found.extend(
            outside.flat_map(|macros| macros.members(self.files, file, name)).filter(is_exported),
        );
        found
    }

    fn glob_access(&self, importer: Module, source: Module, _name: &str) -> Access {
        let is_inside = std::iter::successors(Some(importer), |&module| self.parent(module))
            .any(|module| module == source);
        if is_inside { Access::All } else { Access::Public }
    }

    fn is_inactive(&self, file: FileIx) -> bool {
        self.place(file).is_some_and(|place| place.is_inactive)
    }

    fn table(&self) -> Table {
        let roots = self.dependencies.iter();
        roots.map(|(root, named)| (DependencyKey::of(root), fingerprint_of_set(named))).collect()
    }

    fn placement(&self, file: FileIx) -> u64 {
        let imports = self.files[file.index()].facts.imports.iter();
        let children = Vec::from_iter(imports.map(|it| self.declared.get(&In(file, it.source))));
        reads::fingerprint(&(self.places.get(&file), children))
    }

    fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        let is_library = |&(file, source): &(FileIx, &SourceFile)| match self.package_of(file) {
            Some(package) => package.library.as_ref().is_some_and(|(_, root)| *root == source.path),
            None => source.path.stem() == "lib",
        };
        let roots = files_of(RUST.family(), self.files).filter(is_library);
        roots.map(|(file, _)| (file, Entrance::Library)).collect()
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }

    fn published(&self) -> Vec<Published> {
        let sources = || files_of(RUST.family(), self.files);
        let published = sources().filter_map(|(root, source)| {
            let package = self.package_of(root)?;
            let (name, _) = package.library.as_ref().filter(|it| it.1 == source.path)?;
            let own = sources().filter(|it| it.1.path.is_within(&source.path.folder()));
            let macros = own.flat_map(|(file, source)| {
                let symbols = source.facts.symbols.iter().enumerate();
                symbols
                    .filter(|(_, it)| it.kind == SymbolKind::Macro && it.is_exported())
                    .map(move |(at, _)| SymbolRef { file, symbol: SymbolIx::new(at) })
            });
            Some(Published {
                hoisted: macros.collect(),
                ..Published::new(name, Module::File(root), true)
            })
        });
        published.collect()
    }
}
