//! Python: a module is a file or a folder below one of several roots.

use kg_model::liveness::Entrance;
use kg_model::{FileIx, Layout, Name, RepoPath, Role, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::PythonDependency;
use crate::modules::reads::{self, DependencyKey, Table};
use crate::modules::{Access, Imported, Module, Modules, Published, files_of, standard_modules};
use crate::python::PYTHON;
use crate::python::layout::PythonProject;

pub(super) struct Roots<'a> {
    files: &'a [SourceFile],
    layout: &'a Layout,
    /// By path without the extension; a package by its folder.
    modules: FxHashMap<RepoPath, FileIx>,
    /// Every folder with Python in or below it. One without `__init__.py` is a namespace package.
    folders: Vec<RepoPath>,
    folder_numbers: FxHashMap<RepoPath, usize>,
    standard: FxHashSet<&'static str>,
}

impl<'a> Roots<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let mut sources: Vec<_> = files_of(PYTHON.family(), files).collect();
        sources.retain(|(_, source)| module_path(&source.path).is_some());
        // Later entries win: code over its stub, and a package over a module.
        sources.sort_by_key(|(_, source)| {
            (is_init(&source.path), source.path.extension() == Some("py"))
        });
        let modules = sources
            .iter()
            .filter_map(|&(file, source)| Some((module_path(&source.path)?, file)))
            .collect();
        let mut folders: Vec<_> = sources
            .iter()
            .map(|(_, source)| source.path.clone())
            .flat_map(|path| path.ancestors())
            .collect();
        folders.sort();
        folders.dedup();
        let folder_numbers = folders.iter().cloned().zip(0..).collect();
        let standard = standard_modules(include_str!("standard.modules"));
        Self { files, layout, modules, folders, folder_numbers, standard }
    }

    /// What a top-level module is that the project lacks.
    fn outside(&self, top: &str) -> Imported {
        let is_declared = || {
            let (declared, top) = (self.layout.all::<PythonDependency>(), top.to_lowercase());
            declared.binary_search_by(|it| it.0.cmp(&top)).is_ok()
        };
        Imported::outside(self.standard.contains(top) || is_declared())
    }

    /// A module in a package that is installed under another name than its folder has.
    fn in_renamed(&self, project: &PythonProject, dotted: &str) -> Option<Module> {
        let paths = project.renamed.iter().filter_map(|(package, folder)| {
            let rest = dotted.strip_prefix(package.as_str())?;
            let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
            Some((package.len(), folder.join(&rest.replace('.', "/"))?))
        });
        self.at(&paths.max()?.1)
    }

    /// The name under which a module is installed, and whether it is likely to be: a script beside a
    /// package is not.
    fn dotted_name(&self, module: &RepoPath) -> Option<(String, bool)> {
        let below = |folder: &RepoPath| {
            let rest =
                module.as_str().strip_prefix(folder.as_str()).filter(|_| module.is_within(folder));
            Some(rest?.trim_start_matches('/').replace('/', "."))
        };
        let projects = || self.layout.all::<PythonProject>().iter();
        let mut renamed = projects().flat_map(|it| &it.renamed);
        if let Some(name) = renamed.find_map(|(name, to)| Some(format!("{name}.{}", below(to)?))) {
            return Some((name.trim_end_matches('.').to_owned(), true));
        }
        let declared = projects().flat_map(|it| &it.roots).filter(|it| module.is_within(it));
        let root = match declared.max_by_key(|it| it.as_str().len()) {
            Some(root) => root.clone(),
            None => module.ancestors().find(|it| it.is_root() || !self.is_package(it))?,
        };
        let dotted = below(&root).filter(|it| !it.is_empty() && !it.contains('-'))?;
        let mut siblings = self.folders.iter().filter(|it| !it.is_root() && it.folder() == root);
        let is_source = |it: &RepoPath| {
            self.is_package(it)
                && self.file_of(it).is_some_and(|it| self.files[it.index()].role == Role::Src)
        };
        let is_packaged = match dotted.split_once('.') {
            Some((top, _)) if root.join(top).is_some_and(|it| self.is_package(&it)) => true,
            _ => self.is_package(module) || root.file_name() == "src" || !siblings.any(is_source),
        };
        Some((dotted, is_packaged))
    }

    fn file_of(&self, module: &RepoPath) -> Option<FileIx> {
        DependencyKey::of_name(module.as_str()).note();
        self.modules.get(module).copied()
    }

    fn at(&self, path: &RepoPath) -> Option<Module> {
        let file = self.file_of(path).map(Module::File);
        file.or_else(|| self.folder_numbers.get(path).map(|&number| Module::Package(number)))
    }

    fn is_package(&self, folder: &RepoPath) -> bool {
        self.file_of(folder).is_some_and(|file| is_init(&self.files[file.index()].path))
    }

    /// Where an absolute import in `from` is looked for, in order.
    fn roots(&self, from: &RepoPath) -> Vec<RepoPath> {
        let mut around =
            from.ancestors().filter(|folder| folder.is_root() || !self.is_package(folder));
        // A folder without `__init__.py` inside a package is part of it, and no root.
        let is_nested =
            from.ancestors().skip(1).any(|folder| self.is_package(&folder) && !folder.is_root());
        let own = if is_nested && !self.is_package(&from.folder()) { None } else { around.next() };
        let projects = self
            .layout
            .all::<PythonProject>()
            .iter()
            .rev()
            .filter(|project| from.is_within(&project.folder));
        let declared = projects.flat_map(|project| project.roots.iter().cloned());
        own.into_iter().chain(declared).chain(around).chain(RepoPath::new("src")).collect()
    }

    fn absolute(&self, from: &RepoPath, dotted: &str) -> Imported {
        let path = dotted.replace('.', "/");
        let top = path.split('/').next().unwrap_or_default();
        let has_top =
            |root: &&RepoPath| root.join(top).is_some_and(|top| self.file_of(&top).is_some());
        let roots = self.roots(from);
        let is_itself = |root: &RepoPath| root.join(&path) == module_path(from) && !is_init(from);
        let mut elsewhere: Vec<_> = self
            .layout
            .all::<PythonProject>()
            .iter()
            .flat_map(|project| &project.roots)
            .filter(has_top)
            .collect();
        elsewhere.dedup();
        let near = || roots.iter().filter(|root| !is_itself(root));
        let below = |root: &RepoPath| self.at(&root.join(&path)?);
        let renamed = |is_own: bool| {
            let projects = self.layout.all::<PythonProject>().iter().rev();
            (projects.filter(|it| !it.renamed.is_empty() && from.is_within(&it.folder) == is_own))
                .find_map(|project| self.in_renamed(project, dotted))
        };
        let found = renamed(true)
            .or_else(|| near().filter(has_top).find_map(below))
            .or_else(|| renamed(false))
            .or_else(|| {
                elsewhere.first().filter(|_| elsewhere.len() == 1).and_then(|root| below(root))
            })
            .or_else(|| {
                near()
                    .chain(
                        self.layout
                            .all::<PythonProject>()
                            .iter()
                            .flat_map(|project| &project.roots),
                    )
                    .find_map(below)
            });
        match found {
            Some(module) => Imported::Module(module),
            None if near().any(|root| has_top(&root)) || !elsewhere.is_empty() => Imported::Missing,
            None => self.outside(top),
        }
    }
}

