//! How the imports of a language that is only outlined find files.

use kg_model::{Family, FileIx, Name, RepoPath, SourceFile, SymbolKind};
use rustc_hash::FxHashMap;

use super::paths::Paths;
use super::reads::{self, DependencyKey, Table};
use super::{Access, BindingRef, Imported, In, Module, Modules, Package, files_of, shared_folders};
use crate::conventions::lists;
use crate::semantics::outlined::SEMANTICS;
use crate::semantics::{Rules, Want};

/// The rules of an outlined language, unless it says otherwise.
pub(crate) const RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: SymbolKind::is_type,
    is_value: |_| true,
    modules: |family, files, _| Files::boxed(family, files, &BY_PATH),
    standard_types: "",
    semantics: SEMANTICS,
};

/// An import spells a path, from the file's folder or from a search path.
pub(crate) const BY_PATH: Imports = Imports {
    find: |files, from, path| files.paths.beside(from, path).or_else(|| files.searched(from, path)),
    package_name: |_| None,
    globals: "",
    shares_folder: false,
    units: None,
    is_module_name: |_| false,
    glob_access: |_, _, _| Access::All,
};

pub(crate) struct Imports {
    /// The file that an import spells.
    pub find: fn(&Files, FileIx, &str) -> Option<FileIx>,
    /// The dependency that an import names, if it leaves the project.
    pub package_name: fn(&str) -> Option<&str>,
    /// The standard names that are in scope everywhere.
    pub globals: &'static str,
    /// Whether the files of a folder see each other's names without an import.
    pub shares_folder: bool,
    pub units: Option<Units>,
    /// Whether a name that nothing declares may be that of a file, as OCaml's `Tax` is of `tax.ml`.
    pub is_module_name: fn(&str) -> bool,
    /// How much an importer, the first module, sees of the second.
    pub glob_access: fn(&Files, Module, Module) -> Access,
}

/// Trees of files that are loaded as one, as an R package is. All files in such a tree see the
/// names of its members without an import.
pub(crate) struct Units {
    /// The top folder of a unit, if this file shows that there is one.
    pub root: fn(&RepoPath) -> Option<RepoPath>,
    pub is_member: fn(&SourceFile) -> bool,
}

pub(crate) struct Files<'a> {
    imports: &'static Imports,
    pub paths: Paths<'a>,
    /// Each folder if [`Imports::shares_folder`], or else the top folder of each unit.
    folders: FxHashMap<RepoPath, Package<'a>>,
}

impl<'a> Files<'a> {
    pub fn boxed(
        family: Family,
        files: &'a [SourceFile],
        imports: &'static Imports,
    ) -> Box<dyn Modules + 'a> {
        let mut folders = FxHashMap::<_, Package<'a>>::default();
        for (file, source) in files_of(family, files).filter(|_| imports.shares_folder) {
            folders.entry(source.path.folder()).or_default().add_top_level(file, &source.facts);
        }
        if let Some(units) = &imports.units {
            let roots = files_of(family, files).filter_map(|(_, it)| (units.root)(&it.path));
            folders.extend(roots.map(|root| (root, Package::default())));
            for (file, source) in files_of(family, files).filter(|(_, it)| (units.is_member)(it)) {
                let root = folders_around(&source.path).find(|it| folders.contains_key(it));
                if let Some(unit) = root.and_then(|root| folders.get_mut(&root)) {
                    unit.add_top_level(file, &source.facts);
                }
            }
        }
        Box::new(Self { imports, paths: Paths::new(family, files), folders })
    }

    /// The files that see each other's names, if this is their folder.
    pub fn folder(&self, path: &RepoPath) -> Option<&Package<'a>> {
        DependencyKey::of_name(path.as_str()).note();
        self.folders.get(path)
    }

    /// The file that a search path would find, unless another is as near.
    pub fn searched(&self, from: FileIx, written: &str) -> Option<FileIx> {
        let nearness = |file| shared_folders(self.paths.path(file), self.paths.path(from));
        match self.paths.ending_in(from, written)[..] {
            [(_, only)] => Some(only),
            [(_, first), (_, second), ..] if nearness(first) > nearness(second) => Some(first),
            [("", at_root), ..] => Some(at_root),
            _ => None,
        }
    }
}

impl Modules for Files<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        match (self.imports.find)(self, from, specifier) {
            Some(file) => Imported::Module(Module::File(file)),
            None if specifier.starts_with('.') => Imported::Missing,
            None => Imported::External,
        }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let name = (self.imports.package_name)(segments.first()?);
        name.filter(|name| !name.is_empty()).map(Name::from)
    }

    fn ambient(&self, inside: Module, name: &str) -> Option<Imported> {
        let file = match inside {
            Module::File(from) | Module::Inline(In(from, _))
                if (self.imports.is_module_name)(name) =>
            {
                (self.imports.find)(self, from, name)
            }
            _ => None,
        };
        let module = file.map(|file| Imported::Module(Module::File(file)));
        module.or_else(|| lists(self.imports.globals, name).then_some(Imported::External))
    }

    fn siblings(&self, file: FileIx, name: &str) -> Vec<BindingRef> {
        let module = folders_around(self.paths.path(file)).find_map(|it| self.folder(&it));
        module.map(|it| it.members(self.paths.files, file, name)).unwrap_or_default()
    }

    fn glob_access(&self, importer: Module, source: Module, _name: &str) -> Access {
        (self.imports.glob_access)(self, importer, source)
    }

    fn table(&self) -> Table {
        let folders = self.folders.iter();
        let folders = folders.map(|(path, it)| reads::entry(path.as_str(), it.files.first()));
        folders.chain(self.paths.table()).collect()
    }
}

/// The nearest comes first, and the root last.
fn folders_around(path: &RepoPath) -> impl Iterator<Item = RepoPath> {
    std::iter::successors(Some(path.folder()), |it| (!it.as_str().is_empty()).then(|| it.folder()))
}
