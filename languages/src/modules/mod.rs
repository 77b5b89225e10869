//! How modules map to files: the trait that each language implements, and what they share.

pub mod builds;
pub mod outlined;
pub mod paths;
pub mod reads;
mod reference;
pub mod standard;

use std::sync::OnceLock;

use kg_model::facts::{Meaning, ScopeIx};
use kg_model::liveness::Entrance;
use kg_model::preprocessor::Setting;
use kg_model::{Family, FileFacts, FileIx, Layout, Name, SourceFile, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::paths::shared_folders;
use self::reads::{DependencyKey, Table};
pub use self::reference::{BindingRef, ExprRef, In, Module, ScopeRef, module_around};
use crate::{COUNT, HasSpec, main_language};

pub fn modules<'a>(
    family: Family,
    files: &'a [SourceFile],
    layout: &'a Layout,
) -> Box<dyn Modules + 'a> {
    (main_language(family).spec().rules.modules)(family, files, layout)
}

pub fn standard_types(family: Family) -> &'static FileFacts {
    static PARSED: [OnceLock<FileFacts>; COUNT] = [const { OnceLock::new() }; COUNT];
    let language = main_language(family);
    PARSED[family.index()]
        .get_or_init(|| standard::parse(language, &[language.spec().rules.standard_types]))
}

pub fn files_of(
    family: Family,
    files: &[SourceFile],
) -> impl Iterator<Item = (FileIx, &SourceFile)> {
    let numbered = files.iter().enumerate().map(|(index, file)| (FileIx::new(index), file));
    numbered.filter(move |(_, file)| file.facts.language.family() == family)
}

/// The names in a `.modules` file, which lists a standard library.
pub(crate) fn standard_modules(list: &'static str) -> FxHashSet<&'static str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

/// How a language's modules map to files.
pub trait Modules: Send + Sync {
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
    fn is_inactive(&self, _file: FileIx) -> bool {
        false
    }

    /// The `-D` and `-U` flags with which the file is compiled.
    fn macro_flags(&self, _file: FileIx) -> &[Setting] {
        &[]
    }

    /// The files whose file-local symbols and aliases `file` sees. Their other symbols come first too.
    fn visible_files(&self, _file: FileIx) -> FxHashSet<FileIx> {
        FxHashSet::default()
    }

    /// Whether, for code in `from`, what `file` declares yields to a namesake that is farther away.
    fn is_second_choice(&self, _file: FileIx, _from: FileIx) -> bool {
        false
    }

    /// Whether code in `from` cannot name what `file` declares, though the two share namespaces.
    fn is_hidden(&self, _file: FileIx, _from: FileIx) -> bool {
        false
    }

    /// Whether a `global using` in `file` holds in `from`, whichever file is being linked.
    fn shares_usings(&self, _file: FileIx, _from: FileIx) -> bool {
        false
    }

    /// The path of a shared scope whose file cannot say it, as a Razor component's namespace follows
    /// from its folder and its project.
    fn placed_path(&self, _scope: ScopeRef) -> Option<&str> {
        None
    }
    /// What a manifest brings into `file`.
    fn usings(&self, _file: FileIx) -> &[Using] {
        &[]
    }

    /// What it learnt from the list of files, such as the file at each path. A look-up there must
    /// [note](DependencyKey::note) its key. It may be built only from paths, manifests and interfaces,
    /// and must [note](reads::note_file) the facts that it reads later.
    fn table(&self) -> Table;

    /// A hash of what other files decide about this one, such as its place in a tree of modules. A
    /// change counts as one of its interface.
    fn placement(&self, _file: FileIx) -> u64 {
        0
    }

    /// A hash of the [visible files](Self::visible_files), if finding them notes nothing.
    fn surroundings(&self, _file: FileIx) -> u64 {
        0
    }

    /// A hash of whatever else it learnt. When that changes, every file is linked again.
    fn global_fingerprint(&self) -> u64 {
        0
    }

    /// The files that manifests offer to the outside.
    fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        Vec::new()
    }

    /// The modules that code in another checkout can import.
    fn published(&self) -> Vec<Published> {
        Vec::new()
    }

    /// The files whose top-level code runs when `file` is imported.
    fn loaded_with(&self, file: FileIx) -> Vec<FileIx> {
        vec![file]
    }
}

pub struct Published {
    /// As an import in another checkout spells it.
    pub specifier: String,
    pub module: Module,
    /// Whether it is meant to be imported, and not merely within reach.
    pub is_public: bool,
    /// What it offers although other modules declare it, such as an exported macro.
    pub hoisted: Vec<SymbolRef>,
}

impl Published {
    pub(crate) fn new(specifier: impl Into<String>, module: Module, is_public: bool) -> Self {
        Self { specifier: specifier.into(), module, is_public, hoisted: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Imported {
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
    pub(crate) fn outside(is_explained: bool) -> Self {
        if is_explained { Self::External } else { Self::Unexplained }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Erasure {
    Never,
    /// Those whose names are used only as types.
    Types,
    /// The same, but a decorated declaration uses the classes in its signature as values.
    UndecoratedTypes,
}

/// What `<Using Include>` brings into each file of a project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Using {
    /// The dotted path of a namespace or a type. A generic type ends in its arity, as in ``List`1``.
    pub path: String,
    pub alias: Option<String>,
    pub is_static: bool,
}

/// How much of a module a glob import takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    None,
    Public,
    All,
}

/// The top-level symbols of several files, as one namespace.
#[derive(Default)]
pub(crate) struct Package<'a> {
    pub files: Vec<FileIx>,
    pub members: FxHashMap<&'a str, Vec<BindingRef>>,
}

impl<'a> Package<'a> {
    pub fn add(
        &mut self,
        file: FileIx,
        facts: &'a FileFacts,
        is_wanted: impl Fn(&kg_model::facts::Binding) -> bool,
    ) {
        self.files.push(file);
        for (index, binding) in facts.bindings.interface() {
            if matches!(binding.meaning, Meaning::Symbol(_)) && is_wanted(binding) {
                self.members
                    .entry(&binding.name)
                    .or_default()
                    .push(In(file, kg_model::facts::BindingIx::new(index)));
            }
        }
    }

    pub fn add_top_level(&mut self, file: FileIx, facts: &'a FileFacts) {
        self.add(file, facts, |binding| binding.scope == ScopeIx::FILE);
    }

    /// Where several files declare the name, the default build's comes first, then the nearest.
    pub fn members(&self, files: &[SourceFile], from: FileIx, name: &str) -> Vec<BindingRef> {
        let mut found = self.members.get(name).cloned().unwrap_or_default();
        DependencyKey::of_name(name).note();
        found.iter().for_each(|&In(file, _)| reads::note_file(file));
        let folders = |file: FileIx| files[file.index()].path.as_str().split('/');
        found.sort_by_key(|&In(file, binding)| {
            let shared = folders(file).zip(folders(from)).take_while(|(a, b)| a == b).count();
            (files[file.index()].facts[binding].inactive, std::cmp::Reverse(shared))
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
        for family in crate::families() {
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