impl Modules for Roots<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let from = &self.files[from.index()].path;
        let dotted = specifier.trim_start_matches('.');
        let Some(levels) = (specifier.len() - dotted.len()).checked_sub(1) else {
            return self.absolute(from, dotted);
        };
        let path =
            from.ancestors().nth(levels).and_then(|base| base.join(&dotted.replace('.', "/")));
        path.and_then(|path| self.at(&path)).map_or(Imported::Missing, Imported::Module)
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first()?.split('.').next().filter(|top| !top.is_empty()).map(Name::from)
    }

    fn submodule(&self, parent: Module, name: &str) -> Option<Imported> {
        let below = |folder: &RepoPath| self.at(&folder.join(name)?).map(Imported::Module);
        match parent {
            Module::File(file) => below(
                &Some(&self.files.get(file.index())?.path).filter(|path| is_init(path))?.folder(),
            ),
            // An installed package of the same name takes precedence over a bare folder.
            Module::Package(number) => below(&self.folders[number]).or_else(|| {
                let mut tops = self.folders[number].as_str().split('/');
                Some(Imported::outside(tops.any(|top| self.outside(top) == Imported::External)))
            }),
            Module::Inline(_) => None,
        }
    }

    fn glob_access(&self, _importer: Module, source: Module, name: &str) -> Access {
        let Module::File(file) = source else { return Access::None };
        reads::note_file(file);
        let facts = &self.files[file.index()].facts;
        let is_listed =
            facts.glob_names.as_ref().map(|names| names.iter().any(|listed| listed == name));
        // A list that adds other modules' lists is not known in full.
        match is_listed {
            Some(true) => Access::All,
            _ if name.starts_with('_') || is_listed.is_some() && facts.globs.is_empty() => {
                Access::None
            }
            _ => Access::Public,
        }
    }

    fn table(&self) -> Table {
        let folders = self.folders.iter().map(|path| reads::entry(path.as_str(), ()));
        let modules = self.modules.iter().map(|(path, file)| reads::entry(path.as_str(), file));
        folders.chain(modules).collect()
    }

    fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        let mut entrances = Vec::new();
        for project in self.layout.all::<PythonProject>() {
            for target in &project.entry_points {
                let (module, item) = target.split_once(':').unwrap_or((target, ""));
                let path = module.replace('.', "/");
                let file = match self.in_renamed(project, module) {
                    Some(Module::File(file)) => Some(file),
                    _ => project.roots.iter().find_map(|root| self.file_of(&root.join(&path)?)),
                };
                let kind =
                    if item.is_empty() { Entrance::Program } else { Entrance::Item(item.into()) };
                entrances.extend(file.map(|file| (file, kind)));
            }
        }
        entrances
    }

    fn loaded_with(&self, file: FileIx) -> Vec<FileIx> {
        let packages =
            self.files[file.index()].path.ancestors().take_while(|folder| self.is_package(folder));
        std::iter::once(file).chain(packages.filter_map(|folder| self.file_of(&folder))).collect()
    }

    fn published(&self) -> Vec<Published> {
        let published = self.modules.iter().filter_map(|(path, &file)| {
            let (dotted, is_packaged) = self.dotted_name(path)?;
            let is_public = is_packaged && !dotted.split('.').any(|it| it.starts_with('_'));
            Some(Published::new(dotted, Module::File(file), is_public))
        });
        published.collect()
    }
}

fn is_init(path: &RepoPath) -> bool {
    path.stem() == "__init__"
}

/// A notebook has none, since it cannot be imported.
fn module_path(path: &RepoPath) -> Option<RepoPath> {
    match path.extension() {
        Some("ipynb") => None,
        _ if is_init(path) => Some(path.folder()),
        _ => path.folder().join(path.stem()),
    }
}
